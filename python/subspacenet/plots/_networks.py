"""What a network has learned, and what it makes of an image."""

from collections.abc import Iterator
from copy import copy
from typing import TypeAlias

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._input.arrays import Array, as_images
from ..classifier import SubspaceNetClassifier
from ..networks import SubspaceNet
from ._tiles import Group, photos, sheet, signed

Model: TypeAlias = SubspaceNet | SubspaceNetClassifier

_MOST_MAPS = 64


def filters(model: Model) -> Figure:
    """Draw each stage's bank. Red is positive, blue negative and white zero."""
    return sheet(
        [
            signed(
                f"{name}, stage {stage}: {bank.shape[1]}x{bank.shape[2]} filters",
                bank.reshape(*bank.shape[:3], -1),
            )
            for name, network in _networks(model)
            for stage, bank in enumerate(network.filters_, 1)
        ]
    )


def responses(model: Model, image: ArrayLike) -> Figure:
    """Draw one image and each stage's responses to it, ordered by input map and then by filter."""
    groups = []
    for name, network, batch in _inputs(model, image):
        groups.append(photos(f"{name}: input", _channels_last(network, batch)))
        for stage in range(len(network.filters_)):
            maps = network.responses(batch, stage).reshape(-1, *network.input_shape_[:2], 1)
            title = f"{name}, stage {stage + 1}: {_some('responses', maps)}"
            groups.append(signed(title, _without_extremes(maps[:_MOST_MAPS])))
    return sheet(groups)


def codes(model: Model, image: ArrayLike) -> Figure:
    """Draw one image and its maps of hash codes, with a colour for each code."""
    groups = []
    for name, network, batch in _inputs(model, image):
        maps, bits = network.codes(batch)[0], len(network.filters_[-1])
        title = f"{name}: {_some('maps', maps)} of {2**bits} codes"
        # With the bits reversed, the leading filter sets the hue and the noisiest only shifts it.
        weights = 2 ** np.arange(bits)
        shades = ((maps[:_MOST_MAPS, ..., None] & weights) > 0) @ weights[::-1] / weights.sum()
        groups.append(photos(f"{name}: input", _channels_last(network, batch)))
        if network.input_shape_[0] == 1:
            groups.append(Group(title, shades[..., None], signals=True))
        else:
            groups.append(Group(title, colormaps["turbo"](shades)[..., :3]))
    return sheet(groups)


def _without_extremes(maps: Array) -> Array:
    """The zero padding makes a strong edge at the border, which would wash out all the others."""
    sizes = np.abs(maps)
    limit = np.quantile(sizes, 0.97, axis=(1, 2, 3), keepdims=True)
    return np.asarray(np.sign(maps) * np.minimum(sizes, np.where(limit > 0, limit, np.inf)))


def _channels_last(network: SubspaceNet, batch: Array) -> Array:
    return as_images(batch, network.image_shape, network.channel_axis)


def _some(noun: str, maps: Array) -> str:
    return noun if len(maps) <= _MOST_MAPS else f"the first {_MOST_MAPS} of {len(maps)} {noun}"


def _networks(model: Model) -> list[tuple[str, SubspaceNet]]:
    if not isinstance(model, Model):
        raise TypeError(f"Expected a network or a classifier, not {type(model).__name__}.")
    check_is_fitted(model)
    networks = model.networks_ if isinstance(model, SubspaceNetClassifier) else [model]
    return [
        (type(network).__name__ if len(networks) == 1 else f"Network {number}", network)
        for number, network in enumerate(networks, 1)
    ]


def _inputs(model: Model, image: ArrayLike) -> Iterator[tuple[str, SubspaceNet, Array]]:
    """Yield each network with the image as that network sees it, in a batch of one."""
    networks, batch = _networks(model), np.asarray(image)[None]
    if isinstance(model, SubspaceNet):
        yield *networks[0], batch
        return
    for (name, network), prepared in zip(networks, model.network_inputs(batch), strict=True):
        # Prepared images have their channels last, whatever layout the network was set to read.
        yield name, copy(network).set_params(image_shape=None, channel_axis=-1), prepared
