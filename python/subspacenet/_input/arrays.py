"""Reads users' arrays as images, without copying them and without guessing their layout."""

import math
import sys
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .parameters import integer

Array: TypeAlias = NDArray[Any]

_ENGINE_TYPES = frozenset(map(np.dtype, ("u1", "u2", "i2", "i4", "i8", "f4", "f8")))


def plain(data: Any) -> Any:
    """A column of images as a list, and Pillow's palette or CMYK images as their colours."""
    if getattr(data, "dtype", None) == np.dtype(object) and getattr(data, "ndim", 0) == 1:
        data = list(data)
    if isinstance(data, list | tuple) and data and hasattr(data[0], "getbands"):
        direct = ("1", "L", "I", "F", "RGB")
        return [x if x.mode.split(";")[0] in direct else x.convert("RGB") for x in data]
    return data


def is_paths(data: Any) -> bool:
    items = data if isinstance(data, list | tuple) and data else [data]
    return all(isinstance(item, str | PathLike) for item in items)


def real_array(data: ArrayLike) -> Array:
    """Return the data in a type that the engine reads."""
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data):
        raise TypeError("Sparse input is not supported: give the images as a dense array.")
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        raise ValueError("The images have masked values. Fill them first.")
    if is_paths(data) or isinstance(data, Iterator):
        raise TypeError("This call needs an array of images. datasets.load reads one from files.")
    try:
        array = np.asarray(plain(data))
    except ValueError as error:
        raise ValueError("The images do not all have the same size.") from error
    if array.dtype in _ENGINE_TYPES:
        return array
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported: pixels must be real numbers.")
    if array.dtype.kind not in "biufO":
        raise TypeError(f"Pixels must be real numbers, not {array.dtype} values.")
    return array.astype(np.float32 if array.dtype.itemsize <= 2 else np.float64)


def unflatten(array: Array, image_shape: Sequence[int] | None) -> Array:
    """Give each row of a two-dimensional array its shape. Other arrays have theirs already."""
    if array.ndim >= 1 and len(array) == 0:
        raise ValueError("There are no images: found 0 samples, and at least 1 is required.")
    if array.ndim < 2:
        raise ValueError(
            f"Expected an array of images, got shape {array.shape}. Reshape your data to "
            "(n, height, width) or (n, height, width, channels)."
        )
    if image_shape is None:
        return array
    if not isinstance(image_shape, tuple | list):
        raise TypeError(f"image_shape must be a tuple such as (28, 28), not {image_shape!r}.")
    shape = [integer("image_shape", side, least=-1) for side in image_shape]
    if shape.count(-1) == 1:
        shape[shape.index(-1)] = array[0].size // max(1, -math.prod(shape))
    if array.ndim == 2 and min(shape, default=0) > 0 and math.prod(shape) == array.shape[1]:
        return array.reshape(len(array), *shape)
    if array.shape[1:] != tuple(shape):
        raise ValueError(
            f"image_shape={tuple(image_shape)} does not fit samples of shape {array.shape[1:]}."
        )
    return array


def channels_last(array: Array, channel_axis: int | None) -> Array:
    """Move the channel axis to the end, adding one of length 1 if there is none."""
    if channel_axis is None:
        return array[..., None]
    axis = integer("channel_axis", channel_axis, least=-sys.maxsize)
    if array.ndim < 3 or not 0 < abs(axis) < array.ndim:
        raise ValueError(f"channel_axis={axis} does not fit an array of shape {array.shape}.")
    return np.moveaxis(array, axis, -1)


def as_images(
    data: ArrayLike, image_shape: Sequence[int] | None = None, channel_axis: int | None = None
) -> Array:
    """Return an (n, height, width, channels) view. A signal is an image of height 1."""
    array = unflatten(real_array(data), image_shape)
    if array.ndim == 2 and image_shape is None:
        raise ValueError(
            f"An array of shape {array.shape} is ambiguous. For one image, pass image[None]. For "
            "flattened images, set image_shape=(height, width), and for signals image_shape=(-1,)."
        )
    if array.ndim == 4 and channel_axis is None:
        _, first, middle, last = array.shape
        if last > 4 and (first <= 4 < middle or first != middle == last):
            raise ValueError(
                f"Images of shape {array.shape[1:]} seem to have their channels first. Set "
                "channel_axis=1 if they do, or channel_axis=-1 if they do not."
            )
        return array
    if array.ndim > 4:
        raise ValueError(f"Images have at most 3 axes, but these have shape {array.shape[1:]}.")
    array = channels_last(array, channel_axis)
    return array[:, None] if array.ndim == 3 else array
