"""Users' labels and weights, checked and numbered for the engine."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import assert_all_finite, column_or_1d

from .. import _engine
from .arrays import Array


@dataclass(frozen=True)
class Labels:
    kept: Array | slice
    """Selects the samples of non-zero weight. The other fields describe only those."""
    classes: Array
    indices: Array
    sample_weights: Array
    class_weights: Array

    @classmethod
    def of(
        cls,
        y: ArrayLike | None,
        count: int,
        sample_weight: ArrayLike | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
    ) -> Self:
        labels = checked_labels(y, count)
        weights = _checked_weights(sample_weight, count)
        kept = slice(None) if weights.all() else weights > 0
        labels, weights = labels[kept], weights[kept]
        classes, indices = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("The labels have only one class, and two or more are needed.")
        if class_weight is None:
            by_class = np.ones(len(classes))
        elif class_weight == "balanced":
            by_class = weights.sum() / len(classes) / np.bincount(indices, weights)
        elif isinstance(class_weight, Mapping):
            names = classes.tolist()
            unknown = [key for key in class_weight if key not in names]
            if unknown and not all(name in class_weight for name in names):
                raise ValueError(f"class_weight has keys that are not classes: {unknown}.")
            by_class = np.array([class_weight.get(name, 1) for name in names], dtype=float)
        else:
            raise ValueError(f'class_weight must be a dict or "balanced", not {class_weight!r}.')
        return cls(kept, classes, indices, weights, by_class)

    def for_engine(self) -> _engine.Labels:
        return engine_labels(self.classes, self.indices)


def engine_labels(classes: Array, indices: Array) -> _engine.Labels:
    names = [str(name).encode(errors="backslashreplace").decode() for name in classes]
    return _engine.Labels(names, indices)


def checked_labels(y: ArrayLike | None, count: int) -> Array:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if (
        isinstance(y, list | tuple)
        or hasattr(y, "iloc")
        or getattr(y, "dtype", None) == np.dtype(object)
    ):
        # NumPy would make a blank cell the text "nan", and nullable integers floats.
        items = np.asarray(y, dtype=object)
        if any(map(_is_blank, items.flat)):
            raise ValueError("Some labels are missing: y contains NaN or None.")
        if len({isinstance(item, str) for item in items.flat}) > 1:
            raise ValueError('Labels cannot mix text and numbers, since 1 and "1" would merge.')
        if not isinstance(y, np.ndarray) and all(isinstance(item, Integral) for item in items.flat):
            y = items.tolist()
    labels: Array = column_or_1d(y, warn=True)
    if len(labels) != count:
        raise ValueError(
            f"Found inconsistent numbers of samples: {count} images and {len(labels)} labels."
        )
    assert_all_finite(labels, input_name="y")
    with warnings.catch_warnings():
        # scikit-learn suspects a regression when classes are many, but few-shot data is like that.
        warnings.filterwarnings("ignore", "The number of unique classes")
        kind = type_of_target(labels, input_name="y")
    if kind not in ("binary", "multiclass") or labels.dtype.kind in "mM":
        raise ValueError(f"Unknown label type: {kind}. Labels must be strings or whole numbers.")
    return labels


def group_numbers(groups: ArrayLike | None, count: int) -> Array:
    """A number for each image. One whose group is blank is alone."""
    if groups is None:
        return np.arange(count)
    given = np.asarray(groups, dtype=object)
    if given.shape != (count,):
        raise ValueError(f"groups has shape {given.shape}, but there are {count} images.")
    firsts: dict[Any, int] = {}
    return np.array(
        [
            i if _is_blank(group) or group == "" else firsts.setdefault(group, i)
            for i, group in enumerate(given)
        ]
    )


def _is_blank(item: object) -> bool:
    return item is None or (not isinstance(item, str) and str(item) in ("nan", "<NA>"))


def _checked_weights(sample_weight: ArrayLike | None, count: int) -> Array:
    weights = np.asarray(1 if sample_weight is None else sample_weight, dtype=np.float64)
    if weights.shape not in ((), (count,)):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {count} images.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise ValueError("Every sample weight is zero.")
    return np.broadcast_to(weights, count)
