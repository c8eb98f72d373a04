"""Distances between rows of features, sparse or dense."""

import numpy as np
from sklearn.utils import gen_batches

from .. import _engine
from .._input.arrays import Array
from .._input.parameters import choice
from ._rows import Features, as_rows, pairwise

_PAIRS_PER_CALL = 16


def chi2_distances(X: Features, Y: Features | None = None, n_jobs: int | None = None) -> Array:
    """Return the sum of (x - y)² / (x + y) for each row of X and each of Y, or of X again.

    >>> chi2_distances([[1, 0, 3]], [[1, 0, 1], [0, 2, 3]]).round(3).tolist()
    [[1.0, 3.0]]
    """
    return pairwise(X, Y, _engine.Pairing.chi_square, n_jobs)


def cosine_distances(X: Features, Y: Features | None = None, n_jobs: int | None = None) -> Array:
    """Return one minus the cosine for each row of X and each of Y, or of X again.

    A row of zeros is at distance 1 from every row.

    >>> cosine_distances([[3, 4]], [[6, 8], [1, 0]]).round(3).tolist()
    [[0.0, 0.4]]
    """
    return pairwise(X, Y, _engine.Pairing.cosine, n_jobs)


METRICS = {"chi2": _engine.Pairing.chi_square, "cosine": _engine.Pairing.cosine}


def pair_scores(X: Features, Y: Features, metric: str = "chi2", n_jobs: int | None = None) -> Array:
    """Return minus the distance from row i of X to row i of Y, so that higher is more alike.

    >>> pair_scores([[1, 0, 3], [1, 0, 3]], [[1, 0, 1], [0, 2, 3]]).round(3).tolist()
    [-1.0, -3.0]
    """
    kind = choice("metric", metric, METRICS)
    a, b = as_rows(X), as_rows(Y)
    if a.shape != b.shape:
        raise ValueError(f"Pairs need X and Y of one shape, not {a.shape} and {b.shape}.")
    # Small blocks along the diagonal keep the cost linear without a second kernel.
    blocks = gen_batches(a.shape[0], _PAIRS_PER_CALL)
    return -np.concatenate([pairwise(a[rows], b[rows], kind, n_jobs).diagonal() for rows in blocks])
