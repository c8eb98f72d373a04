"""The transformers over the engine's one RSSPCA solver."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from .. import _engine
from .._input.arrays import Array, channels_last, real_array, unflatten
from .._input.columns import check_columns
from .._input.execution import running
from .._input.parameters import choice, integer, real
from .._io.saving import Saveable


@dataclass(repr=False, eq=False)
class RSSPCA(Saveable, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Robust sparse smooth PCA: components that resist outliers, with sparse, smooth loadings.

    Parameters
    ----------
    n_components : int
        At most the rank of the centred data.
    eta1, eta2 : float
        The weights of sparsity and of smoothness. `RSSPCACV` chooses them.
    p : float
        Each component maximises the Lp norm of its scores: 1 is robust, and 2 is PCA's.
    deflation : "orthogonal" or "paper"
        Remove the span of the components so far, or use the published step, which can return
        the same component twice.
    image_shape : tuple or None
        The shape of one row of a two-dimensional array: a signal, an image or a volume.
    channel_axis : int or None
        The array's axis along which nothing is smoothed.
    mask : boolean array or None
        The pixels to use. The others may be NaN, and get zero loadings.
    graph : (n_features, n_features) matrix or None
        Symmetric, non-negative weights between features, in place of the grid.
    tol, max_iter : float, int
        A component is done when the length of its scores changes by `tol` of itself.
    n_jobs : int or None
    verbose : bool

    Attributes
    ----------
    components_ : (n_components, n_features) array
        Unit rows, in the samples' row-major order. They are not orthogonal.
    mean_ : (n_features,) array
    input_shape_ : tuple
        The shape of one sample, after `image_shape`.
    explained_variance_, explained_variance_ratio_ : (n_components,) arrays
        What each component adds to the variance in the span of those before it.
    n_iter_ : int
        The most iterations that a component took. `component_iterations_` has each one's.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> images = load_digits().images
    >>> pca = RSSPCA(n_components=10, eta1=0.1, eta2=0.5).fit(images)
    >>> pca.inverse_transform(pca.transform(images)).shape
    (1797, 8, 8)
    """

    n_components: int = 2
    eta1: float = 1e-3
    eta2: float = 1.0
    _: KW_ONLY
    p: float = 1.0
    deflation: str = "orthogonal"
    image_shape: Sequence[int] | None = None
    channel_axis: int | None = None
    mask: ArrayLike | None = None
    graph: Any = None
    tol: float = 1e-4
    max_iter: int = 100
    n_jobs: int | None = None
    verbose: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the components of (n, ...) samples."""
        self._fit(real_array(X), (real("eta1", self.eta1), real("eta2", self.eta2)))
        check_columns(self, X, reset=True)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the (n, n_components) scores."""
        fitted = self.to_engine()
        check_columns(self, X)
        samples = unflatten(real_array(X), None)
        if (
            samples.ndim > 2
            and len(self.input_shape_) > 1
            and samples.shape[1:] != self.input_shape_
        ):
            raise ValueError(
                f"The samples have shape {samples.shape[1:]}, but fit saw {self.input_shape_}."
            )
        if math.prod(samples.shape[1:]) != self.n_features_in_:
            raise ValueError(
                f"X has {math.prod(samples.shape[1:])} features, but {type(self).__name__} is "
                f"expecting {self.n_features_in_} features as input."
            )
        with running("Projecting", self.n_jobs, self.verbose) as run:
            return fitted.transform(engine_view(samples), run)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Return least-squares reconstructions from scores, in the shape that fit was given."""
        fitted = self.to_engine()
        scores = real_array(X)
        if scores.shape[1:] != (len(self.components_),):
            raise ValueError(f"Expected (n, {len(self.components_)}) scores, not {scores.shape}.")
        with running("Reconstructing", self.n_jobs, self.verbose) as run:
            return fitted.reconstruct(scores, run).reshape(len(scores), *self.sample_shape_)

    def _fit(self, data: Array, etas: tuple[float, float]) -> Self:
        samples = unflatten(data, self.image_shape)
        spec = self._spec(samples, smooths=etas[1] > 0)
        with running("Finding components", self.n_jobs, self.verbose) as run:
            fitted, variances, total, iterations, converged = _engine.fit_decomposition(
                engine_view(samples), etas, spec, run
            )
        if not converged:
            message = f"A component was still moving after max_iter={self.max_iter} iterations."
            warnings.warn(f"{message} Raise max_iter or tol.", ConvergenceWarning, stacklevel=3)
        self.explained_variance_, self.explained_variance_ratio_ = variances, variances / total
        self.component_iterations_, self.n_iter_ = iterations, int(iterations.max())
        self.sample_shape_ = data.shape[1:]
        return self.from_engine(fitted)

    def _spec(self, samples: Array, smooths: bool) -> _engine.DecompositionSpec:
        if self.image_shape is None and self.graph is None:
            if samples.ndim == 2 and smooths:
                raise ValueError(
                    f"Smoothing needs to know the neighbours in an array of shape {samples.shape}. "
                    "Set image_shape=(height, width), image_shape=(-1,) for signals, or graph."
                )
            if samples.ndim > 3 and self.channel_axis is None:
                raise ValueError(
                    f"An array of shape {samples.shape} could hold colour images or volumes. Set "
                    f"channel_axis=-1 for images, or image_shape={samples.shape[1:]} for volumes."
                )
        graph = csr_array((0, 0) if self.graph is None else self.graph, dtype=float, copy=True)
        size = math.prod(samples.shape[1:])
        if self.graph is not None and graph.shape != (size, size):
            raise ValueError(f"The graph has shape {graph.shape}, but a sample has {size} values.")
        graph.sum_duplicates()
        return _engine.DecompositionSpec(
            components=integer("n_components", self.n_components),
            power=real("p", self.p),
            deflation=choice("deflation", self.deflation, _engine.Deflation.__members__),
            tolerance=real("tol", self.tol),
            most_iterations=integer("max_iter", self.max_iter),
            neighbours=_engine.Neighbours(
                mask=self._flat_mask(samples),
                grid=samples.shape[1:],
                channel_axis=-1 if self.channel_axis is None else self._channel(samples),
                graph_offsets=[] if self.graph is None else graph.indptr,
                graph_columns=graph.indices,
                graph_weights=graph.data,
            ),
        )

    def _channel(self, samples: Array) -> int:
        channels_last(samples, self.channel_axis)  # Checks the axis.
        return (self.channel_axis or 0) % samples.ndim - 1

    def _flat_mask(self, samples: Array) -> Array:
        if self.mask is None:
            return np.zeros(0, dtype=bool)
        mask, shape = np.asarray(self.mask, dtype=bool), samples.shape[1:]
        if self.channel_axis is not None and mask.ndim == len(shape) - 1:
            axis = self._channel(samples)
            mask = np.expand_dims(mask, axis).repeat(shape[axis], axis)
        if mask.shape not in (shape, (math.prod(shape),)):
            raise ValueError(
                f"A mask of shape {np.shape(self.mask)} does not fit samples of {shape}."
            )
        return mask.ravel()

    _diagnostics = (
        "sample_shape_",
        "explained_variance_",
        "explained_variance_ratio_",
        "component_iterations_",
        "n_iter_",
    )

    def from_engine(self, model: _engine.Decomposition) -> Self:
        self.components_, self.mean_, self._mask = model.components, model.mean, model.mask
        self.n_components_, self.n_features_in_ = self.components_.shape
        self.input_shape_ = tuple(model.shape) or self.mean_.shape
        self._channel_side = model.channel_axis
        if not hasattr(self, "sample_shape_"):  # The model was fitted in C++.
            self.sample_shape_ = self.input_shape_
            self.channel_axis = model.channel_axis + 1 or None
        return self

    def to_engine(self) -> _engine.Decomposition:
        check_is_fitted(self)
        return _engine.Decomposition(
            self.mean_, self.components_, self._mask, self.input_shape_, self._channel_side
        )

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def engine_view(samples: Array) -> Array:
    """The engine takes four axes, and reads each sample in row-major order."""
    if samples.size == 0:
        raise ValueError(
            f"Found array with 0 feature(s) (shape={samples.shape}) "
            "while a minimum of 1 is required."
        )
    if samples.ndim == 2:
        return samples[:, None, :, None]
    return samples.reshape(*samples.shape[:3], -1)


@dataclass(repr=False, eq=False)
class RSMPCA(RSSPCA):
    """Robust smooth PCA: `RSSPCA` with eta1 = 0."""

    eta1: float = field(init=False, default=0.0)


@dataclass(repr=False, eq=False)
class RSPCA(RSSPCA):
    """Robust sparse PCA: `RSSPCA` with eta2 = 0."""

    eta2: float = field(init=False, default=0.0)
    graph: None = field(init=False, default=None)


@dataclass(repr=False, eq=False)
class PCAL1(RSPCA):
    """Kwak's PCA-L1: `RSSPCA` with both etas 0."""

    eta1: float = field(init=False, default=0.0)
