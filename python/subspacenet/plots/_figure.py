"""Making, labelling and saving a figure."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from .._io.files import FilePath, check_writable, replacing

_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Properties for users' text, in which a pair of dollar signs is no formula."""


def new_figure(width: float, height: float, title: str | None = None) -> Figure:
    # Without pyplot there is no window to open, and no list that keeps figures alive.
    figure = Figure((width, height), dpi=120, layout="constrained")
    if title is not None:
        figure.suptitle(title, fontsize=11, **PLAIN)
    return figure


def check_path(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse a path that `save` could not write, before the work that makes the picture."""
    check_writable(path, inputs)
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise ValueError(f"Cannot write {path}: a picture is a {', '.join(_SUFFIXES)} file.")


def save(figure: Figure, path: FilePath) -> None:
    """Write the figure whole or not at all, in the format that the path's suffix names."""
    check_path(path)
    with replacing(path) as temporary:
        figure.savefig(temporary)
