"""The engine's resize, which the loader and the classifiers share."""

import math
from collections import Counter
from collections.abc import Sequence

from .. import _engine
from .arrays import Array
from .parameters import choice


def typical_size(sizes: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """The size of a third or more of the images, and otherwise the one of median area.

    Among crops of all sizes, two thumbnails would be the most frequent.
    """
    counts = Counter(sizes)
    most = max(counts.values())
    common = (
        [size for size in counts if counts[size] == most]
        if 3 * most >= len(sizes) and most > 2
        else sizes
    )
    return sorted(common, key=lambda size: (math.prod(size), size))[len(common) // 2]


def engine_aspect(aspect: str) -> _engine.Aspect:
    return choice("aspect", aspect, _engine.Aspect.__members__)


def resize(images: Array, shape: tuple[int, ...], aspect: str = "stretch") -> Array:
    """Return (n, h, w, c) images at this (height, width, channels), in their own type."""
    rule = engine_aspect(aspect)
    return images if images.shape[1:] == tuple(shape) else _engine.resize(images, shape, rule)
