"""Recognise images from a handful of examples, on a CPU, with no pretrained weights."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._engine import instruction_set as instruction_set
    from ._load import load as load
    from .classifier import SubspaceNetClassifier as SubspaceNetClassifier
    from .decomposition import *  # noqa: F403
    from .descriptors import LocalDescriptors as LocalDescriptors
    from .matching import Matcher as Matcher
    from .matching import WhitenedPCA as WhitenedPCA
    from .networks import *  # noqa: F403

# Names load on first use, because importing scikit-learn takes longer than most jobs do.
_EXPORTS = {
    "_engine": ["instruction_set"],
    "_load": ["load"],
    "classifier": ["SubspaceNetClassifier"],
    "decomposition": ["PCAL1", "RSPCA", "RSMPCA", "RSSPCA", "RSSPCACV"],
    "descriptors": ["LocalDescriptors"],
    "matching": ["Matcher", "WhitenedPCA"],
    "networks": [
        "SubspaceNet",
        "PCANet",
        "SpPCANet",
        "TwoD2PCANet",
        "L1TwoD2PCANet",
        "SR2D2PCANet",
        "SC2D2PCANet",
        "SRC2D2PCANet",
        "CCANet",
        "DCTNet",
        "ICANet",
        "LDANet",
        "RandNet",
    ],
}
_SUBPACKAGES = ["datasets", "experiments", "matching", "plots"]
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in _SUBPACKAGES:
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_SUBPACKAGES])
