"""Charts of scores: curves, the eta surface and the confusion matrix."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._input.arrays import Array
from .._io.text import printable
from ..decomposition import RSSPCACV
from ._figure import PLAIN, new_figure

_MOST_NAMES = 120
"""With more classes than this, only some are named on the axes."""


def curves(
    x: ArrayLike,
    series: Mapping[str, ArrayLike],
    *,
    xlabel: str = "",
    ylabel: str = "",
    title: str | None = None,
) -> Figure:
    """Draw a line for each name. (repeats, len(x)) values get a band of one standard deviation."""
    places = np.asarray(x)
    if not series:
        raise ValueError("There are no curves to draw.")
    if places.dtype.kind not in "iuf":
        places = np.array([printable(place) for place in places])
    figure = new_figure(7, 4.2, title)
    axes = figure.subplots()
    few = len(places) <= 12
    for (name, values), marker in zip(series.items(), cycle("os^vDPX<>")):
        runs = np.atleast_2d(np.asarray(values, dtype=float))
        if runs.shape[1:] != places.shape:
            raise ValueError(f"{name!r} has shape {np.shape(values)}, but x has {places.shape}.")
        mean, spread = runs.mean(axis=0), runs.std(axis=0, ddof=int(len(runs) > 1))
        (line,) = axes.plot(places, mean, marker=marker if few else "", markersize=5)
        axes.fill_between(
            places, mean - spread, mean + spread, facecolor=line.get_color(), alpha=0.15
        )
    if places.dtype.kind == "U":
        axes.set_xticks(places, places, **PLAIN)
    elif places.dtype.kind != "f":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    legend = axes.legend(
        axes.lines, [""] * len(series), loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    # The names go in afterwards, as older matplotlib drops those that start with an underscore.
    for text, name in zip(legend.get_texts(), series, strict=True):
        text.set(text=printable(name), **PLAIN)
    _name_axes(axes, xlabel, ylabel)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def eta_surface(
    eta1s: Any,
    eta2s: ArrayLike | None = None,
    scores: ArrayLike | None = None,
    *,
    label: str = "Score",
    lower_is_better: bool = False,
    title: str | None = None,
) -> Figure:
    """Draw (len(eta1s), len(eta2s)) scores, or those of a fitted RSSPCACV, and frame the best."""
    if eta2s is None or scores is None:
        if not isinstance(eta1s, RSSPCACV):
            raise TypeError("eta_surface needs a fitted RSSPCACV, or eta1s, eta2s and scores.")
        check_is_fitted(eta1s)
        eta1s, eta2s, scores = eta1s.eta1s_, eta1s.eta2s_, eta1s.scores_
    rows, columns, values = (np.asarray(a, dtype=float) for a in (eta1s, eta2s, scores))
    if values.shape != (rows.size, columns.size):
        raise ValueError(f"Expected {rows.size}x{columns.size} scores, not {values.shape}.")
    figure = new_figure(7, 4.6, title)
    axes = figure.subplots()
    # One cell to a setting: the grids span decades and hold zeros, which no log axis can show.
    colours = "viridis_r" if lower_is_better else "viridis"
    image = axes.imshow(values, colours, origin="lower", aspect="auto", interpolation="nearest")
    for axis, etas in ((axes.yaxis, rows), (axes.xaxis, columns)):
        ticks = range(0, len(etas), math.ceil(len(etas) / 10))
        axis.set_ticks(ticks, [f"{etas[tick]:.3g}" for tick in ticks], fontsize=9)
    if max(values.shape) <= 10:
        _write_values(axes, image, "#.4g", 8)
    row, column = divmod(int(np.nanargmax(-values if lower_is_better else values)), columns.size)
    corner = (column - 0.5, row - 0.5)
    axes.add_patch(Rectangle(corner, 1, 1, fill=False, color="red", lw=2, clip_on=False, zorder=3))
    _name_axes(axes, "eta2 (smoothness)", "eta1 (sparsity)")
    figure.colorbar(image).set_label(label, **PLAIN)
    return figure


def confusion(counts: ArrayLike, classes: ArrayLike, *, title: str | None = None) -> Figure:
    """Draw counts with a row for each true class: right answers in blue, and mistakes in red."""
    matrix, names = np.asarray(counts), [_short(name) for name in np.asarray(classes)]
    count = len(names)
    if matrix.shape != (count, count):
        raise ValueError(f"Expected {count}x{count} counts for the classes, not {matrix.shape}.")
    numbered = count <= 20
    side = float(np.clip(0.4 * count, 3, 6) + np.clip(0.08 * (count - 40), 0, 6.5))
    margin = 0.07 * max(map(len, names)) + 0.6
    figure = new_figure(side + margin + 0.9 * (not numbered), side + margin + 0.2, title)
    axes = figure.subplots()
    ticks = range(0, count, math.ceil(count / _MOST_NAMES))
    font = min(10, 0.8 * 72 * side / len(ticks))
    diagonal = np.eye(count, dtype=bool)
    for colours, shown in (("Blues", diagonal), ("Reds", ~diagonal)):
        cells = np.ma.masked_where(~shown | (matrix == 0), matrix)
        # Where colour alone tells the count, a few mistakes need a scale of their own to be seen.
        most = (matrix if numbered else matrix[shown]).max(initial=1)
        image = axes.imshow(cells, colours, vmin=-most / 4, vmax=most, interpolation="none")
        image.set_zorder(2)  # Above the grid.
        if numbered:
            _write_values(axes, image, ".0f", min(10, 90 * side / count / len(f"{most}")))
    if not numbered:
        axes.grid(color="0.93")
        bar = figure.colorbar(image, label="Mistakes", shrink=0.5, ticks=MaxNLocator(integer=True))
        bar.ax.set_ylim(0, most)
    labels = [names[tick] for tick in ticks]
    crowded = max(map(len, labels)) * font * 0.7 > 72 * side / len(ticks)
    axes.set_xticks(ticks, labels, fontsize=font, rotation=90 * crowded, **PLAIN)
    axes.set_yticks(ticks, labels, fontsize=font, **PLAIN)
    _name_axes(axes, "Predicted", "True")
    return figure


def _short(name: object) -> str:
    text = printable(name)
    return text if len(text) <= 25 else f"{text[:12]}…{text[-12:]}"


def _name_axes(axes: Axes, xlabel: str, ylabel: str) -> None:
    axes.set_xlabel(xlabel, **PLAIN)
    axes.set_ylabel(ylabel, **PLAIN)


def _write_values(axes: Axes, image: AxesImage, form: str, font: float) -> None:
    cells: Array = np.ma.filled(np.ma.asarray(image.get_array(), float), np.nan)
    brightness = image.to_rgba(cells) @ np.array([0.3, 0.6, 0.1, 0])
    for row, column in np.argwhere(np.isfinite(cells)):
        ink = "black" if brightness[row, column] > 0.5 else "white"
        text = format(cells[row, column], form).removesuffix(".")
        axes.text(column, row, text, color=ink, fontsize=font, ha="center", va="center")
