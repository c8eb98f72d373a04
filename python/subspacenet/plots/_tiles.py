"""Sheets of small images, in titled groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from .._input.arrays import Array
from ._figure import PLAIN, new_figure

_COLUMNS = 8
# In inches.
_WIDTH, _LEAST_WIDTH, _LARGEST_TILE, _GAP, _HEADING = 8.0, 3.6, 1.5, 0.06, 0.34


@dataclass(frozen=True)
class Group:
    title: str
    tiles: Array
    """(n, height, width, 3) colours from 0 to 1, or (n, 1, length, leads) signals."""
    signals: bool = False


def signed(title: str, values: Array) -> Group:
    """(n, height, width, channels) values, each tile on its own scale with zero in the middle."""
    largest = np.abs(values).max(axis=(1, 2, 3), keepdims=True)
    return _shaded(title, 0.5 + 0.5 * values / np.where(largest > 0, largest, 1), "RdBu_r")


def photos(title: str, images: Array, like: Array | None = None) -> Group:
    """(n, height, width, channels) images, all on the scale of `like`, or else on their own."""
    scale = images if like is None else like
    low, high = float(np.nanmin(scale)), float(np.nanmax(scale))
    return _shaded(title, (images - low) / (high - low or 1), "gray")


def _shaded(title: str, shades: Array, colours: str) -> Group:
    _, height, width, channels = shades.shape
    if height == 1 < width:
        return Group(title, shades, signals=True)
    if channels == 3:
        return Group(title, np.nan_to_num(shades).clip(0, 1))
    # Channels that are not red, green and blue go side by side.
    planes = np.concatenate(list(np.moveaxis(shades, 3, 0)), axis=2)
    return Group(title, colormaps[colours](planes)[..., :3])


def sheet(groups: Sequence[Group]) -> Figure:
    """Stack the groups, with tiles of one width throughout."""
    across = min(_COLUMNS, max(len(group.tiles) for group in groups))
    width = min(_LARGEST_TILE, _WIDTH / across)
    boxes, headings, top = [], [], 0.0
    for group in groups:
        aspect = 0.6 if group.signals else group.tiles.shape[1] / group.tiles.shape[2]
        height = min(width * aspect, 2 * _LARGEST_TILE)
        top += _HEADING
        headings.append(top - 1.5 * _GAP)
        for number in range(len(group.tiles)):
            row, column = divmod(number, _COLUMNS)
            left, bottom = _GAP + column * (width + _GAP), top + row * (height + _GAP) + height
            boxes.append((left, bottom, height, group.tiles[number], group.signals))
        top += math.ceil(len(group.tiles) / _COLUMNS) * (height + _GAP)
    right = max(_LEAST_WIDTH, across * (width + _GAP) + _GAP)
    # Placed by hand: a layout engine takes seconds over a hundred axes, and leaves uneven gaps.
    figure = new_figure(right, top)
    figure.set_layout_engine("none")
    for group, heading in zip(groups, headings, strict=True):
        figure.text(_GAP / right, 1 - heading / top, group.title, **PLAIN)
    for left, bottom, height, tile, is_signal in boxes:
        axes = figure.add_axes((left / right, 1 - bottom / top, width / right, height / top))
        if is_signal:
            axes.plot(tile[0], linewidth=1)
            axes.set_ylim(-0.05, 1.05)
        else:
            axes.imshow(tile, interpolation="none" if len(tile) < 120 else None)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(color="0.75", linewidth=0.5)
    return figure
