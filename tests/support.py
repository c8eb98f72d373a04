"""Test data and comparisons."""

import os
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits

import subspacenet as sn

ROOT = Path(__file__).resolve().parents[1]
PAPER_NETWORKS = [
    sn.PCANet,
    sn.TwoD2PCANet,
    sn.SR2D2PCANet,
    sn.SC2D2PCANet,
    sn.SRC2D2PCANet,
    sn.L1TwoD2PCANet,
    sn.SpPCANet,
]
NETWORKS = [*PAPER_NETWORKS, sn.LDANet, sn.ICANet, sn.DCTNet, sn.RandNet]


def shared(name):
    """A path in the research data beside the checkout. Skips the test if it is not there.

    SUBSPACENET_REQUIRE_SHARED makes that a failure, so that a wrong path cannot turn a test off.
    """
    path = ROOT.parent / "shared" / name
    if not path.exists():
        stop = pytest.fail if os.environ.get("SUBSPACENET_REQUIRE_SHARED") else pytest.skip
        stop(f"needs {name} in ../shared")
    return path


@cache
def orl():
    folder = shared("data/orl")
    paths = [folder / f"s{s}/{i}.pgm" for s in range(1, 41) for i in range(1, 11)]
    return np.stack([np.asarray(Image.open(path)) for path in paths]), np.repeat(np.arange(40), 10)


@cache
def field(name):
    """One of the field suite's sets, with its classes numbered."""
    with ZipFile(shared(f"data/field/{name}.zip")) as archive:
        paths = archive.namelist()
        images = np.stack([np.asarray(Image.open(archive.open(path))) for path in paths])
    return images, np.unique([path.split("/")[0] for path in paths], return_inverse=True)[1]


def split(labels, shots, seed):
    rng = np.random.default_rng(seed)
    chosen = [rng.permutation(np.flatnonzero(labels == c))[:shots] for c in np.unique(labels)]
    train = np.concatenate(chosen)
    return train, np.setdiff1d(np.arange(len(labels)), train)


def textures(*shape, seed=0):
    """Smooth random images, stretched so that no two eigenvalues tie."""
    noise = np.random.default_rng(seed).normal(size=shape)
    return 100 + 150 * gaussian_filter(noise, (0, 0.8, 1.3, 0.7)[: len(shape)])


def cosines(a, b):
    a, b = (np.reshape(x, (len(x), -1)).astype(float) for x in (a, b))
    return np.abs((a * b).sum(axis=1)) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def moved(features, expected):
    """The share of the counts that are in another bin."""
    return np.abs(features - expected.astype(float)).sum() / 2 / expected.sum()


def write_faces(folder):
    """A stand-in for a user's photos: folders s0 to s9, each with 12 enlarged digits."""
    digits = load_digits()
    for label in range(10):
        (folder / f"s{label}").mkdir(parents=True)
        for number, image in enumerate(digits.images[digits.target == label][:12]):
            picture = Image.fromarray((image * 15).astype(np.uint8)).resize((28, 32))
            picture.save(folder / f"s{label}/{number}.png")
    return folder
