"""The networks against a PCANet in PyTorch, with LinearSVC."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.svm import LinearSVC

import subspacenet as sn
from subspacenet import _engine

from .baselines import few_shot, torch_pcanet
from .measure import duration, extra_megabytes, in_new_process, seconds, table, versus

Row = list[object]
NETWORKS = [
    sn.PCANet,
    sn.SpPCANet,
    sn.TwoD2PCANet,
    sn.L1TwoD2PCANet,
    sn.SR2D2PCANet,
    sn.SC2D2PCANet,
    sn.SRC2D2PCANet,
]


def workloads() -> Iterator[tuple[str, np.ndarray, sn.PCANet]]:
    textures = few_shot.load("kth_tips")[0]
    yield "ORL", few_shot.load("orl")[0], sn.PCANet(5, (4, 4), 5)
    yield "MNIST", few_shot.load("mnist")[0], sn.PCANet(7, (8, 8), 7)
    yield "Yale B", few_shot.load("yale_b")[0], sn.PCANet(3, (5, 6), 8)
    yield "Textures", textures[::8], sn.PCANet(9, (6, 7), 25)
    yield "Crops", textures[:, :17, :23], sn.PCANet(5, (3, 10), 6)
    yield "Mosaics", textures[:48].reshape(2, 600, 1600), sn.PCANet(11, (4, 5), 16)


def baseline_jobs(images: np.ndarray, net: sn.PCANet) -> tuple[partial, partial]:
    fit = partial(torch_pcanet.fit, images, net.patch_size, net.n_filters)
    block, stride = (net.block_size,) * 2, ((net.block_size + 1) // 2,) * 2
    return fit, partial(torch_pcanet.transform, banks=fit(), block=block, stride=stride)


def fit_and_transform() -> Iterator[Row]:
    for name, images, net in workloads():
        fit, transform = baseline_jobs(images, net)
        first, second = net.n_filters
        yield [
            f"{name} {'x'.join(map(str, images.shape))}",
            f"{net.patch_size}, {first}+{second}, {net.block_size}",
            *versus(seconds(partial(net.fit, images)), seconds(fit)),
            *versus(seconds(partial(net.transform, images)), seconds(partial(transform, images))),
        ]


def efficiency() -> Iterator[Row]:
    peak = max(_engine.multiply_add_peak(_engine.Run()) for _ in range(5))
    for name, images, net in workloads():
        first, second = net.fit(images).n_filters
        work = images.size * net.patch_size**2 * first * (1 + second)
        shares = [
            work / seconds(partial(job, images), 1) / peak for job in (net.codes, net.transform)
        ]
        latency = seconds(partial(net.transform, images[:1]), 0.3)
        gains = [
            seconds(partial(getattr(net.set_params(n_jobs=1), job), images), 1)
            / seconds(partial(getattr(net.set_params(n_jobs=2), job), images), 1)
            for job in ("fit", "transform")
        ]
        yield [
            name,
            *(f"{share:.0%}" for share in shares),
            duration(latency),
            *(f"{g:.2f}x" for g in gains),
        ]
    yield [f"Peak: {peak / 1e9:.0f} G multiply-adds a second", "", "", "", "", ""]


def end_to_end(name: str, net: sn.PCANet) -> Row:
    images, labels = few_shot.load(name)
    train, known, test, truth = images[::2], labels[::2], images[1::2], labels[1::2]
    scores, svm_seconds = {}, []

    def ours() -> None:
        scores["ours"] = sn.SubspaceNetClassifier(net).fit(train, known).score(test, truth)

    def baseline() -> None:
        transform = baseline_jobs(train, net)[1]
        features, start = transform(train), time.perf_counter()
        svm = LinearSVC().fit(features, known)
        svm_seconds.append(time.perf_counter() - start)
        scores["baseline"] = svm.score(transform(test), truth)

    times = versus(seconds(ours), seconds(baseline))
    accuracies = (f"{score:.4f}" for score in scores.values())
    return [f"{name} {len(train)} + {len(test)}", *times, duration(min(svm_seconds)), *accuracies]


def memory(network: type[sn.SubspaceNet], copies: int) -> Row:
    images = np.tile(few_shot.load("mnist_1k")[0], (copies, 1, 1))
    fitting, net = extra_megabytes(partial(network().fit, images))
    peak, features = extra_megabytes(partial(net.transform, images))
    output = (features.data.nbytes + features.indices.nbytes + features.indptr.nbytes) / 1e6
    return [network.__name__, len(images), f"{fitting:.1f} MB", f"{peak / output:.2f}x"]


def main() -> None:
    ratio = ["baseline", "ratio"]
    table(
        "Fit and transform",
        ["Images", "Patch, filters, block", "fit", *ratio, "transform", *ratio],
        fit_and_transform(),
    )
    table(
        "Fit and predict",
        ["Images", "time", *ratio, "its LinearSVC", "accuracy", "baseline's"],
        map(end_to_end, ("orl", "mnist"), (sn.PCANet(5, (4, 4), 5), sn.PCANet(7, (8, 8), 7))),
    )
    table(
        "Efficiency",
        [
            "Images",
            "Share of peak in `codes`",
            "in `transform`",
            "One image",
            "fit, 1 to 2 threads",
            "transform, 1 to 2",
        ],
        efficiency(),
    )
    table(
        "Memory",
        ["Network", "28x28 images", "fit, beyond the input", "transform's peak over its output"],
        (in_new_process(memory, net, n) for net in (sn.PCANet, sn.L1TwoD2PCANet) for n in (2, 16)),
    )
