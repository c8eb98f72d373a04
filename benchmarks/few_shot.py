"""The self-tuning classifier against frozen DINOv2-small, HOG and the paper's networks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import subspacenet as sn

from .baselines import few_shot, field, placed_parts
from .measure import duration, seconds, table
from .networks import NETWORKS

SHOTS, FIELD_SHOTS = (2, 5), (1, 2, 5, 10)


def accuracy_and_calibration_error(
    model: sn.SubspaceNetClassifier, images: np.ndarray, labels: np.ndarray
) -> tuple[float, float]:
    probabilities = model.predict_proba(images)
    right = model.classes_[probabilities.argmax(axis=1)] == labels
    confidence = probabilities.max(axis=1)
    bins = np.minimum((confidence * 10).astype(int), 9)
    return right.mean(), np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def splits(labels: np.ndarray, shots: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return [few_shot.split(labels, shots, seed) for seed in few_shot.SEEDS]


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    return (field if name in field.SUITE else few_shot).load(name)


def measured(name: str, shots: int) -> tuple[float, float]:
    """The mean accuracy and calibration error over the protocol's splits."""
    images, labels = load(name)
    results = []
    for train, test in splits(labels, shots):
        model = sn.SubspaceNetClassifier().fit(images[train], labels[train])
        results.append(accuracy_and_calibration_error(model, images[test], labels[test]))
    return tuple(np.mean(results, axis=0))


def accuracy(suite: tuple[str, ...], shots: tuple[int, ...]) -> Iterator[list[object]]:
    def row(name: str, results: np.ndarray) -> list[object]:
        return [name, *(" / ".join(f"{value:.3f}" for value in column) for column in results.T)]

    found = []
    for name in suite:
        found.append(np.array([measured(name, count) for count in shots]))
        yield row(name, found[-1])
    yield row("mean", np.mean(found, axis=0))


def rival_on_field() -> Iterator[list[object]]:
    for name in field.SUITE:
        scores = (few_shot.score(field.dinov2(name), load(name)[1], k) for k in FIELD_SHOTS)
        yield [name, " / ".join(f"{score:.3f}" for score in scores)]


def omniglot_runs() -> float:
    runs = np.load(few_shot.DATA / "omniglot_runs.npz")
    each = zip(runs["train"], runs["test"], runs["answers"], strict=True)
    fit = partial(sn.SubspaceNetClassifier().fit, y=np.arange(20))
    return float(np.mean([fit(train).score(test, answers) for train, test, answers in each]))


def in_grey(images: np.ndarray) -> np.ndarray:
    return (images @ [0.299, 0.587, 0.114]).round().astype(np.uint8)


def belts() -> Iterator[list[object]]:
    for belt in placed_parts.BELTS:
        jobs = [placed_parts.job(belt, seed) for seed in range(3)]
        row: list[object] = [belt]
        for view in np.asarray, in_grey:
            scores = [
                sn.SubspaceNetClassifier().fit(view(x), y).score(view(probes), truth)
                for (x, y), (probes, truth) in ((job["train"], job["test"]) for job in jobs)
            ]
            row.append(f"{np.mean(scores):.3f}")
        yield row


def speed() -> Iterator[list[object]]:
    import torch
    from transformers import AutoModel

    dino = AutoModel.from_pretrained("facebook/dinov2-small").eval()

    @torch.no_grad()
    def embed(images: np.ndarray) -> None:
        batch = torch.as_tensor(images).reshape(*images.shape[:3], -1).permute(0, 3, 1, 2) / 255
        dino(
            torch.nn.functional.interpolate(batch.expand(-1, 3, -1, -1), (224, 224), mode="bicubic")
        )

    for name in (*field.SUITE, *few_shot.SUITE):
        images, labels = load(name)
        rival = seconds(partial(embed, images[:8])) / 8
        row: list[object] = [name, duration(rival)]
        for shots in SHOTS:
            train, test = few_shot.split(labels, shots, 0)
            model = sn.SubspaceNetClassifier()
            fit = seconds(partial(model.fit, images[train], labels[train]), 0.3) / len(train)
            probes = images[test[:256]]
            predict = seconds(partial(model.predict, probes), 0.3) / len(probes)
            row += [f"{duration(time)} ({rival / time:.0f}x)" for time in (fit, predict)]
        yield row


def paper_networks() -> Iterator[list[object]]:
    for name in few_shot.SUITE:
        images, labels = few_shot.load(name)
        row: list[object] = [name]
        for shots in SHOTS:
            scores = {
                network.__name__: np.mean(
                    [
                        sn.SubspaceNetClassifier(network())
                        .fit(images[train], labels[train])
                        .score(images[test], labels[test])
                        for train, test in splits(labels, shots)[:2]
                    ]
                )
                for network in NETWORKS
            }
            best = max(scores, key=scores.__getitem__)
            row.append(f"{scores[best]:.3f} ({best})")
        yield row


def main() -> None:
    header = ["Set", "Accuracy", "ECE"]
    table("The field suite at 1 / 2 / 5 / 10 shots", header, accuracy(field.SUITE, FIELD_SHOTS))
    table("DINOv2-small on it", header[:2], rival_on_field())
    table("The first suite at 2 / 5 shots", header, accuracy(few_shot.SUITE, SHOTS))
    table("Omniglot's one-shot runs", ["Accuracy"], [[f"{omniglot_runs():.3f}"]])
    table("Placed parts, over three seeds", ["Belt", "Colour", "Grey"], belts())
    table("The best of the paper's networks", ["Set", "2 shots", "5 shots"], paper_networks())
    table(
        "Time for each image",
        ["Set", "DINOv2-small", "fit, 2 shots", "predict", "fit, 5 shots", "predict"],
        speed(),
    )
