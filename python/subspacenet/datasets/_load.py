"""The two ways in, `load` and `scan`, and the choice of a reader for each path."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from .._input.arrays import Array
from .._input.parameters import choice, window
from .._input.resize import engine_aspect
from .._io.files import FilePath
from ._array_files import ARRAY_NAME
from ._array_layouts import list_arrays
from ._image_files import EncodedImage
from ._listing import Listing, Size, Unlabelled
from ._path_labels import compile_pattern, path_labels, pattern_label
from ._refusals import check_start, reading, some_of
from ._source import ImageSource
from ._strays import images_among
from ._tables import TABLE_NAME, read_table
from ._trees import ARCHIVE_NAME, File, list_files

_CHANNELS = {"auto": None, "grey": 1, "colour": 3}


def load(
    path: FilePath,
    *,
    size: int | Sequence[int] | str | None = None,
    mode: str = "auto",
    aspect: str = "stretch",
    pattern: str | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> tuple[Array, Array]:
    """Read labelled images from a folder, archive, .mat, .npz, IDX or CSV file.

    Parameters
    ----------
    path : path
    size : int, (height, width) or "original", optional
        By default the typical size, which for image files is shrunk to at most 512 a side.
        "original" is that size, not shrunk.
    mode : {"auto", "grey", "colour"}
        "auto" gives colour if any image is stored in colour.
    aspect : {"stretch", "crop"}
        How an image of other proportions is made to fit.
    pattern : str, optional
        A regular expression whose group is the label. It is searched for in the file's name, or in
        its path if it has a "/".
    n_jobs : int, optional
        The number of threads. By default, every core that the process may use.
    verbose : bool
        Show a progress bar.

    Returns
    -------
    images : ndarray of shape (n, height, width) or (n, height, width, 3)
    labels : ndarray of shape (n,)
    """
    source = scan(path, pattern=pattern, size=size, mode=mode, aspect=aspect, n_jobs=n_jobs)
    labels = source.required_labels()
    return source.read(verbose=verbose), labels


def scan(
    path_or_paths: FilePath | Iterable[FilePath],
    *,
    pattern: str | None = None,
    size: int | Sequence[int] | str | None = None,
    mode: str = "auto",
    aspect: str = "stretch",
    n_jobs: int | None = None,
) -> ImageSource:
    """Find images, with or without labels, and leave them to be decoded when they are indexed.

    It takes single images too, and keeps several paths in their order. Options are as for `load`.
    """
    original = isinstance(size, str) and size == "original"
    sides = None if size is None or original else window("size", size, image_height=0)
    channels, aspect = choice("mode", mode, _CHANNELS), engine_aspect(aspect).name
    regex = compile_pattern(pattern)
    each = [path_or_paths] if isinstance(path_or_paths, str | os.PathLike) else path_or_paths
    listing = _joined([_list(Path(path).expanduser(), regex, sides) for path in each])
    return ImageSource(listing, sides, channels, aspect, n_jobs, original)


def _joined(listings: list[Listing]) -> Listing:
    if not listings:
        raise ValueError("No paths were given.")
    if len(listings) == 1:
        return listings[0]
    items = [item for listing in listings for item in listing.items]
    labels = []
    for listing in listings:
        if isinstance(listing.labels, Unlabelled):
            return Listing(items, listing.labels)
        labels.append(listing.labels)
    return Listing(items, np.concatenate(labels))


def _list(path: Path, pattern: re.Pattern[str] | None, size: Size | None) -> Listing:
    if not path.exists():
        raise FileNotFoundError(f"Cannot read {path}: it does not exist.")
    groups = None
    with reading(path):
        if not path.is_dir():
            check_start(File.on_disk(path).read(32))
        if path.is_dir() or ARCHIVE_NAME.search(path.name):
            files = list_files(path)
            images = images_among(files)
            if not images:
                return _list(_only_data_file(path, files), pattern, size)
            labels = path_labels(images, in_archive=not path.is_dir())
        elif ARRAY_NAME.search(path.name):
            if pattern:
                raise ValueError("its images have no file names for a pattern to match")
            return list_arrays(path, size)
        elif TABLE_NAME.search(path.name):
            images, labels, groups = read_table(path)
        else:
            images = [File.on_disk(path)]
            labels = path_labels(images)
    if pattern:
        labels = np.array([pattern_label(image, pattern) for image in images])
    return Listing([EncodedImage(image) for image in images], labels, groups)


def _only_data_file(path: Path, files: list[File]) -> Path:
    """A folder without images stands for the one set of arrays or archive in it, as for MNIST."""
    names = [file.name for file in files if not file.parts[-1].startswith(".")]
    found = [name for name in names if ARRAY_NAME.search(name) or ARCHIVE_NAME.search(name)]
    if not found:
        raise ValueError("it has no images")
    if not path.is_dir():
        raise ValueError(f"it has no image files. Unpack it to read {some_of(found)}")
    if len(found) > 1:
        raise ValueError(f"it has no image files, but several sets. Choose from {some_of(found)}")
    return Path(found[0])
