"""Parameters and diagnostics as JSON.

The JSON can name only the estimators that the reader offers, so opening a file never runs its code.
"""

import base64
import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_matrix, issparse

from .._input.arrays import Array

# These describe the machine and the terminal, not the model.
_NOT_SAVED = ("n_jobs", "verbose")
_NUMERIC_KINDS = "biuf"


class Noted:
    """An estimator that notes can describe."""

    _diagnostics: ClassVar[tuple[str, ...]] = ()

    def diagnostics(self) -> dict[str, Any]:
        """Return the fitted attributes that a model file keeps beside the model itself."""
        names = ("feature_names_in_", *self._diagnostics)
        return {name: getattr(self, name) for name in names if hasattr(self, name)}


def encode(value: Any) -> Any:
    if isinstance(value, Noted):
        # A user's subclass is saved as the class of ours that it extends.
        ours = next(c for c in type(value).__mro__ if c.__module__.startswith("subspacenet."))
        names = [name for name in ours().get_params(deep=False) if name not in _NOT_SAVED]
        return {
            "estimator": ours.__name__,
            "parameters": {name: encode(getattr(value, name)) for name in names},
            "diagnostics": {name: encode(item) for name, item in value.diagnostics().items()},
        }
    if issparse(value):
        rows = value.tocsr()
        return {"csr": encode([rows.data, rows.indices, rows.indptr, rows.shape])}
    if isinstance(value, np.random.RandomState):  # It has moved on since it made the filters.
        return None
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "__array__"):
        return _encode_array(np.asarray(value))
    if isinstance(value, dict):
        return {"dict": [encode(list(item)) for item in value.items()]}
    if isinstance(value, tuple | range):
        return {"tuple": encode(list(value))}
    return [encode(item) for item in value] if isinstance(value, list) else value


def _encode_array(array: Array) -> dict[str, Any]:
    if array.dtype.kind not in _NUMERIC_KINDS:
        return {"array": encode(array.tolist()), "dtype": array.dtype.str}
    little = array.astype(array.dtype.newbyteorder("<"), copy=False)
    text = base64.b64encode(little.tobytes()).decode()
    return {"base64": text, "dtype": little.dtype.str, "shape": array.shape}


def decode(value: Any, estimators: Mapping[str, type[Noted]]) -> Any:
    match value:
        case list():
            return [decode(item, estimators) for item in value]
        case {"estimator": name, "parameters": dict(given), "diagnostics": dict(found)}:
            if name not in estimators:
                raise ValueError(f"There is no estimator {name!r}. Upgrade subspacenet.")
            estimator = estimators[name]()
            for key, item in (given | found).items():
                setattr(estimator, key, decode(item, estimators))
            return estimator
        case {"csr": parts}:
            return _checked_csr(*decode(parts, estimators))
        case {"base64": text, "dtype": dtype, "shape": shape}:
            return _checked_array(base64.b64decode(text, validate=True), np.dtype(dtype), shape)
        case {"array": items, "dtype": dtype}:
            # Text takes its width from its own length, and not from what the file claims.
            kind = np.dtype(dtype).kind
            return np.array(decode(items, estimators), dtype=dtype if kind in "biufO" else str)
        case {"dict": items}:
            return dict(decode(items, estimators))
        case {"tuple": items}:
            return tuple(decode(items, estimators))
    return value


def _checked_array(data: bytes, dtype: np.dtype[Any], shape: list[int]) -> Array:
    if dtype.kind not in _NUMERIC_KINDS:
        raise ValueError(f"An array's bytes must be numbers, not {dtype}.")
    if math.prod(map(int, shape)) * dtype.itemsize != len(data):
        raise ValueError(f"An array of {dtype} claims shape {shape}, but has {len(data)} bytes.")
    return np.frombuffer(data, dtype).reshape(shape).astype(dtype.newbyteorder("="))


def _checked_csr(data: Array, indices: Array, indptr: Array, shape: tuple[int, int]) -> csr_matrix:
    # SciPy's loops trust these arrays, and its full check passes any offsets that end at zero.
    matrix = csr_matrix((data, indices, indptr), shape=shape)
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("A sparse matrix's row offsets decrease.")
    matrix.check_format(full_check=True)
    return matrix
