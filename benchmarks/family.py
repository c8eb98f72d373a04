"""Every network's speed and accuracy, and inputs that are not photographs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from scipy.ndimage import gaussian_filter, gaussian_gradient_magnitude

import subspacenet as sn

from .baselines import few_shot, numpy_learners, torch_pcanet
from .measure import duration, seconds, table, versus
from .networks import NETWORKS

FAMILY = [*NETWORKS, sn.LDANet, sn.ICANet, sn.DCTNet, sn.RandNet, sn.CCANet]
LEARNERS = [
    (sn.PCANet(), numpy_learners.pca),
    (sn.SpPCANet(), numpy_learners.pca),
    (sn.TwoD2PCANet(), numpy_learners.two_d),
    (sn.L1TwoD2PCANet(), numpy_learners.l1_two_d),
    (sn.SR2D2PCANet(), numpy_learners.two_d),
    (sn.SC2D2PCANet(), numpy_learners.two_d),
    (sn.SRC2D2PCANet(), numpy_learners.two_d),
    (sn.LDANet(), numpy_learners.lda),
    (sn.LDANet(n_nonzero=12), numpy_learners.lda),
    (sn.ICANet(), numpy_learners.ica),
    (sn.ICANet(n_nonzero=12), numpy_learners.ica),
    (sn.CCANet(), numpy_learners.cca),
    (sn.CCANet(n_nonzero=12), numpy_learners.cca),
    (sn.SubspaceNet(learner="rsspca"), numpy_learners.rsspca),
    (sn.DCTNet(), None),
    (sn.RandNet(), None),
]


def two_views(images: np.ndarray) -> np.ndarray:
    """The images, and their edges."""
    pixels = images.astype(np.float32)
    return np.stack([pixels, gaussian_gradient_magnitude(pixels, 0.7, axes=(1, 2))], axis=-1)


def torch_views(images: np.ndarray, net: sn.SubspaceNet) -> None:
    views = np.moveaxis(images.reshape(*images.shape[:3], -1), 3, 0)
    stages = [torch.as_tensor(bank).float().view(len(views), -1, 1, 5, 5) for bank in net.filters_]
    for view, *banks in zip(views, *stages, strict=True):
        torch_pcanet.transform(view, banks, (5, 5), (3, 3))


def speed(grey: np.ndarray, labels: np.ndarray) -> Iterator[list[object]]:
    time = partial(seconds, budget=0.5)
    for net, learn in LEARNERS:
        images = two_views(grey) if isinstance(net, sn.CCANet) else grey
        ours = time(partial(net.fit, images, labels))
        fit = [duration(ours), "", ""]
        if learn:
            fit = versus(ours, time(partial(numpy_learners.fit, learn, images, labels, 5, (4, 4))))
        jobs = partial(net.transform, images), partial(torch_views, images, net)
        yield [f"`{net}`", *fit, *versus(*map(time, jobs))]


def score(net: sn.SubspaceNet, images: np.ndarray, labels: np.ndarray, split: tuple) -> float:
    train, test = split
    return (
        sn.SubspaceNetClassifier(net)
        .fit(images[train], labels[train])
        .score(images[test], labels[test])
    )


def accuracy() -> Iterator[list[object]]:
    sets = {name: few_shot.load(name) for name in (*few_shot.SUITE, "mnist")}
    even_odd = slice(0, None, 2), slice(1, None, 2)
    digits, digit_labels = sets.pop("mnist")
    for network in FAMILY:
        row: list[object] = [network.__name__]
        for images, labels in sets.values():
            if network is sn.CCANet:
                images = two_views(images.mean(axis=3) if images.ndim == 4 else images)
            row.append(f"{score(network(), images, labels, few_shot.split(labels, 5, 0)):.3f}")
        counts = (7, 7) if "D2P" in network.__name__ else (8, 8)
        images = two_views(digits) if network is sn.CCANet else digits
        yield [*row, f"{score(network(7, counts, 7), images, digit_labels, even_odd):.4f}"]
    blurred = gaussian_filter(digits.astype(np.float32), 1, axes=(1, 2))
    for name, network, images in [
        ("PCANet on the edges", sn.PCANet, two_views(digits)[..., 1]),
        ("PCANet on blurred images", sn.PCANet, blurred),
        ("CCANet on images and blurred images", sn.CCANet, np.stack([digits, blurred], axis=-1)),
    ]:
        found = score(network(7, (8, 8), 7), images, digit_labels, even_odd)
        yield [name, *[""] * len(sets), f"{found:.4f}"]


def torch_signals(signals: np.ndarray, banks: list[torch.Tensor], block: int) -> None:
    bins, weights = 2 ** len(banks[1]), 2.0 ** torch.arange(len(banks[1]))
    blocks = (signals.shape[1] - block) // (block // 2) + 1
    out = torch.zeros(len(signals), len(banks[0]) * blocks, bins)
    for batch, rows in zip(torch.as_tensor(signals).split(16), out.split(16), strict=True):
        maps = F.conv1d(batch.transpose(1, 2), banks[0], padding="same").flatten(0, 1)[:, None]
        codes = (weights @ F.conv1d(maps, banks[1], padding="same").gt_(0)).long()
        cells = codes.unfold(1, block, block // 2).reshape(-1, block)
        rows.view(-1, bins).scatter_add_(1, cells, torch.ones(1).expand(cells.shape))


def other_inputs() -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    samples = rng.gamma(4, size=(1_000_000, 10, 5)).astype(np.float32)
    net = sn.PCANet(3, (4, 6), (10, 5)).fit(samples[:10_000])
    banks = [torch.as_tensor(bank[:, None]).float() for bank in net.filters_]
    baseline = partial(torch_pcanet.transform, samples, banks, (10, 5), (5, 3))
    times = seconds(partial(net.transform, samples)), seconds(baseline)
    yield ["1,000,000 samples of 10x5", "3, 4+6, whole", *versus(*times)]

    signals = rng.normal(size=(10_000, 3000, 3)).astype(np.float32).cumsum(axis=1)
    net = sn.PCANet(9, (6, 6), 300, channel_axis=-1).fit(signals[:100])
    first, second = (torch.as_tensor(bank).float() for bank in net.filters_)
    banks = [first[:, 0].transpose(1, 2).contiguous(), second]
    times = (
        seconds(partial(net.transform, signals)),
        seconds(partial(torch_signals, signals, banks, 300)),
    )
    yield ["10,000 signals of 3,000 x 3 leads", "9, 6+6, 300", *versus(*times)]


def main() -> None:
    header = ["Network", "fit", "NumPy", "ratio", "transform", "PyTorch", "ratio"]
    digits, labels = few_shot.load("mnist_1k")
    table("Large: ORL, 400x112x92", header, speed(*few_shot.load("orl")))
    table("Small: MNIST, 50x28x28", header, speed(digits[:50], labels[:50]))
    table(
        "transform", ["Input", "Patch, filters, block", "time", "PyTorch", "ratio"], other_inputs()
    )
    table("Accuracy", ["Network", *few_shot.SUITE, "MNIST 5,000 + 5,000"], accuracy())
