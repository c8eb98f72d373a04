"""Writes SciPy's sparse .npz format from batches of rows, without holding them all."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def write_sparse_rows(
    path: Path, parts: Iterable[Any], extras: Mapping[str, ArrayLike]
) -> tuple[int, int]:
    """Stack the CSR `parts`, store `extras` beside them, and return the shape."""
    with TemporaryFile(dir=path.parent) as values, TemporaryFile(dir=path.parent) as columns:
        lengths = [np.zeros(1, dtype=np.int64)]
        for part in parts:
            values.write(part.data)
            columns.write(part.indices)
            lengths.append(np.diff(part.indptr))
        offsets = np.concatenate(lengths).cumsum()
        shape = (len(offsets) - 1, int(part.shape[1]))
        values.flush()
        columns.flush()
        arrays: dict[str, Any] = {
            **extras,
            "format": b"csr",
            "shape": shape,
            "indptr": offsets,
            "indices": np.memmap(columns, part.indices.dtype, "r"),
            "data": np.memmap(values, part.data.dtype, "r"),
        }
        np.savez(path, **arrays)
    return shape
