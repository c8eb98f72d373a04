"""Brings the user's copy of a data set to the form in which a paper used it."""

from dataclasses import dataclass

import numpy as np

from ... import datasets
from ..._input.arrays import Array
from ..._io.files import FilePath


@dataclass(frozen=True)
class Layout:
    """A data set as a paper describes it."""

    classes: int
    per_class: int
    size: tuple[int, int]


@dataclass(frozen=True)
class Data:
    """Grey images with their labels and names, and notes on how they were prepared."""

    images: Array
    labels: Array
    names: list[str]
    notes: list[str]


def prepare(
    path: FilePath,
    layout: Layout | None,
    size: tuple[int, int] | None,
    pattern: str | None,
    n_jobs: int | None,
) -> Data:
    """Read grey images at the paper's size, and thin classes that are larger than the paper's."""
    size = size or (layout.size if layout else None)
    source = datasets.scan(path, size=size, mode="grey", pattern=pattern, n_jobs=n_jobs)
    if (labels := source.labels) is None:
        raise ValueError(f"{path} has no labels. Use a folder for each class, or give a pattern.")
    kept = _thinned(labels, layout.per_class) if layout else np.arange(len(labels))
    images, classes = source[kept], len(np.unique(labels))
    notes = [f"The data is {_describe(len(images), images.shape[1:], classes)}, read as grey."]
    if len(kept) < len(labels):
        notes.append(
            f"They are evenly spaced among your {len(labels)}, to match the paper's number in a "
            "class. It does not say which it kept."
        )
    if layout:
        expected = layout.classes * layout.per_class, layout.size, layout.classes
        if expected != (len(images), images.shape[1:], classes):
            notes.append(f"The paper had {_describe(*expected)}, so the figures do not compare.")
    return Data(images, labels[kept], [source.names[i] for i in kept], notes)


def _thinned(labels: Array, most: int) -> Array:
    groups = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return np.sort(np.concatenate([g[:: max(1, len(g) // most)][:most] for g in groups]))


def _describe(count: int, size: tuple[int, ...], classes: int) -> str:
    return f"{count} images of {size[0]}x{size[1]} in {classes} classes"
