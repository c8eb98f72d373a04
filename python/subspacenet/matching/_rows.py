"""Rows of features, in the form and the amounts that the engine compares."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, sparray, spmatrix
from sklearn.utils import check_array, gen_batches

from .. import _engine
from .._input.arrays import Array
from .._input.execution import running
from .._io.sparse_rows import to_parts

Features: TypeAlias = ArrayLike | sparray | spmatrix

_BATCH_VALUES = 2**23
_FEWEST_ROWS = 16


def as_rows(features: Features) -> csr_matrix:
    """Return canonical float32 CSR. A network's output is that already, and is not copied."""
    # The engine finds non-finite values in its own pass over the data.
    checked = check_array(features, "csr", dtype=np.float32, ensure_all_finite=False)
    rows = checked if isinstance(checked, csr_matrix) else csr_matrix(checked)
    if rows.shape[1] >= 2**31:
        raise ValueError(f"There must be fewer than 2^31 features, not {rows.shape[1]}.")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def pairwise(X: Features, Y: Features | None, kind: "_engine.Pairing", n_jobs: int | None) -> Array:
    """Compare every row of X with every row of Y, or of X again."""
    a = as_rows(X)
    b = a if Y is None else as_rows(Y)
    with running("Comparing", n_jobs, verbose=False) as run:
        return _engine.pairwise(to_parts(a), to_parts(b), kind, run)


def row_batches(count: int, values_per_row: int) -> Iterator[slice]:
    """Split rows so that memory is bounded, yet several share each pass over the other side."""
    yield from gen_batches(count, max(_FEWEST_ROWS, _BATCH_VALUES // values_per_row))
