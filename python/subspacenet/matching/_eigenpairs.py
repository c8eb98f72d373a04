"""The largest eigenvalues of a positive semi-definite matrix."""

import numpy as np

from .._arrays import Array


def leading_eigenpairs(matrix: Array, count: int) -> tuple[Array, Array]:
    """Return `count` eigenvalues, falling, and their vectors as columns.

    A few come from block Lanczos iteration. ARPACK, with its one starting vector, misses copies of
    a repeated eigenvalue.
    """
    size, width = len(matrix), count + 8
    blocks = size // (4 * width)  # Beyond this many, LAPACK is quicker.
    if blocks >= 8:
        basis = images = np.empty((0, size))
        block = np.random.default_rng(0).normal(size=(width, size))
        for _ in range(blocks):
            for _ in range(2):  # The second round removes what rounding left in the first.
                block = np.linalg.qr((block - block @ basis.T @ basis).T)[0].T
            basis, block = np.vstack([basis, block]), block @ matrix
            images = np.vstack([images, block])
            values, mixes = _by_lapack(images @ basis.T, count)
            vectors = basis.T @ mixes
            if np.linalg.norm(images.T @ mixes - vectors * values) <= 1e-8 * values[0]:
                return values, vectors
    return _by_lapack(matrix, count)


def _by_lapack(matrix: Array, count: int) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
