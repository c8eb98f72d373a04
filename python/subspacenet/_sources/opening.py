"""Picks the kind of source that suits what a user passed."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from .._input.arrays import is_paths, plain
from .._input.batches import batches
from .kinds import DaskSource, InMemory, Source, ToImages


def has_mixed_sizes(data: Any) -> bool:
    return isinstance(data, list | tuple) and len({np.shape(image) for image in data}) > 1


def scanning_for(shape: tuple[int, ...], aspect: str) -> dict[str, Any]:
    """The options of `datasets.scan` that prepare files for a model of this input shape."""
    if shape[0] == 1:
        raise ValueError(
            "This model was fitted to signals, so it takes arrays and not image files."
        )
    mode = {1: "grey", 3: "colour"}.get(shape[2], "auto")
    return {"size": (shape[0], shape[1]), "mode": mode, "aspect": aspect}


def is_batched(data: Any) -> bool:
    """Whether to read the data in batches. The engine reads a memory map in place."""
    if isinstance(data, np.ndarray):
        return False
    sliceable = hasattr(data, "shape") and hasattr(data, "__getitem__") and not hasattr(data, "nnz")
    return is_paths(data) or callable(data) or (sliceable and len(data.shape) > 1)


def source_of(data: Any, to_images: ToImages, any_size: bool = False, **scanning: Any) -> Source:
    """`to_images` reads one batch, and must be picklable for Dask. `scanning` is for files."""
    data = plain(data)
    if any_size and has_mixed_sizes(data):
        return Source(lambda: (to_images(list(run)) for _, run in groupby(data, np.shape)))
    if not is_batched(data):
        return InMemory(to_images(data))
    if is_paths(data):
        from ..datasets import scan

        files = scan(data, **scanning)
        if any_size and all(Path(name).is_file() for name in files.names):
            mode = "colour" if len(files.shape) == 4 else "grey"
            return Source(lambda: (to_images(scan(name, mode=mode)[:]) for name in files.names))
        return source_of(files, to_images)
    if hasattr(data, "__dask_graph__"):
        return DaskSource(data, to_images)
    if callable(data):
        if isinstance(opened := data(), Iterator) and opened is data():
            raise ValueError("A source of batches must be readable again: return a new iterator.")
        return Source(lambda: map(to_images, data()))
    return Source(lambda: map(to_images, batches(data)), data.shape[0])
