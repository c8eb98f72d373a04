"""The studies of the sparse 2D²PCANet paper, sections 4.2 to 4.5."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

from ... import networks, plots
from ..._input.arrays import Array
from ...networks import SR2D2PCANet, SubspaceNet
from . import _measures, _published
from ._report import Report, summarise
from ._runner import Cell, Trial, Values
from ._study import Setup, Study, seed_note

NETWORKS: dict[str, SubspaceNet] = {
    name: getattr(networks, name)() for name in _published.ACCURACY["orl"].methods
}
SHOTS = "training images a class"
SVM = "The SVM is linear and one-against-rest, with C = 1."
SPARSITY = (
    "Sparse loadings keep two fifths of their entries. The paper tuned its penalties, and does "
    "not give them."
)

_AR_PLAIN = (1, 2, 3, 4, 14, 15, 16, 17)
_AR_NOISY = {
    "illumination": (5, 6, 7, 18, 19, 20),
    "scarf": (11, 12, 13, 24, 25, 26),
    "sunglasses": (8, 9, 10, 21, 22, 23),
}


def stages(setup: Setup) -> Study:
    variants = {"first stage": (0,), "second stage": (1,), "both stages": (0, 1)}
    methods = {name: SR2D2PCANet(sparse_stages=which) for name, which in variants.items()}
    seeds = setup.seeds(5)
    notes = [
        "We read the paper's variants 0, 1 and 2 as the first stage, the second, and both.",
        "The paper gives only a plot, in which the first stage does best and both do far worse.",
        *_choices(seeds),
    ]
    title = "Figure 4: accuracy of SR2D2PCANet with each stage sparse"
    return Study(_by_size(setup, methods, seeds), partial(tabulate, title, SHOTS, {}, notes))


def sparsity(setup: Setup) -> Study:
    shots, seeds = setup.size({"orl": 5, "coil": 7, "nec": 10, "ar": 3}), setup.seeds(5)
    trials = [
        _trial(("SR2D2PCANet", side), SR2D2PCANet(side, (2, 2), n_nonzero=1), shots, seed)
        for side in range(3, 16, 2)
        for seed in seeds
    ]
    notes = [
        f"There are {shots} {SHOTS}, and 2 + 2 filters.",
        "A loading has one non-zero entry, which gives the paper's sparsity of 1 - 1 / side.",
        SVM,
        seed_note(seeds),
    ]
    if best := _published.BEST_PATCH.get(setup.dataset):
        notes.append(f"The paper gives only a plot, which peaks at a side of {best}.")
    paper = {} if setup.shots else _published.SPARSITY.get(setup.dataset, {})
    return Study(trials, partial(tabulate, "Figure 5: accuracy", "patch side", paper, notes))


def accuracy(setup: Setup) -> Study:
    seeds = setup.seeds(5)
    title, paper = cite(_published.ACCURACY.get(setup.dataset), "accuracy")
    report = partial(tabulate, title, SHOTS, paper, _choices(seeds))
    return Study(_by_size(setup, NETWORKS, seeds), report)


def occlusion(setup: Setup) -> Study:
    shots, seeds = setup.size({"orl": 3, "coil": 7, "nec": 5}), setup.seeds(5)
    trials = [
        _trial((name, percent), network, shots, seed, _random_block(setup.shape, percent / 100))
        for name, network in NETWORKS.items()
        for percent in _published.PERCENTAGES
        for seed in seeds
    ]
    notes = [
        f"There are {shots} {SHOTS}. Test images are clean.",
        "At p%, that share of the training images get one salt-and-pepper block of p% of the "
        "image's area, in the image's proportions and at a random place.",
        *_choices(seeds),
    ]
    table = None if setup.shots else _published.OCCLUSION.get(setup.dataset)
    title, paper = cite(table, "accuracy with randomly placed noise")
    return Study(trials, partial(tabulate, title, "percent occluded", paper, notes))


def fixed_occlusion(setup: Setup) -> Study:
    tables, seeds = _published.FIXED_OCCLUSION, setup.seeds(5)
    noise = {"share": 1, "size": (40, 40), "centred": True}
    trials = [
        _trial((name, shots), NETWORKS[name], shots, seed, noise)
        for name in tables["orl"].methods
        for shots in setup.sizes({"orl": [5], "coil": [7], "nec": [30]})
        for seed in seeds
    ]
    notes = [
        "Every training image gets a 40x40 salt-and-pepper block at its centre. The paper does "
        "not give the place. Test images are clean.",
        *_choices(seeds),
    ]
    title, paper = cite(tables.get(setup.dataset), "accuracy with noise at a fixed place")
    return Study(trials, partial(tabulate, title, SHOTS, paper, notes))


def natural_noise(setup: Setup) -> Study:
    numbers = [_shot_number(name) for name in setup.names]

    def among(shots: Sequence[int]) -> Array:
        found = np.flatnonzero(np.isin(numbers, shots))
        if len(found) == 0:
            raise ValueError(f"This study needs AR's shots {shots}, and the data has none of them.")
        return found

    measure = partial(_measures.on_split, test=among(_AR_PLAIN))
    trials = [
        Trial(partial(measure, network=network, train=among(shots)), [(name, noise)])
        for name, network in NETWORKS.items()
        for noise, shots in _AR_NOISY.items()
    ]
    notes = [
        "Training takes each person's six shots with that noise, so nothing is random.",
        "Testing takes the eight shots with no noise, 1-4 and 14-17. The paper does not list "
        "them, but its figures are all multiples of 1/800.",
        SPARSITY,
        SVM,
    ]
    title, paper = cite(_published.NATURAL_NOISE.get(setup.dataset), "accuracy")
    return Study(trials, partial(tabulate, title, "noise in the training images", paper, notes))


def cite(table: _published.Table | None, subject: str) -> tuple[str, dict[Cell, float]]:
    """A title and the paper's figures, if it has any for this data."""
    if table is None:
        return subject.capitalize(), {}
    return f"Table {table.number}: {subject}", table.cells()


