"""Memory and time on inputs that are large beside this machine."""

import time
from collections.abc import Iterator
from multiprocessing import get_context

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.svm import LinearSVC

import subspacenet as sn

from .baselines import few_shot
from .measure import duration, extra_megabytes, in_new_process, table

PATIENCE = 4
"""The baseline is stopped once it has taken this many times as long as we did."""


def digits(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to ten shifted copies of MNIST."""
    images, labels = few_shot.load("mnist")
    shifts = [(0, 0), *((y, x) for y in (-1, 1, 0) for x in (-1, 0, 1) if y or x), (2, 0)]
    copies = np.concatenate([np.roll(images, shift, axis=(1, 2)) for shift in shifts])
    return copies[:count], np.tile(labels, 10)[:count]


def drain(net: sn.SubspaceNet, images: np.ndarray) -> None:
    for _ in net.transform_batches(images):
        pass


def measure(job: str, count: int) -> tuple[float, float]:
    net = sn.PCANet(7, (8, 8), 7)
    images, labels = digits(count)
    if job == "colour":
        objects = few_shot.load("coil_100")[0]
        crops = [objects[:, y : y + 64 : 2, x : x + 64 : 2] for y in range(6) for x in range(6)]
        images, net = np.concatenate(crops)[:count], sn.PCANet(5, (40, 8), pyramid=(1, 2, 4))
    elif job == "transform":
        net.fit(images[:1000])
    work = {
        "fit": lambda: net.fit(images),
        "transform": lambda: drain(net, images),
        "colour": lambda: drain(net.fit(images), images),
        "svm": lambda: sn.SubspaceNetClassifier(net).fit(images, labels),
        "tuned": lambda: sn.SubspaceNetClassifier().fit(images, labels),
    }[job]
    start = time.perf_counter()
    memory, _ = extra_megabytes(work)
    return time.perf_counter() - start, memory


def baseline_svm(count: int, started: object) -> None:
    from .networks import baseline_jobs

    images, labels = digits(count)
    started.set()
    transform = baseline_jobs(images, sn.PCANet(7, (8, 8), 7))[1]
    parts = [csr_matrix(transform(batch)) for batch in np.split(images, count // 1000)]
    features = vstack(parts, format="csr")
    del parts
    LinearSVC().fit(features, labels)


def rows() -> Iterator[list[object]]:
    for title, job, count in [
        ("fit, 7, 8+8, 7", "fit", 10_000),
        ("the same", "fit", 100_000),
        ("`transform_batches`", "transform", 10_000),
        ("the same", "transform", 100_000),
        ("32x32 colour, 5, 40+8, pyramid: fit and `transform_batches`", "colour", 50_000),
        ("Self-tuning classifier", "tuned", 10_000),
        ("Classifier, 7, 8+8, 7", "svm", 60_000),
    ]:
        spent, memory = in_new_process(measure, job, count)
        yield [title, f"{count:,}", duration(spent), f"{memory:,.0f} MB"]
    context = get_context("spawn")
    started = context.Event()
    process = context.Process(target=baseline_svm, args=(count, started))
    process.start()
    started.wait()
    start = time.perf_counter()
    process.join(PATIENCE * spent)
    waited = time.perf_counter() - start
    outcome = (
        "stopped, unfinished, after "
        if process.is_alive()
        else "failed after " * bool(process.exitcode)
    )
    process.kill()
    yield ["Its baseline, with LinearSVC", f"{count:,}", outcome + duration(waited), ""]


def main() -> None:
    table("Large inputs", ["Job", "Images", "time", "Memory beyond the input"], rows())
