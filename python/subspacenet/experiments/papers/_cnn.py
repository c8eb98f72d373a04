"""Section 4.6 of the sparse 2D²PCANet paper: accuracy and time beside deep networks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

from ..._input.arrays import Array
from ..._input.execution import thread_count
from ...classifier import SubspaceNetClassifier
from ...networks import SubspaceNet
from .._protocols import split
from . import _published
from ._networks import NETWORKS, SHOTS, SPARSITY, cite, tabulate
from ._report import Report, summarise
from ._runner import Trial, Values
from ._study import Setup, Study, seed_note

BACKBONES = {
    "frozen ResNet-50": "microsoft/resnet-50",
    "frozen DINOv2-small": "facebook/dinov2-small",
}
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def cnn(setup: Setup) -> Study:
    if not all(map(find_spec, ["torch", "transformers"])):
        raise ImportError("The CNN comparison needs the cnn extra: pip install torch transformers")
    sizes, seeds = setup.sizes(_published.SIZES), setup.seeds(5)
    measures = {
        name: partial(_learned, network=NETWORKS[name])
        for name in ("SR2D2PCANet", "SC2D2PCANet", "SRC2D2PCANet")
    } | {name: partial(_frozen, backbone=backbone) for name, backbone in BACKBONES.items()}
    # A method is one trial, so that a backbone sees each image once for all the splits.
    trials = [
        Trial(
            partial(measure, sizes=sizes, seeds=seeds),
            [(name, setting) for _, setting in product(seeds, [*sizes, *_published.TIMES])],
        )
        for name, measure in measures.items()
    ]
    notes = [
        "The paper trained its CNNs, and we do not. Ours are pretrained and frozen, see 224x224 "
        "images, and pass unit-length features to a linear SVM with C = 1000.",
        f"Times are for {sizes[-1]} {SHOTS}. A backbone's are its mean time for an image, times "
        "the images, plus the SVM's. Loading it is left out.",
        "The paper's times are from another machine. It gives no training size, and we take 7.",
        "Times are stored like any result. Use a new output folder to measure them again.",
        SPARSITY,
        seed_note(seeds),
    ]
    table = None if setup.shots else _published.CNN.get(setup.dataset)
    title, paper = cite(table, "time and accuracy beside deep networks")

    def report(values: Values) -> Report:
        ours = tabulate(title, SHOTS, paper, notes, values)
        theirs = [summarise(*cell, [], paper[cell]) for cell in paper if cell not in values]
        return replace(ours, rows=ours.rows + theirs)

    return Study(trials, report)


def _learned(
    images: Array, labels: Array, n_jobs: int | None, *, network: SubspaceNet, **splits: Any
) -> list[float]:
    return _race(SubspaceNetClassifier(network, n_jobs=n_jobs), images, labels, 0, **splits)


def _frozen(
    images: Array, labels: Array, n_jobs: int | None, *, backbone: str, **splits: Any
) -> list[float]:
    features, seconds = _embed(backbone, images, n_jobs)
    # Unit-length features lie close together, and need a nearly hard margin.
    head = make_pipeline(Normalizer(), LinearSVC(C=1000, dual=False))
    return _race(head, features, labels, seconds / len(images), **splits)


def _race(
    model: Any, inputs: Array, labels: Array, each: float, sizes: Sequence[int], seeds: range
) -> list[float]:
    """For each seed, every size's accuracy and the last one's times. An input took `each` s."""
    values = []
    for seed in seeds:
        for shots in sizes:
            train, test = split(labels, shots, seed)
            start = perf_counter()
            fitted = clone(model).fit(inputs[train], labels[train])
            trained = perf_counter()
            values.append(float(fitted.score(inputs[test], labels[test])))
        values += [trained - start + each * len(train), perf_counter() - trained + each * len(test)]
    return values


def _embed(backbone: str, images: Array, n_jobs: int | None) -> tuple[Array, float]:
    """Return the pooled features of grey images, and the seconds that they took."""
    # Imported by name, so that type checks are the same with and without the extra.
    torch, transformers = import_module("torch"), import_module("transformers")
    torch.set_num_threads(thread_count(n_jobs))
    model = transformers.AutoModel.from_pretrained(backbone).eval()
    mean, deviation = torch.tensor([_IMAGENET_MEAN, _IMAGENET_DEVIATION])[..., None, None]
    start, features = perf_counter(), []
    with torch.inference_mode():
        for batch in torch.as_tensor(images[:, None] / images.max()).float().split(16):
            large = torch.nn.functional.interpolate(batch, (224, 224), mode="bicubic")
            features.append(model((large - mean) / deviation).pooler_output.flatten(1).numpy())
    return np.concatenate(features), perf_counter() - start
