"""What one trial measures. Each function depends only on its arguments."""

import math
import warnings
from typing import Any

from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning

from ..._input.arrays import Array
from ...classifier import SubspaceNetClassifier
from ...networks import SubspaceNet
from .._protocols import occlude, recognition_accuracy, reconstruction_error, split


def on_split(
    images: Array,
    labels: Array,
    n_jobs: int | None,
    *,
    network: SubspaceNet,
    train: Array,
    test: Array,
    noise: dict[str, Any] | None = None,
) -> list[float]:
    """The accuracy, or NaN if the engine refuses the network. `noise` is `occlude`'s arguments."""
    known = occlude(images[train], **noise)[0] if noise else images[train]
    try:
        model = SubspaceNetClassifier(network, n_jobs=n_jobs).fit(known, labels[train])
    except ValueError as error:
        if "codes are all equal" not in str(error):
            raise
        return [math.nan]
    return [float(model.score(images[test], labels[test]))]


def on_random_split(
    images: Array,
    labels: Array,
    n_jobs: int | None,
    *,
    network: SubspaceNet,
    shots: int,
    seed: int,
    noise: dict[str, Any] | None,
) -> list[float]:
    train, test = split(labels, shots, seed)
    seeded = noise and {**noise, "seed": seed}
    return on_split(images, labels, n_jobs, network=network, train=train, test=test, noise=seeded)


def errors(
    images: Array, labels: Array, n_jobs: int | None, *, estimator: Any, seed: int
) -> list[float]:
    with _as_published():
        return list(reconstruction_error(_threaded(estimator, n_jobs), images, seed=seed))


def neighbour_accuracies(
    images: Array, labels: Array, n_jobs: int | None, *, estimator: Any, shots: int, seed: int
) -> list[float]:
    threaded = _threaded(estimator, n_jobs)
    with _as_published():
        return list(recognition_accuracy(threaded, images, labels, shots, seed=seed))


def _as_published() -> "warnings.catch_warnings[None]":
    """The paper's method is defined to stop after 100 iterations, settled or not."""
    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)


def _threaded(estimator: Any, n_jobs: int | None) -> Any:
    return estimator if isinstance(estimator, PCA) else clone(estimator).set_params(n_jobs=n_jobs)
