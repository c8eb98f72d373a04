"""Sparse rows between the engine and SciPy."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix, hstack

from .._input.arrays import Array

CsrParts: TypeAlias = tuple[Array, Array, Array, int]
"""Values, columns, offsets and width."""


def to_parts(rows: csr_matrix) -> CsrParts:
    return rows.data, rows.indices, rows.indptr, rows.shape[1]


def from_parts(parts: CsrParts) -> csr_matrix:
    values, columns, offsets, width = parts
    if max(width, len(values)) < 2**31:
        offsets = offsets.astype(np.int32)
    rows = csr_matrix((values, columns, offsets), shape=(len(offsets) - 1, width))
    rows.has_canonical_format = True
    return rows


def side_by_side(members: Sequence[Sequence[Any]]) -> csr_matrix:
    """Join a classifier's features. Each member has sparse terms that add up, or a dense one."""
    blocks = []
    for terms in members:
        first, *others = (from_parts(t) if isinstance(t, tuple) else csr_matrix(t) for t in terms)
        blocks.append(sum(others, first))
    return hstack(blocks, format="csr")
