"""Opens a model file as an estimator. It knows them all, so it stands above them."""

import json
from typing import Any

from . import _engine, decomposition, networks
from ._io import version_1
from ._io.files import FilePath
from ._io.notes import decode
from .classifier import SubspaceNetClassifier
from .descriptors import LocalDescriptors
from .matching import Matcher, WhitenedPCA

_OWNERS: dict[type, Any] = {
    _engine.Network: networks.SubspaceNet,
    _engine.Classifier: SubspaceNetClassifier,
    _engine.Decomposition: decomposition.RSSPCA,
    _engine.Descriptors: LocalDescriptors,
    _engine.Matcher: Matcher,
}
_ESTIMATORS = {
    **{cls.__name__: cls for cls in (*_OWNERS.values(), WhitenedPCA)},
    **{name: getattr(home, name) for home in (networks, decomposition) for name in home.__all__},
}
# What damaged notes make Python, NumPy and SciPy raise.
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def load(path: FilePath) -> Any:
    """Return the estimator that was saved in a model file."""
    model, text = _engine.load_model(path)
    # A file that was saved from C++ has notes of its own, or none.
    if not text.startswith('{"estimator"'):
        return _OWNERS[type(model)]().from_engine(model)
    try:
        notes = json.loads(text)
        if "state" in notes:
            model, notes = version_1.migrated(model, notes)
        estimator = decode(notes, _ESTIMATORS)
        if not isinstance(estimator, _OWNERS[type(model)]):
            raise TypeError("They describe another kind of model.")
        return estimator.from_engine(model)
    except _DAMAGE as error:
        raise ValueError(f"{path}: The model file's notes are invalid. {error}") from error
