"""How far the self-tuning classifier's answers can be trusted, on the field suite and on belts."""

import io
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image
from sklearn.metrics import roc_auc_score

import subspacenet as sn

from .baselines import few_shot, field, placed_parts
from .few_shot import accuracy_and_calibration_error, in_grey
from .measure import table

SEEDS = range(4)


def refused(model: sn.SubspaceNetClassifier, images: np.ndarray) -> float:
    return float(np.mean(model.novelty_score(images) > model.novelty_threshold_))


def as_bytes(values: np.ndarray) -> np.ndarray:
    return values.round().clip(0, 255).astype(np.uint8)


def through_jpeg(images: np.ndarray) -> np.ndarray:
    def one(image: np.ndarray) -> np.ndarray:
        Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=85)
        return np.asarray(Image.open(file))

    return np.stack(list(map(one, images)))


def with_dead_pixel(images: np.ndarray) -> np.ndarray:
    deep = images.astype(np.uint16) * 257
    deep[:, 9, 9] = 0
    return deep


CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "2% cast": lambda x: as_bytes(x * [1.02, 1, 0.98]) if x.ndim == 4 else x,
    "JPEG 85": through_jpeg,
    "15% less light": lambda x: as_bytes(0.85 * x),
    "A dead pixel": with_dead_pixel,
}


def changes(model: sn.SubspaceNetClassifier, images: np.ndarray, labels: np.ndarray) -> list[float]:
    plain = model.score(images, labels)
    return [model.score(change(images), labels) - plain for change in CHANGES.values()]


def honesty() -> Iterator[list[object]]:
    for shots in 1, 2, 5, 20:
        rows = []
        for images, labels in map(field.load, field.SUITE):
            if np.unique(labels, return_counts=True)[1].min() <= shots:
                continue
            for train, test in (few_shot.split(labels, shots, seed) for seed in SEEDS):
                model = sn.SubspaceNetClassifier().fit(images[train], labels[train])
                accuracy, error = accuracy_and_calibration_error(model, images[test], labels[test])
                gap = model.held_out_.accuracy - accuracy
                rows.append([refused(model, images[test]), error, gap, abs(gap)])
        yield [shots, *(f"{value:.3f}" for value in np.mean(rows, axis=0))]


def strangers_and_changes() -> list[object]:
    aurocs, changed = [], []
    for images, labels in map(field.load, field.SUITE):
        classes = np.unique(labels)
        for train, test in (few_shot.split(labels, 5, seed) for seed in SEEDS):
            model = sn.SubspaceNetClassifier().fit(images[train], labels[train])
            changed.append(changes(model, images[test[::3]], labels[test[::3]]))
            if len(classes) >= 6:
                known = train[np.isin(labels[train], classes[::2])]
                novelty = model.fit(images[known], labels[known]).novelty_score(images[test])
                aurocs.append(roc_auc_score(np.isin(labels[test], classes[1::2]), novelty))
    return [
        f"{np.mean(aurocs):.3f}",
        *(f"{100 * value:+.1f}" for value in np.mean(changed, axis=0)),
    ]


def belts() -> Iterator[list[object]]:
    for belt in placed_parts.BELTS:
        jobs = [placed_parts.job(belt, seed) for seed in range(2)]
        for name, view in ("colour", np.asarray), ("grey", in_grey):
            rows = []
            for job in jobs:
                train, test, strangers, empty = (view(images) for images, _ in job.values())
                model = sn.SubspaceNetClassifier().fit(train, job["train"][1])
                novelty = model.novelty_score(np.concatenate([test, strangers]))
                auroc = roc_auc_score(np.arange(len(novelty)) >= len(test), novelty)
                shares = [1 - refused(model, images) for images in (test, strangers, empty)]
                rows.append([auroc, *shares, min(changes(model, test, job["test"][1]))])
            yield [f"{belt}, {name}", *(f"{value:.3f}" for value in np.mean(rows, axis=0))]


def main() -> None:
    warnings.filterwarnings("ignore", "The classes may not")
    header = ["Shots", "Known images refused", "ECE", "Expected less true accuracy", "Its size"]
    table("The field suite", header, honesty())
    table("Strangers, and points gained", ["AUROC", *CHANGES], [strangers_and_changes()])
    header = ["Belt", "AUROC", "Known kept", "Strangers kept", "Empty kept", "Worst change"]
    table("Placed parts", header, belts())
