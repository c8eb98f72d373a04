"""One image through C++ and Python, and both sides limited to AVX2."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.svm import LinearSVC

import subspacenet as sn

from .baselines import few_shot
from .measure import duration, in_new_process, seconds, table, versus
from .networks import baseline_jobs, workloads

LATENCY = Path(os.environ.get("SUBSPACENET_BUILD", "build")) / "cpp/examples/latency"


def one_image(folder: Path) -> Iterator[list[object]]:
    images, labels = few_shot.load("orl")
    transform = baseline_jobs(images[::2], sn.PCANet())[1]
    svm = LinearSVC().fit(transform(images[::2]), labels[::2])
    baseline = seconds(lambda: svm.predict(transform(images[1:2])))
    files = sorted(few_shot.DATA.glob("orl/*/2.pgm"))
    for network in (sn.SR2D2PCANet(), sn.PCANet(), None):
        model = sn.SubspaceNetClassifier(network).fit(images[::2], labels[::2])
        model.save(folder / "m.ssn")
        name = type(network).__name__ if network else "Self-tuned"
        python = seconds(partial(model.predict, images[1:2]))
        native = float(subprocess.check_output([LATENCY, folder / "m.ssn", *files]))
        yield [name, duration(python), *versus(native, baseline)]


def on_avx2() -> list[list[object]]:
    rows: list[list[object]] = []
    for name, images, net in workloads():
        jobs = net.fit(images).transform, baseline_jobs(images, net)[1]
        rows.append([name, *versus(*(seconds(partial(job, images)) for job in jobs))])
    return rows


def main() -> None:
    with TemporaryDirectory() as folder:
        header = ["Classifier", "Python", "C++", "baseline", "ratio"]
        table("One 112x92 image, 40 classes", header, one_image(Path(folder)))
    limits = {
        "SUBSPACENET_ISA": "avx2",
        "ATEN_CPU_CAPABILITY": "avx2",
        "ONEDNN_MAX_CPU_ISA": "AVX2",
    }
    os.environ.update(limits, MKL_ENABLE_INSTRUCTIONS="AVX2")
    table("transform on AVX2", ["Images", "time", "baseline", "ratio"], in_new_process(on_avx2))
