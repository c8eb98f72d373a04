"""Migrates files of format version 1, whose notes were an estimator's attributes.

Those notes also held a matcher's gallery and a decomposition's shape, which are now the engine's.
"""

from typing import Any

import numpy as np

from .. import _engine
from .._input.labels import engine_labels
from .notes import decode
from .sparse_rows import to_parts

_FROM_ENGINE = ("novelty_threshold_", "gallery_", "labels_", "samples_", "dual_coef_", "offset_")
_PAIRINGS = {"chi2": _engine.Pairing.chi_square, "cosine": _engine.Pairing.cosine}


def migrated(model: Any, notes: dict[str, Any]) -> tuple[Any, Any]:
    """Return the model and the notes as the present version has them."""
    state = notes["state"]
    if notes["estimator"] == "Matcher":
        model = _matcher(model, state)
    elif isinstance(model, _engine.Decomposition):
        shape, axis = _value(state, "_grid"), state["channel_axis"]
        channels = -1 if axis is None else axis % (len(shape) + 1) - 1
        model = _engine.Decomposition(model.mean, model.components, model.mask, shape, channels)
    elif isinstance(model, _engine.Classifier):
        members = len(model.extractors)
        for place, candidate in enumerate(state["candidates_"]):  # The first few were the members.
            weight, member = (1 / members, place) if place < members else (0.0, -1)
            added = {"kind": "network", "framing": "whole", "learned_colour_axis": False}
            candidate["dict"] += map(list, (added | {"weight": weight, "member": member}).items())
    return model, _regrouped(notes)


def _value(state: dict[str, Any], name: str) -> Any:
    return decode(state[name], {})


def _matcher(network: _engine.Network, state: dict[str, Any]) -> _engine.Matcher:
    whitening = None
    if state["whitening_"] is not None:
        own = state["whitening_"]["state"]
        samples, weights, offset = (_value(own, n) for n in ("samples_", "dual_coef_", "offset_"))
        whitening = _engine.Whitening(to_parts(samples), weights.T, offset)
    labels = engine_labels(*np.unique(_value(state, "labels_"), return_inverse=True))
    gallery = to_parts(_value(state, "gallery_"))
    return _engine.Matcher(network, whitening, _PAIRINGS[state["metric"]], gallery, labels)


def _regrouped(value: Any) -> Any:
    match value:
        case list():
            return list(map(_regrouped, value))
        case {"estimator": name, "state": dict(state)}:
            kept = {
                key: _regrouped(item)
                for key, item in state.items()
                if not key.startswith("_") and key not in _FROM_ENGINE
            }
            return {
                "estimator": name,
                "parameters": {key: item for key, item in kept.items() if not key.endswith("_")},
                "diagnostics": {key: item for key, item in kept.items() if key.endswith("_")},
            }
    return value
