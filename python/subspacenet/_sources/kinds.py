"""The kinds of source, and how a network learns from each."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from .. import _engine
from .._input.arrays import Array

ToImages = Callable[[Any], Array]


class Source:
    """(n, height, width, channels) batches, in order. `read` starts again at each call."""

    def __init__(self, read: Callable[[], Iterable[Array]], count: int | None = None) -> None:
        self._read, self._count = read, count

    def __iter__(self) -> Iterator[Array]:
        empty = True
        for batch in self._read():
            empty = False
            yield batch
        if empty:
            raise ValueError("There are no images. A source of batches must be readable again.")

    @cached_property
    def first(self) -> Array:
        return next(iter(self))

    def count(self) -> int:
        return sum(map(len, self)) if self._count is None else self._count

    def fit_network(
        self, spec: _engine.NetworkSpec, labels: Array | None, run: _engine.Run
    ) -> _engine.Network:
        known, classes = classes_of(labels)
        network = _engine.fit_network_from(
            lambda query: self.patch_sums(query, known, classes, run),
            self.first.shape[1:],
            spec,
            run,
        )
        _engine.check_codes_vary(network, self.first, run)
        return network

    def patch_sums(
        self, query: _engine.PatchQuery, labels: Array, classes: int, run: _engine.Run
    ) -> Array:
        total, start = np.zeros(1), 0
        for batch in self:
            if batch.shape[3] != self.first.shape[3]:
                raise ValueError("The batches do not all have the same number of channels.")
            own = labels[start : start + len(batch)]
            total = total + _engine.patch_sums(batch, own, classes, query, run)
            start += len(batch)
        # A reader that goes on from where it stopped would silently give each pass other images.
        if start != (self._count or start):
            raise ValueError(f"One pass read {self._count} images, and another read {start}.")
        self._count = start
        return total


class InMemory(Source):
    """One batch, which the engine reads in place and passes over by itself."""

    def __init__(self, images: Array) -> None:
        super().__init__(lambda: [images])

    def fit_network(
        self, spec: _engine.NetworkSpec, labels: Array | None, run: _engine.Run
    ) -> _engine.Network:
        return _engine.fit_network(self.first, *classes_of(labels), spec, run)


class DaskSource(Source):
    """A Dask array's blocks. Workers sum their own, so images never travel to the client."""

    def __init__(self, array: Any, to_images: ToImages) -> None:
        if any(map(math.isnan, array.shape)):
            raise ValueError(
                "The Dask array's sizes are unknown. Call compute_chunk_sizes() first."
            )
        sizes = tuple(size for size in array.chunks[0] if size) or (0,)
        self._array, self._to_images = array.rechunk((sizes, *[-1] * (array.ndim - 1))), to_images
        super().__init__(lambda: (to_images(b.compute()) for b in self._array.blocks), len(array))

    def patch_sums(
        self, query: _engine.PatchQuery, labels: Array, classes: int, run: _engine.Run
    ) -> Array:
        import dask

        def of_block(block: Array, own: Array, to_images: ToImages) -> Array:
            return _engine.patch_sums(to_images(block), own, classes, query, _engine.Run())

        owns = np.split(labels, np.cumsum(self._array.chunks[0])[:-1])
        blocks = zip(self._array.to_delayed().ravel(), owns, strict=True)
        parts = dask.compute(*(dask.delayed(of_block)(*b, self._to_images) for b in blocks))
        return np.asarray(sum(parts))

    def lazy_rows(self, features: Callable[[Array], Any], width: int) -> Any:
        from scipy.sparse import csr_matrix

        to_images = self._to_images
        return self._array.map_blocks(
            lambda block: features(to_images(block)),
            drop_axis=range(2, self._array.ndim),
            chunks=(self._array.chunks[0], (width,)),
            meta=csr_matrix((0, 0), dtype=np.float32),
        )


def classes_of(labels: Array | None) -> tuple[Array, int]:
    return (np.zeros(0, np.int32), 0) if labels is None else (labels, int(labels.max()) + 1)
