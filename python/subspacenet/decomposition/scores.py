"""Judges a decomposition by its scores alone, for every number of components at once."""

from collections.abc import Iterator

import numpy as np

from .._input.arrays import Array

_DISTANCES_AT_ONCE = 2**18


def residual_norms(energy: Array, scores: Array, overlaps: Array, least_squares: bool) -> Array:
    """Return (n, k) Euclidean errors with 1 to k components.

    `energy` is each centred sample's squared length, and `overlaps` is W W^T. Without
    `least_squares`, a sample is rebuilt as scores @ W, as the RSSPCA paper does.
    """
    if least_squares:
        # The small ridge lets a repeated component through, which then adds nothing.
        factor = np.linalg.cholesky(overlaps + 1e-10 * np.eye(len(overlaps)))
        gains = np.einsum("nk,jk->nj", scores, np.linalg.inv(factor)) ** 2
    else:
        gains = scores * (scores - 2 * np.einsum("nk,jk->nj", scores, np.tril(overlaps, -1)))
    return np.asarray(np.sqrt(np.maximum(energy[:, None] - gains.cumsum(axis=1), 0)))


def _growing_distances(probes: Array, known: Array) -> Iterator[Array]:
    """Yield the squared distances with 1, 2, ... components, in one reused array."""
    distances, gaps = np.zeros((2, len(probes), len(known)))
    for probe, candidate in zip(probes.T, np.ascontiguousarray(known.T), strict=True):
        distances += np.square(np.subtract(probe[:, None], candidate, out=gaps), out=gaps)
        yield distances


def neighbour_accuracy(known: Array, labels: Array, probes: Array, truth: Array) -> Array:
    """Return the (k,) accuracies of the nearest neighbour with 1 to k components."""
    nearest = (distances.argmin(axis=1) for distances in _growing_distances(probes, known))
    return np.array([np.mean(labels[found] == truth) for found in nearest])


def neighbour_margin(scores: Array, labels: Array, probes: Array) -> float:
    """How much nearer the probes are to another of their class than to a stranger, from -1 to 1.

    It ranks settings as accuracy does, but with less noise, since near misses count too.
    """
    step = max(1, _DISTANCES_AT_ONCE // len(scores))
    parts = np.split(probes, range(step, len(probes), step))
    return float(np.concatenate([_margins(scores, labels, part) for part in parts], axis=1).mean())


def _margins(scores: Array, labels: Array, probes: Array) -> Array:
    friends = labels[probes, None] == labels
    strangers = ~friends
    friends[np.arange(len(probes)), probes] = False
    margins = []
    for distances in _growing_distances(scores[probes], scores):
        friend = distances.min(axis=1, where=friends, initial=np.inf)
        stranger = distances.min(axis=1, where=strangers, initial=np.inf)
        margins.append((stranger - friend) / np.maximum(stranger + friend, np.finfo(float).tiny))
    return np.array(margins)
