"""Band energies, spots and colour, pooled into dense features."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .. import _engine
from .._input.arrays import Array, as_images, is_paths, plain
from .._input.columns import check_columns
from .._input.execution import running
from .._input.parameters import choice, integer, is_sequence, window
from .._input.resize import resize
from .._io.saving import Saveable
from .._sources import Source, source_of

_SAMPLE = 64
"""The engine learns from no more images than this."""


@dataclass(repr=False, eq=False)
class LocalDescriptors(Saveable, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Describes each cell of an image by its contrast, spots and colour, and pools the cells.

    Images of any size give dense features of one length, whatever their brightness and contrast.

    Parameters
    ----------
    blocks : sequence of (traits, pooling)
        Each pair gives one run of features, and all runs vary equally on the training images.
        Traits are "oriented", "mirror_free", "rotation_free", "rotation_free_colour", "colour" or
        "marks". A pooling is "whole", "middle", "core", "rings", "grid_2", "grid_3",
        "grid_6_means", "foreground", "unlike_border", "unusual" or "extremes".
    size : int or (height, width)
        The working size. One number keeps the first image's proportions, at that square's area.
    cell_size : 4, 8 or 16
        A cell's side. The four coarsest octaves have periods from 0.8 to 7 cells.
    learn_colour_axis : bool
        Measure contrast in the mix of colours that best tells the images' centres from their
        borders, such as green against soil, and not in brightness.
    image_shape, channel_axis, n_jobs, verbose
        As for a network.

    Attributes
    ----------
    input_shape_ : (height, width, channels)
        The working shape.
    block_sizes_ : list of int
    n_features_out_ : int

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> descriptors = LocalDescriptors([("oriented", "grid_2")], size=32)
    >>> descriptors.fit_transform(load_digits().images[:20]).shape
    (20, 2240)
    """

    blocks: Sequence[tuple[str, str]] = (
        ("oriented", "grid_2"),
        ("rotation_free_colour", "middle"),
        ("rotation_free_colour", "foreground"),
        ("rotation_free_colour", "unlike_border"),
    )
    size: int | Sequence[int] = 96
    _: KW_ONLY
    cell_size: int = 4
    learn_colour_axis: bool = False
    image_shape: Sequence[int] | None = None
    channel_axis: int | None = None
    n_jobs: int | None = None
    verbose: bool = False

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn how to weigh the traits, from a sample of the images. It needs no labels."""
        if not is_sequence(self.blocks):
            raise TypeError(f"blocks must be a list of (traits, pooling), not {self.blocks!r}.")
        if not isinstance(self.learn_colour_axis, bool | np.bool_):
            raise TypeError(f"learn_colour_axis must be a bool, not {self.learn_colour_axis!r}.")
        blocks, cell = list(map(_block, self.blocks)), integer("cell_size", self.cell_size)
        sample = _sample(self._source(X))
        if all(part.shape[1] == 1 for part in sample):
            raise ValueError("Descriptors need images, not signals. Use a network for those.")
        size = window("size", self.size, image_height=0)
        if not is_sequence(self.size):
            size = _engine.with_area(sample[0].shape[1:3], size[0], cell)
        images = _joined(sample, size)
        with running("Learning descriptors", self.n_jobs, self.verbose) as run:
            model = _engine.fit_descriptors(images, blocks, size, cell, self.learn_colour_axis, run)
        check_columns(self, X, reset=True)
        self.n_features_in_ = math.prod(sample[0].shape[1:])
        return self.from_engine(model)

    def transform(self, X: Any) -> Array:
        """Return (n, n_features_out_) float32 features."""
        model = self.to_engine()
        check_columns(self, X)
        with running("Describing", self.n_jobs, self.verbose) as run:
            return np.concatenate([model.transform(images, run) for images in self._source(X)])

    @property
    def n_features_out_(self) -> int:
        return sum(self.block_sizes_)

    _n_features_out = n_features_out_

    def _source(self, X: Any) -> Source:
        if is_paths(plain(X)):  # Files have their own layout.
            return source_of(X, as_images, any_size=True)
        read = partial(as_images, image_shape=self.image_shape, channel_axis=self.channel_axis)
        return source_of(X, read, any_size=True)

    _diagnostics = ("n_features_in_",)

    def to_engine(self) -> _engine.Descriptors:
        check_is_fitted(self)
        return self._model

    def from_engine(self, model: _engine.Descriptors) -> Self:
        self._model: _engine.Descriptors = model
        self.input_shape_, self.block_sizes_ = model.input, model.block_sizes()
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _block(pair: Any) -> tuple[_engine.Traits, _engine.Pooling]:
    if not is_sequence(pair) or len(pair) != 2:
        raise ValueError(f'blocks holds pairs such as ("oriented", "whole"), not {pair!r}.')
    traits, pooling = _engine.Traits.__members__, _engine.Pooling.__members__
    return choice("traits", pair[0], traits), choice("pooling", pair[1], pooling)


def _sample(source: Source) -> list[Array]:
    """Evenly spaced images, whichever way they are batched."""
    step, seen, parts = math.ceil(source.count() / _SAMPLE), 0, []
    for batch in source:
        if len(chosen := batch[-seen % step :: step]):
            parts.append(chosen.copy() if step > 1 else chosen)  # A view keeps its whole batch.
        seen += len(batch)
    return parts


def _joined(parts: list[Array], size: tuple[int, int]) -> Array:
    """One array. Mixed shapes meet at the working size, and in colour if any has it."""
    if len({part.shape[1:] for part in parts}) > 1:
        shape = (*size, max(part.shape[3] for part in parts))
        parts = [resize(part, shape) for part in parts]
    return np.concatenate(parts)
