"""A decomposition's components, and the images that they rebuild."""

import copy
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._input.arrays import Array, channels_last, real_array
from .._input.parameters import integer
from ..decomposition import RSSPCA
from ._tiles import photos, sheet, signed


def components(model: RSSPCA, count: int = 32) -> Figure:
    """Draw the first components. Red is positive, blue negative and white zero."""
    _check(model)
    shown = model.components_[: integer("count", count)]
    title = f"{type(model).__name__}: components 1 to {len(shown)} of {len(model.components_)}"
    return sheet([signed(title, _as_tiles(model, shown))])


def reconstructions(
    model: RSSPCA, images: ArrayLike, counts: Sequence[int] | None = None
) -> Figure:
    """Draw up to eight of the images, and below them what each count of components rebuilds."""
    _check(model)
    samples, total = real_array(images), len(model.components_)
    samples = samples[np.linspace(0, len(samples) - 1, min(len(samples), 8)).astype(int)]
    scores, originals = np.asarray(model.transform(samples)), _as_tiles(model, samples)
    groups = [photos("Original", originals)]
    for count in (
        sorted({max(1, total // 10), max(1, total // 3), total}) if counts is None else counts
    ):
        if integer("counts", count) > total:
            raise ValueError(f"The model has {total} components, not {count}.")
        # Components are not orthogonal, so zeroing the later scores would not leave them out.
        fewer = copy.copy(model)
        fewer.components_ = model.components_[:count]
        rebuilt = _as_tiles(model, fewer.inverse_transform(scores[:, :count]))
        groups.append(photos(f"{count} component{'s' * (count > 1)}", rebuilt, like=originals))
    return sheet(groups)


def _check(model: RSSPCA) -> None:
    if not isinstance(model, RSSPCA):
        raise TypeError(f"Expected a decomposition such as RSSPCA, not {type(model).__name__}.")
    check_is_fitted(model)


def _as_tiles(model: RSSPCA, rows: Array) -> Array:
    """Return (n, height, width, channels). A volume gives its middle slice."""
    samples = channels_last(rows.reshape(len(rows), *model.input_shape_), model.channel_axis)
    while samples.ndim > 4:
        samples = samples[:, samples.shape[1] // 2]
    return samples[:, None] if samples.ndim == 3 else samples
