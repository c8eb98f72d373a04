"""The one network model, of which every named network is a preset."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, vstack
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .. import _engine
from .._input.arrays import Array, as_images
from .._input.columns import check_columns
from .._input.execution import running
from .._input.labels import Labels
from .._input.parameters import integer, one_or_many
from .._io.saving import Saveable
from .._io.sparse_rows import from_parts
from .._sources import DaskSource, Source, source_of
from ._spec import network_spec, per_stage, uses


@dataclass(repr=False, eq=False)
class SubspaceNet(Saveable, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learned filter banks, a hash of their signs, and block histograms.

    Parameters
    ----------
    patch_size : int, or a sequence with one entry for each stage
        An entry is a side or a (height, width) pair: ``(7, 5)`` means 7x7 then 5x5, and
        ``[(7, 5)]`` means 7x5 in every stage.
    n_filters : int or sequence of int
        The filters of each stage. The last stage's are the bits of the hash, up to 16.
    block_size : int or (height, width)
        The area of one histogram.
    block_overlap : float
        The share of a block that the next one covers too, from 0 to below 1.
    learner : str or array, or a sequence with one entry for each stage
        "pca", "2d2pca", "l1_2d2pca", "sr_2d2pca", "sc_2d2pca", "src_2d2pca", "lda", "ica", "cca",
        "rsspca", "dct" or "random"; "sparse_" before "pca", "lda", "ica" or "cca"; or an
        (n_filters, height, width[, channels]) array of your own filters.
    n_nonzero : int, sequence with one int for each filter, or None
        The non-zero entries in a sparse loading. None keeps two fifths of them.
    l1_penalty : float, sequence with one float for each filter, or None
        The elastic net's L1 penalty, instead of `n_nonzero`.
    l2_penalty : float
        Its ridge penalty. Both are for a covariance scaled to a largest eigenvalue of 1.
    eta1, eta2 : float
        Sparsity and smoothness, for "rsspca".
    ridge : float
        For "cca": added to each view's covariance, as a share of its largest eigenvalue.
    random_state : int, RandomState or None
        For "random".
    pool_size : int, (height, width) or None
        Average the maps over this window between stages.
    normalization : "none", "sqrt", "l2" or "tied_rank"
        What is done to each histogram.
    pyramid : sequence of int or None
        Instead of blocks, one n x n grid of cells for each n. Images may then differ in size.
    image_shape : tuple or None
        The shape of one row of a two-dimensional array: (height, width), or (-1,) for signals.
    channel_axis : int or None
        The array's channel axis. None means the last axis of a four-dimensional array.
    n_jobs : int or None
        Threads. None uses the cores that the process may use.
    verbose : bool
        Show progress bars.

    Attributes
    ----------
    filters_ : list of arrays
        (n_filters, height, width) for each stage. The first has channels last if there are any.
    input_shape_ : (height, width, channels)
    n_features_out_ : int

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> net = SubspaceNet(patch_size=3, n_filters=(3, 4), learner=("sr_2d2pca", "pca"))
    >>> net.fit_transform(load_digits().images).shape
    (1797, 192)
    """

    patch_size: int | Sequence[int | Sequence[int]] = 5
    n_filters: int | Sequence[int] = (4, 4)
    block_size: int | Sequence[int] = 5
    block_overlap: float = 0.5
    _: KW_ONLY
    learner: Any = "pca"
    n_nonzero: int | Sequence[int] | None = None
    l1_penalty: float | Sequence[float] | None = None
    l2_penalty: float = 0.1
    eta1: float = 1e-3
    eta2: float = 1.0
    ridge: float = 0.1
    random_state: Any = 0
    pool_size: int | Sequence[int] | None = None
    normalization: str = "none"
    pyramid: Sequence[int] | None = None
    image_shape: Sequence[int] | None = None
    channel_axis: int | None = None
    n_jobs: int | None = None
    verbose: bool = False

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn the filters from images of shape (n, height, width[, channels]).

        X may also be a Dask array, a path, anything with `shape` that can be sliced, or a function
        that returns an iterator of batches. Only LDA uses the labels.
        """
        source = self._source(X)
        learners = self._learners(len(one_or_many(self.n_filters)))
        labels = Labels.of(y, source.count()).indices if uses(learners, "lda") else None
        spec = network_spec(self, learners, image_height=source.first.shape[1])
        with running("Learning filters", self.n_jobs, self.verbose) as run:
            self.from_engine(source.fit_network(spec, labels, run))
        check_columns(self, X, reset=True)
        return self

    def transform(self, X: Any) -> Any:
        """Return float32 counts, ordered by map, block row, block column and code.

        They are a CSR matrix, or for a Dask array a lazy array of CSR blocks.
        """
        source, features = self._source(X), self._extractor(X)
        if isinstance(source, DaskSource):
            return source.lazy_rows(features, self.n_features_out_)
        parts = list(map(features, source))
        return parts[0] if len(parts) == 1 else vstack(parts, format="csr")

    def transform_batches(self, X: Any, batch_size: int = 1000) -> Iterator[csr_matrix]:
        """Yield the features of up to `batch_size` images at a time, in order."""
        features, size = self._extractor(X), integer("batch_size", batch_size)
        return (
            features(batch[start : start + size])
            for batch in self._source(X)
            for start in range(0, len(batch), size)
        )

    def responses(self, X: ArrayLike, stage: int = -1) -> Array:
        """Return one stage's float32 responses, as (n, maps, filters, height, width)."""
        network, images = self.to_engine(), self._images(X)
        number = integer("stage", stage, least=-len(self.filters_))
        number += len(self.filters_) if number < 0 else 0
        with running("Filtering", self.n_jobs, self.verbose) as run:
            values = network.responses(images, number, run)
        filters = len(self.filters_[number]) // self._views
        return values.reshape(len(images), -1, filters, *images.shape[1:3])

    def codes(self, X: ArrayLike) -> Array:
        """Return each pixel's uint16 hash code, as (n, maps, height, width)."""
        network, images = self.to_engine(), self._images(X)
        with running("Hashing", self.n_jobs, self.verbose) as run:
            return network.codes(images, run).reshape(len(images), -1, *images.shape[1:3])

    @property
    def n_features_out_(self) -> int:
        return self.to_engine().feature_count()

    _n_features_out = n_features_out_

    def _extractor(self, X: Any) -> Callable[[Array], csr_matrix]:
        """It holds a copy of the present filters, so a later fit does not change a lazy result."""
        network = self.to_engine()
        check_columns(self, X)
        return partial(_features, network, self.n_jobs, self.verbose)

    def _images(self, X: ArrayLike) -> Array:
        check_columns(self, X)
        return as_images(X, self.image_shape, self.channel_axis)

    def _source(self, X: Any) -> Source:
        read = partial(as_images, image_shape=self.image_shape, channel_axis=self.channel_axis)
        return source_of(X, read, any_size=self.pyramid is not None)

    def _learners(self, stages: int) -> list[Any]:
        one_bank = getattr(self.learner, "ndim", 0) > 1
        return per_stage("learner", [self.learner] if one_bank else self.learner, stages)

    def from_engine(self, model: _engine.Network) -> Self:
        self.filters_, self.input_shape_ = model.filters, model.input
        self.n_features_in_ = math.prod(model.input)
        self._pooling, self._views = model.encoder.arguments, model.views
        return self

    def to_engine(self) -> _engine.Network:
        # Made anew for each call, so that `filters_` is the only copy and users may replace it.
        if not self.__sklearn_is_fitted__():  # Far quicker than the check that makes the message.
            check_is_fitted(self)
        encoder = _engine.Encoder(*self._pooling)
        return _engine.Network(self.input_shape_, self.filters_, encoder, self._views)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_pooling")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _features(network: _engine.Network, n_jobs: int | None, verbose: bool, images: Array) -> Any:
    with running("Extracting features", n_jobs, verbose) as run:
        return from_parts(network.transform(images, run))
