"""Type checks for parameters. The engine checks their values against the images."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Box: TypeAlias = tuple[int, ...]


def is_sequence(value: object) -> bool:
    return isinstance(value, tuple | list | range) or getattr(value, "ndim", 0) > 0


def integer(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be made of integers, not {value!r}.")
    number = int(value)
    if not least <= number < 2**31:
        raise ValueError(f"{name} must be at least {least} and below 2^31, not {number}.")
    return number


def real(name: str, value: Any, *, positive: bool = False) -> float:
    """A finite number that is not negative."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    number = float(value)
    if not 0 <= number < math.inf or (positive and number == 0):
        kind = "positive" if positive else "not negative"
        raise ValueError(f"{name} must be finite and {kind}, not {number}.")
    return number


def one_or_many(value: Any) -> list[Any]:
    return [] if value is None else list(value) if is_sequence(value) else [value]


def choice(name: str, value: object, options: Mapping[str, T]) -> T:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
    return options[value]


def box(name: str, value: Any) -> Box | None:
    if value is None:
        return None
    if not is_sequence(value) or len(value) != 4:
        raise ValueError(f"{name} must be (top, left, height, width), not {value!r}.")
    return tuple(integer(name, number, least=0) for number in value)


def window(name: str, value: Any, image_height: int) -> tuple[int, int]:
    """A (height, width). One number means a square, or a stretch of a signal."""
    if not is_sequence(value):
        side = integer(name, value)
        return (1 if image_height == 1 else side, side)
    if len(value) != 2:
        raise ValueError(f"{name} must be a number or a (height, width) pair, not {value!r}.")
    return integer(name, value[0]), integer(name, value[1])
