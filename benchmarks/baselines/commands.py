"""Speed baseline: each command as a script on the other baselines. It imports only what it uses.

python -m benchmarks.baselines.commands COMMAND PATH ...
"""

import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np


def _read(path: Path) -> tuple[np.ndarray, np.ndarray]:
    if path.suffix == ".npz":
        with np.load(path) as file:
            return file["images"], file["labels"]
    from PIL import Image

    files = sorted(path.glob("*/*.pgm")) or [path]
    images = np.stack([np.asarray(Image.open(file)) for file in files])
    return images, np.array([file.parent.name for file in files])


def _features(images: np.ndarray, banks: Any = None) -> tuple[np.ndarray, Any]:
    from . import torch_pcanet

    banks = banks or torch_pcanet.fit(images, 5, (4, 4))
    return torch_pcanet.transform(images, banks, (5, 5), (3, 3)), banks


def _fit(images: np.ndarray, labels: np.ndarray) -> tuple[Any, Any]:
    from sklearn.svm import LinearSVC

    found, banks = _features(images)
    return banks, LinearSVC().fit(found, labels)


def _score(images: np.ndarray, labels: np.ndarray, shots: int, seed: int) -> float:
    from .few_shot import split

    known, unknown = split(labels, shots, seed)
    banks, svm = _fit(images[known], labels[known])
    return svm.score(_features(images[unknown], banks)[0], labels[unknown])


def _draw(tiles: Any, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure()
    for axes, tile in zip(figure.subplots(len(tiles) // 4, 4).flat, tiles, strict=True):
        axes.imshow(tile)
        axes.axis("off")
    figure.savefig(path)


def demo() -> None:
    from sklearn.datasets import load_digits

    digits = load_digits()
    print(_score(digits.images, digits.target, 20, 0))


def train(data: Path, model: Path) -> None:
    model.write_bytes(pickle.dumps(_fit(*_read(data))))


def predict(model: Path, data: Path) -> None:
    banks, svm = pickle.loads(model.read_bytes())
    print(*svm.predict(_features(_read(data)[0], banks)[0]), sep="\n")


def evaluate(data: Path) -> None:
    images, labels = _read(data)
    print(np.mean([_score(images, labels, 2, seed) for seed in range(5)]))


def features(data: Path, output: Path) -> None:
    np.save(output, _features(_read(data)[0])[0])


def decompose(data: Path, output: Path) -> None:
    from . import scipy_rsspca

    images = _read(data)[0]
    components = scipy_rsspca.fit(images, 16, 1e-3, 1)
    scores = (images - images.mean(axis=0)).reshape(len(images), -1) @ components.T
    np.savetxt(output.with_suffix(".csv"), scores, delimiter=",")
    for name, tiles in ("components", components), ("reconstructions", scores[:16] @ components):
        _draw(tiles.reshape(-1, *images.shape[1:]), output.with_name(f"{name}.png"))


def show(model: Path, output: Path) -> None:
    _draw(np.concatenate(pickle.loads(model.read_bytes())[0])[:, 0], output)


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
