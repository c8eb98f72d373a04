"""Finds the images and labels among a file's arrays, and the order of their axes."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._input.arrays import Array, real_array
from ._array_files import read_arrays
from ._listing import Header, Listing, Size, Unlabelled

_IMAGE_NAMES = ("images", "x", "fea", "data", "faces", "arr_0")
_LABEL_NAMES = ("labels", "label", "y", "gnd", "target", "targets", "arr_1")


class StoredImage(NamedTuple):
    name: str
    image: Array

    def header(self) -> Header:
        height, width, channels = self.image.shape
        return Header((height, width), channels, self.image.dtype)

    def pixels(self, wanted: Size) -> Array:
        return self.image


def list_arrays(path: Path, size: Size | None) -> Listing:
    arrays = read_arrays(path)
    named = [name for name in arrays if name.lower() in _LABEL_NAMES]
    blocks = [name for name in arrays if name not in named and arrays[name].squeeze().ndim > 1]
    images = arrays[_choose_images(blocks, arrays)]
    labels: Array | Unlabelled
    if len(named) == 1:
        labels = _labels(named[0], arrays[named[0]])
    elif path.suffix.lower() in (".mat", ".npz"):
        labels = Unlabelled(f"{path} needs one array named labels, and has {', '.join(arrays)}")
    else:
        labels = Unlabelled(f"{path} holds only images, and no IDX file of labels goes with it")
    count = None if isinstance(labels, Unlabelled) else len(labels)
    images = real_array(images.astype(images.dtype.newbyteorder("="), copy=False))
    images = _arrange(images, count, size, from_matlab=path.suffix.lower() == ".mat")
    return Listing([StoredImage(f"{path}[{i}]", image) for i, image in enumerate(images)], labels)


def _choose_images(blocks: list[str], names: Collection[str]) -> str:
    chosen = [name for name in names if name.lower() in _IMAGE_NAMES]
    chosen = [name for name in chosen if name in blocks] or blocks or chosen
    if len(chosen) != 1:
        raise ValueError(f"it needs one array named images, and has {', '.join(names) or 'none'}")
    return chosen[0]


def _labels(name: str, array: Array) -> Array:
    if array.squeeze().ndim > 1 or array.dtype.kind not in "biufSU":
        raise ValueError(f"{name} must hold one number or name for each image")
    labels = array.ravel()
    if labels.dtype.kind in "SU":
        return np.char.strip(labels.astype(str))  # MATLAB pads names to one length.
    if not (np.isfinite(labels) & (labels == np.round(labels))).all():
        raise ValueError(f"{name} has values that are missing or not whole numbers")
    return labels.astype(np.int64)


def _arrange(images: Array, count: int | None, size: Size | None, from_matlab: bool) -> Array:
    """Return (n, height, width, channels). The number of labels tells which axis is n."""
    shape = images.shape
    if not 2 <= images.ndim <= 4 or images.size == 0:
        raise ValueError(f"an array of shape {shape} is not a set of images")
    if count is None and _may_be_one_image(shape, size):
        raise ValueError(f"an array of shape {shape} may be one image or many. Save (n, h, w, c)")
    habit = (-1, 0) if from_matlab and images.ndim > 2 else (0, -1)
    axes = [axis for axis in habit if count in (None, shape[axis])]
    if not axes:
        raise ValueError(f"it has {count} labels for images of shape {shape}")
    images = np.moveaxis(images, axes[0], 0)
    if images.ndim == 2:
        sides = _sides(images.shape[1], size)
        images = images.reshape((len(images), *sides), order="F" if from_matlab else "C")
    if images.ndim == 3:
        return images[..., None]
    for axis in (3, 1):
        if images.shape[axis] in (1, 3):
            return np.moveaxis(images, axis, 3)
    raise ValueError(f"images of shape {images.shape[1:]} have neither 1 nor 3 channels")


def _may_be_one_image(shape: tuple[int, ...], size: Size | None) -> bool:
    if len(shape) == 2:
        return size is None or math.prod(size) != shape[1]
    return shape[2:] == (3,)


def _sides(length: int, size: Size | None) -> Size:
    if size is not None and math.prod(size) == length:
        return size
    side = math.isqrt(length)
    if side * side != length:
        raise ValueError(f"rows of {length} pixels are not squares. Give their size to unfold them")
    return side, side
