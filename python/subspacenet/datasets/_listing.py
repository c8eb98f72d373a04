"""What every reader returns: images that are not decoded yet, and their labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from .._input.arrays import Array

Size: TypeAlias = tuple[int, int]


class Header(NamedTuple):
    size: Size
    """The height and width when upright."""
    channels: int
    dtype: np.dtype[Any]


class Item(Protocol):
    @property
    def name(self) -> str: ...

    def header(self) -> Header: ...

    def pixels(self, wanted: Size) -> Array:
        """The image as (height, width, channels). Detail beyond `wanted` may be left out."""


class Unlabelled(NamedTuple):
    """Stands in for labels. Their absence is an error only to a caller that needs them."""

    reason: str


class Listing(NamedTuple):
    items: Sequence[Item]
    labels: Array | Unlabelled
    groups: Array | None = None
