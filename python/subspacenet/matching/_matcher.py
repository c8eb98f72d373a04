"""Identification against a gallery that can grow."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, vstack
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from .. import _engine
from .._input.arrays import Array, real_array, unflatten
from .._input.columns import check_columns
from .._input.execution import running
from .._input.labels import checked_labels, engine_labels
from .._input.parameters import choice, integer
from .._io.saving import Saveable
from .._io.sparse_rows import from_parts, to_parts
from ..networks import PCANet, SubspaceNet
from ._distances import METRICS
from ._rows import as_rows, row_batches
from ._whitening import WhitenedPCA


@dataclass(repr=False, eq=False)
class Matcher(Saveable, ClassifierMixin, BaseEstimator):
    """Gives an image the label of the nearest one in a gallery.

    Parameters
    ----------
    network : a network, or None for `PCANet()`
        `fit` learns the filters of a copy.
    metric : "chi2" or "cosine"
    n_components : int or None
        Reduce the features to this many by `WhitenedPCA`. It needs the cosine metric.
    n_jobs : int or None
        Threads. None takes the network's setting.

    Attributes
    ----------
    network_ : the fitted network
    whitening_ : the fitted `WhitenedPCA`, or None
    gallery_ : CSR matrix
        One row for each image, in the order that `fit` and `enroll` were given them.
    labels_ : array
        The label of each row.
    classes_ : array

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> images, labels = load_digits().images, load_digits().target
    >>> matcher = Matcher(PCANet()).fit(images[:5], labels[:5]).enroll(images[5:10], labels[5:10])
    >>> matcher.predict(images[[2, 7]]).tolist()
    [2, 7]
    """

    network: SubspaceNet | None = None
    metric: str = "chi2"
    n_components: int | None = None
    n_jobs: int | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the filters and any whitening, and start the gallery with these images."""
        if not isinstance(self.network, SubspaceNet | None):
            raise TypeError(f"network must be a network such as PCANet(), not {self.network!r}.")
        choice("metric", self.metric, METRICS)
        if self.n_components is not None and self.metric != "cosine":
            raise ValueError(
                'Whitened features can be negative: n_components needs metric="cosine".'
            )
        images = _sliceable(X)
        labels = checked_labels(y, len(images)).copy()
        network = self._threaded(PCANet() if self.network is None else clone(self.network))
        features, whitening = _transformed(network.fit(images, labels), images), None
        if self.n_components is not None:
            whitening = self._threaded(WhitenedPCA(self.n_components))
            features = whitening.fit_transform(features)
        check_columns(self, X, reset=True)
        self._set_gallery(as_rows(features), labels)
        self.network_, self.whitening_ = network, whitening
        self.n_features_in_ = network.n_features_in_
        return self

    def enroll(self, images: ArrayLike, labels: ArrayLike) -> Self:
        """Add images of new or known identities. The filters and the whitening stay as they are."""
        check_is_fitted(self)
        check_columns(self, images)
        samples = _sliceable(images)
        added = checked_labels(labels, len(samples))
        # NumPy would quietly turn the numbers into text.
        if isinstance(added[0], str) != isinstance(self.labels_[0], str):
            raise ValueError(
                f"Labels cannot mix text and numbers, such as {self.labels_[0]} in the gallery "
                f"and {added[0]} here."
            )
        gallery = vstack([self.gallery_, self._features(samples)], format="csr")
        self._set_gallery(gallery, np.concatenate([self.labels_, added]))
        return self

    def kneighbors(self, X: ArrayLike, n_neighbors: int = 1) -> tuple[Array, Array]:
        """Return the distances and the gallery rows of each image's nearest, as (n, n_neighbors).

        The nearest comes first, and of equals the one that was enrolled first.
        """
        check_is_fitted(self)
        check_columns(self, X)
        metric = choice("metric", self.metric, METRICS)
        count, enrolled = integer("n_neighbors", n_neighbors), len(self.labels_)
        if count > enrolled:
            raise ValueError(f"n_neighbors is {count}, but the gallery has {enrolled} images.")
        images = _sliceable(X)
        distances, rows = np.empty((len(images), count)), np.empty((len(images), count), np.intp)
        for batch in row_batches(len(images), enrolled + self.network_.n_features_out_):
            probes, gallery = to_parts(self._features(images[batch])), to_parts(self.gallery_)
            with running("Comparing", self._jobs(), verbose=False) as run:
                found = _engine.nearest_rows(probes, gallery, metric, count, run)
            distances[batch], rows[batch] = found
        return distances, rows

    def predict(self, X: ArrayLike) -> Array:
        """Return the label of each image's nearest in the gallery."""
        nearest = self.kneighbors(X)[1][:, 0]
        return np.asarray(self.labels_[nearest])

    def _set_gallery(self, gallery: csr_matrix, labels: Array) -> None:
        self.gallery_, self.labels_, self.classes_ = gallery, labels, np.unique(labels)

    def _features(self, images: Any) -> csr_matrix:
        features = _transformed(self._threaded(self.network_), images)
        if self.whitening_ is not None:
            features = self._threaded(self.whitening_).transform(features)
        return as_rows(features)

    def _jobs(self) -> int | None:
        return getattr(self.network, "n_jobs", None) if self.n_jobs is None else self.n_jobs

    def _threaded(self, step: Any) -> Any:
        """The step with the present `n_jobs`, which may have changed since `fit` or a load."""
        return copy(step).set_params(n_jobs=self._jobs())

    _diagnostics = ("classes_", "network_", "whitening_")

    def to_engine(self) -> _engine.Matcher:
        return _engine.Matcher(
            self.network_.to_engine(),
            None if self.whitening_ is None else self.whitening_.to_engine(),
            choice("metric", self.metric, METRICS),
            to_parts(self.gallery_),
            engine_labels(self.classes_, np.searchsorted(self.classes_, self.labels_)),
        )

    def from_engine(self, model: _engine.Matcher) -> Self:
        if not hasattr(self, "classes_"):  # The model was saved from C++.
            self.classes_, self.network_ = np.array(model.names), SubspaceNet()
            self.whitening_ = None
        if len(self.classes_) != len(model.names):
            raise ValueError("The gallery does not fit its labels.")
        self.metric = next(name for name, kind in METRICS.items() if kind == model.metric)
        self.n_features_in_ = self.network_.from_engine(model.network).n_features_in_
        if model.whitening is not None:
            self.whitening_ = (self.whitening_ or WhitenedPCA()).from_engine(model.whitening)
        self._set_gallery(from_parts(model.gallery), self.classes_[model.indices])
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _transformed(network: SubspaceNet, images: Any) -> csr_matrix:
    """Unlike `transform`, this is sparse whatever output scikit-learn is set to give."""
    parts = list(network.transform_batches(images, len(images)))
    return parts[0] if len(parts) == 1 else vstack(parts, format="csr")


def _sliceable(X: ArrayLike) -> Any:
    """One or more images. A list stays a list, as a pyramid network takes mixed sizes."""
    return X if isinstance(X, list | tuple) and X else unflatten(real_array(X), None)
