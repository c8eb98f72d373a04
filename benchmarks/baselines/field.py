"""The field suite: twelve real few-shot jobs from industry, medicine, farming and retail.

Run it as a module to print the rivals' scores. The golden folder keeps the features that
few_shot.rival_features gives for DINOv2-small, so any protocol can be tried on it at no cost.
"""

import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from .few_shot import DATA, split

SUITE = (
    "steel", "pcb", "solar", "blood", "malaria", "xray",
    "potato", "seedlings", "hands", "cartons", "omniglot", "fashion",
)  # fmt: skip


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return uint8 images, (n, h, w) or (n, h, w, 3), and labels."""
    with zipfile.ZipFile(DATA / f"field/{name}.zip") as archive:
        paths = archive.namelist()
        images = np.stack([np.asarray(Image.open(archive.open(path))) for path in paths])
    return images, np.array([path.split("/")[0] for path in paths])


def accuracy(
    make: Callable[[], Any], x: np.ndarray, y: np.ndarray, shots: int, seeds: int = 10
) -> float:
    splits = [split(y, shots, seed) for seed in range(seeds)]
    return float(
        np.mean([np.mean(make().fit(x[a], y[a]).predict(x[b]) == y[b]) for a, b in splits])
    )


def dinov2(name: str) -> np.ndarray:
    return np.load(DATA.parent / "golden/field_dinov2_small.npz")[name].astype(float)


if __name__ == "__main__":
    from .few_shot import score

    for dataset in SUITE:
        labels = load(dataset)[1]
        print(dataset, *(f"{score(dinov2(dataset), labels, k):.3f}" for k in (1, 2, 5, 10)))
