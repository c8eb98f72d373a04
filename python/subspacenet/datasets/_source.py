"""A sequence of images of one shape, decoded on demand."""

import math
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import DecompressionBombWarning

from .._input.arrays import Array
from .._input.execution import progress_bar, thread_count
from .._input.resize import resize, typical_size
from ._array_layouts import StoredImage
from ._listing import Item, Listing, Size, Unlabelled
from ._refusals import GIB, MAX_BYTES

T = TypeVar("T")

LONGEST_DEFAULT_SIDE = 512


class ImageSource:
    """The images that `scan` found. Indexing decodes those asked for, and keeps none of them.

    Attributes
    ----------
    names : list of str
        Each image's path. Within a file it is `faces.zip/anna/1.png` or `faces.mat[0]`.
    labels : ndarray of shape (n,), or None
    groups : ndarray of shape (n,), or None
        From a table's column with the header "group".
    shape : tuple
        (n, height, width) for grey images, and (n, height, width, 3) for colour.
    dtype : numpy.dtype
    """

    def __init__(
        self,
        listing: Listing,
        size: Size | None,
        channels: int | None,
        aspect: str,
        n_jobs: int | None,
        original: bool = False,
    ) -> None:
        items = self._items = listing.items
        self._aspect, self._n_jobs = aspect, n_jobs
        with warnings.catch_warnings(action="ignore", category=DecompressionBombWarning):
            headers = list(_in_parallel(lambda i: items[i].header(), len(items), n_jobs))
        if size is None:
            size = typical_size([header.size for header in headers])
            if not original and not all(isinstance(item, StoredImage) for item in items):
                size = _shrunk(size)
        channels = channels or max(header.channels for header in headers)
        self._image_shape = (*size, channels)
        self.names = [item.name for item in items]
        self._labels = listing.labels
        self.labels = None if isinstance(listing.labels, Unlabelled) else listing.labels
        self.groups = listing.groups
        self.shape: tuple[int, ...] = (len(items), *(size if channels == 1 else self._image_shape))
        self.dtype: np.dtype[Any] = np.result_type(*{header.dtype for header in headers})

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"ImageSource(shape={self.shape}, dtype={self.dtype})"

    def __getitem__(self, index: slice | ArrayLike) -> Array:
        return self.read(index)

    def required_labels(self) -> Array:
        """Return `labels`, or raise a ValueError that says why there are none."""
        if isinstance(self._labels, Unlabelled):
            raise ValueError(
                f"Cannot tell the labels: {self._labels.reason}. Labels can come from a folder for "
                "each class, a pattern such as '^([a-z]+)_' that finds them in file names, a CSV "
                "file of paths and labels, or an array named labels."
            )
        return self._labels

    def read(self, index: slice | ArrayLike = slice(None), *, verbose: bool = False) -> Array:
        """Decode the images that a number, slice, mask or array of indices selects."""
        if isinstance(index, tuple):
            raise IndexError("An ImageSource is indexed by image only, as in source[:10][:, 0].")
        chosen = np.arange(len(self))[index]  # type: ignore[index]
        count = chosen.size
        size = count * math.prod(self._image_shape) * self.dtype.itemsize
        if size > MAX_BYTES:
            raise ValueError(
                f"{count:,} images of shape {self.shape[1:]} take {size / GIB:.0f} GiB, past the "
                f"limit of {MAX_BYTES // GIB}. Give a smaller size, or read them in parts."
            )
        images = np.empty((count, *self._image_shape), self.dtype)

        def decode(i: int) -> None:
            images[i] = self._prepare(self._items[chosen.item(i)])

        with progress_bar("Reading images", verbose) as report:
            for done, _ in enumerate(_in_parallel(decode, count, self._n_jobs), 1):
                report(done / count)
        return images.reshape(*chosen.shape, *self.shape[1:])

    def _prepare(self, item: Item) -> Array:
        pixels = item.pixels(self._image_shape[:2])
        if pixels.shape != self._image_shape:
            pixels = resize(pixels[None], self._image_shape, self._aspect)[0]
        # Widening comes last, so that an image's company changes nothing but its scale.
        if pixels.dtype == np.uint8 and self.dtype == np.uint16:
            return pixels.astype(np.uint16) * 257
        return pixels


def _in_parallel(work: Callable[[int], T], count: int, n_jobs: int | None) -> Iterator[T]:
    """Results come in order, so the error that is raised is always that of the first bad file."""
    threads = thread_count(n_jobs)
    # Batches spread the cost of a task over small images, yet stay short enough to interrupt.
    step = min(32, max(1, count // (8 * threads)))
    batches = (range(count)[start : start + step] for start in range(0, count, step))
    with ThreadPoolExecutor(threads) as pool:
        for results in pool.map(lambda batch: [work(i) for i in batch], batches):
            yield from results


def _shrunk(size: Size) -> Size:
    scale = min(1, LONGEST_DEFAULT_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