def tabulate(
    title: str, axis: str, paper: Mapping[Cell, float], notes: list[str], values: Values
) -> Report:
    """A row for each cell, and a curve for each method over the settings that are numbers."""
    rows = [summarise(*cell, repeats, paper.get(cell)) for cell, repeats in values.items()]
    if np.isnan(np.concatenate(list(values.values()))).any():
        notes = [*notes, "A refused network gave the same codes for every image, and has no score."]
    points = [row for row in rows if isinstance(row.setting, int)]
    x = list(dict.fromkeys(row.setting for row in points))
    curves: dict[str, list[float]] = {}
    for row in points:
        curves.setdefault(row.method, []).append(math.nan if row.ours is None else row.ours)
    figures = {"": plots.curves(x, curves, xlabel=axis, ylabel="accuracy")} if len(x) > 1 else {}
    return Report(f"{title}, by {axis}", rows, notes, figures)


def _trial(
    cell: Cell, network: SubspaceNet, shots: int, seed: int, noise: dict[str, Any] | None = None
) -> Trial:
    measure = _measures.on_random_split
    return Trial(partial(measure, network=network, shots=shots, seed=seed, noise=noise), [cell])


def _by_size(setup: Setup, methods: Mapping[str, SubspaceNet], seeds: range) -> list[Trial]:
    return [
        _trial((name, shots), network, shots, seed)
        for name, network in methods.items()
        for shots in setup.sizes(_published.SIZES)
        for seed in seeds
    ]


def _choices(seeds: range) -> list[str]:
    return [SPARSITY, SVM, seed_note(seeds)]


def _random_block(shape: tuple[int, ...], share: float) -> dict[str, Any] | None:
    size = tuple(round(side * math.sqrt(share)) for side in shape)
    return {"share": share, "size": size} if share > 0 else None


def _shot_number(name: str) -> int:
    found = re.match(r"[mw]-\d+-(\d+)", PurePath(name).name, re.IGNORECASE)
    if found is None:
        raise ValueError(f"This study needs AR's file names, such as M-001-01.bmp, not {name!r}.")
    return int(found[1])
