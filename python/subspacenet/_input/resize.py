"""The engine's resize, which the loader and the classifiers share."""

from .. import _engine
from .arrays import Array
from .parameters import choice


def engine_aspect(aspect: str) -> _engine.Aspect:
    return choice("aspect", aspect, _engine.Aspect.__members__)


def resize(images: Array, shape: tuple[int, ...], aspect: str = "stretch") -> Array:
    """Return (n, h, w, c) images at this (height, width, channels), in their own type."""
    rule = engine_aspect(aspect)
    return images if images.shape[1:] == tuple(shape) else _engine.resize(images, shape, rule)
