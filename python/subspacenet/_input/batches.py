"""Reading images a few at a time, in bounded memory."""

import math
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from .arrays import Array
from .execution import progress_bar

_BATCH_VALUES = 2**21


class Sliceable(Protocol):
    """An array, or anything else that reads a range of its samples on request."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __getitem__(self, rows: slice, /) -> Array: ...


def batches(source: Sliceable, title: str = "", shown: bool = False) -> Iterator[Array]:
    count, *sample = source.shape
    step = max(8, _BATCH_VALUES // max(1, math.prod(sample)))
    with progress_bar(title, shown) as report:
        for first in range(0, count, step):
            report(first / count)
            yield np.asarray(source[first : first + step])
