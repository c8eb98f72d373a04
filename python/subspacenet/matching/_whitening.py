"""Whitened PCA of wide sparse features."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _engine
from .._input.arrays import Array
from .._input.execution import running
from .._input.parameters import integer
from .._io.notes import Noted
from .._io.sparse_rows import from_parts, to_parts
from ._rows import Features, as_rows, pairwise

_ROWS_FOR_EACH_ITERATED = 12
"""With more components than this allows, LAPACK finds them all sooner than iteration does."""


@dataclass(repr=False, eq=False)
class WhitenedPCA(Noted, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal components of unit variance, from the samples' Gram matrix.

    Each component is kept as a weighted sum of the training rows, so nothing dense is ever as
    wide as the features. Up to signs, the output is that of scikit-learn's `PCA(whiten=True)`.

    Parameters
    ----------
    n_components : int or None
        None keeps every direction in which the samples vary.
    n_jobs : int or None
        Threads. None uses the cores that the process may use.

    Attributes
    ----------
    n_components_ : int
    explained_variance_ : array
    samples_ : CSR matrix
        The training rows.
    dual_coef_, offset_ : arrays
        The output is ``X @ samples_.T @ dual_coef_ - offset_``.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> WhitenedPCA(2).fit_transform(load_digits().data[:99]).var(axis=0, ddof=1).round(3).tolist()
    [1.0, 1.0]
    """

    n_components: int | None = None
    _: KW_ONLY
    n_jobs: int | None = None

    def fit(self, X: Features, y: ArrayLike | None = None) -> Self:
        """Find the components of (samples, features), sparse or dense."""
        samples = as_rows(X)
        count = samples.shape[0]
        if count < 2:
            raise ValueError("Whitening needs two or more samples, but there is 1 sample.")
        asked = None if self.n_components is None else integer("n_components", self.n_components)
        gram = pairwise(samples, None, _engine.Pairing.product, self.n_jobs)
        # Rounding the products to float32 can move an eigenvalue this far.
        limits = np.finfo(np.float32)
        noise = limits.eps * gram.trace() + limits.tiny * count
        means = gram.mean(axis=0)
        gram -= means
        gram -= means[:, None] - means.mean()
        squares, vectors = self._leading_eigenpairs(gram, asked or count)
        rank = int((squares > noise).sum())
        if rank == 0:
            raise ValueError("The samples do not vary in float32, so there is nothing to whiten.")
        kept = asked or rank
        if kept > rank:
            raise ValueError(
                f"n_components is {kept}, but the samples vary in only {rank} directions."
            )
        squares, vectors = squares[:kept], svd_flip(vectors[:, :kept], None)[0]
        validate_data(self, X, skip_check_array=True)
        self.n_components_, self.explained_variance_ = kept, squares / (count - 1)
        self.samples_ = samples.copy()
        # These weights sum to zero, which centres the training rows without filling them in.
        self.dual_coef_ = vectors * (np.sqrt(count - 1) / squares)
        self.offset_ = means @ self.dual_coef_
        return self

    def transform(self, X: Features) -> Array:
        """Return float64 (samples, components)."""
        check_is_fitted(self)
        rows = as_rows(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        with running("Whitening", self.n_jobs, verbose=False) as run:
            scores = _engine.project_on_sums(
                to_parts(rows), to_parts(self.samples_), self.dual_coef_.T, run
            )
        return np.asarray(scores - self.offset_)

    def _leading_eigenpairs(self, gram: Array, count: int) -> tuple[Array, Array]:
        """Falling eigenvalues, and their vectors as columns."""
        if count * _ROWS_FOR_EACH_ITERATED > len(gram):
            values, vectors = np.linalg.eigh(gram)
            return values[::-1][:count], vectors[:, ::-1][:, :count]
        with running("Finding components", self.n_jobs, verbose=False) as run:
            values, vectors = _engine.leading_spectrum(gram, count, run)
        return values, vectors.T

    _diagnostics = ("explained_variance_",)

    def to_engine(self) -> _engine.Whitening:
        """Return the fitted model as the engine has it."""
        return _engine.Whitening(to_parts(self.samples_), self.dual_coef_.T, self.offset_)

    def from_engine(self, model: _engine.Whitening) -> Self:
        """Take such a model as the fitted one."""
        self.samples_, self.offset_ = from_parts(model.samples), model.offset
        self.n_components_, self.n_features_in_ = len(self.offset_), self.samples_.shape[1]
        self.dual_coef_ = model.weights.reshape(self.n_components_, -1).T
        return self

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
