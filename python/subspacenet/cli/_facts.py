"""What the commands say about a fitted estimator."""

from typing import Any

from .._io.text import printable
from ._output import print_json

_MOST_LISTED = 12


def describe(model: Any) -> dict[str, Any]:
    """The facts about an estimator, in JSON's types."""
    from ..classifier import SubspaceNetClassifier
    from ..decomposition import RSSPCA
    from ..descriptors import LocalDescriptors

    facts = {"model": type(model).__name__, "input_shape": list(model.input_shape_)}
    if isinstance(model, RSSPCA):
        found = model.diagnostics()  # A file that was saved from C++ holds none.
        shares = found.get("explained_variance_ratio_")
        return facts | {
            "n_components": len(model.components_),
            "eta1": float(found.get("eta1_", model.eta1)),
            "eta2": float(found.get("eta2_", model.eta2)),
            "zero_loadings": float((model.components_ == 0).mean()),
            "explained_variance": None if shares is None else float(shares.sum()),
        }
    if isinstance(model, SubspaceNetClassifier):
        return facts | {
            "aspect": model.aspect,
            "region": None if model.region is None else list(map(int, model.region)),
            "head": model.head_,
            "n_classes": len(model.classes_),
            "classes": model.classes_.tolist(),
            "chosen": model.summary().splitlines() if model.candidates_ else None,
            "networks": [describe(network) for network in model.networks_],
        }
    if isinstance(model, LocalDescriptors):
        return facts | {"n_features": model.n_features_out_}
    return facts | {
        "n_filters": [len(bank) for bank in model.filters_],
        "patch_size": [list(bank.shape[1:3]) for bank in model.filters_],
        "n_features": model.n_features_out_,
    }


def print_facts(facts: dict[str, Any], as_json: bool, indent: str = "") -> None:
    if as_json:
        print_json(facts)
        return
    for name, value in facts.items():
        if name == "networks":
            for number, network in enumerate(value, 1):
                print(f"network {number}")
                print_facts(network, False, indent="  ")
        elif name == "chosen" and value:
            print("chosen", *value, sep="\n  ")
        elif value is not None:
            print(f"{indent + name:20}{_spelled(name, value)}")


def _spelled(name: str, value: Any) -> str:
    if name == "input_shape":
        return "x".join(map(str, value))
    if name == "patch_size":
        return ", ".join(f"{height}x{width}" for height, width in value)
    if isinstance(value, list):
        return ", ".join(map(printable, value[:_MOST_LISTED])) + ", ..." * (
            len(value) > _MOST_LISTED
        )
    return f"{value:.4g}" if isinstance(value, float) else printable(value)
