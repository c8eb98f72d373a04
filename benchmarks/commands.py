"""Every command, start-up included, against a script on the baselines."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .baselines import few_shot
from .measure import duration, seconds, table, versus


def jobs() -> Iterator[tuple[str, str | None]]:
    """Our arguments, and the baseline script's."""
    yield "--help", None
    yield "demo", "demo"
    for data in "DATA/orl", "OUT/mnist.npz":
        yield f"train {data} -o OUT/model.ssn --network PCANet", f"train {data} OUT/model.pkl"
        for images in ["DATA/orl/s1/1.pgm"] * ("orl" in data) + [data]:
            yield f"predict OUT/model.ssn {images}", f"predict OUT/model.pkl {images}"
        yield f"evaluate {data} --shots 2 --network PCANet", f"evaluate {data}"
        yield f"features {data} -o OUT/x.npz --network PCANet", f"features {data} OUT/x.npy"
        yield f"decompose {data} -o OUT/pca --eta1 0.001 --eta2 1", f"decompose {data} OUT/scores"
    yield "show OUT/model.ssn -o OUT/filters.png", "show OUT/model.pkl OUT/filters.png"
    # These search for their settings, which no baseline does.
    yield "train DATA/orl -o OUT/model.ssn", None
    yield "train DATA/coil-100 -o OUT/model.ssn", None
    yield "predict OUT/model.ssn DATA/coil-100", None
    yield "decompose DATA/orl_56x46.mat -o OUT/pca", None
    yield "reproduce accuracy DATA/orl -o OUT/table-3", None


def rows(folder: Path) -> Iterator[list[object]]:
    images, labels = few_shot.load("mnist")
    np.savez(folder / "mnist.npz", images=images, labels=labels)
    places = {"DATA": few_shot.DATA, "OUT": folder}

    def time(module: str, line: str) -> float:
        words = [word.partition("/") for word in line.split()]
        arguments = [f"{places.get(head, head)}{slash}{rest}" for head, slash, rest in words]
        command = [sys.executable, "-m", module, *arguments]
        return seconds(partial(subprocess.run, command, check=True, capture_output=True), 3)

    for line, script in jobs():
        ours = time("subspacenet", line)
        times = [duration(ours), "", ""]
        if script:
            times = versus(ours, time("benchmarks.baselines.commands", script))
        yield [f"`{line.replace('DATA/', '').replace('OUT/', '')}`", *times]


def main() -> None:
    with TemporaryDirectory() as folder:
        header = ["subspacenet ...", "time", "baseline", "ratio"]
        table("Start-up included", header, rows(Path(folder)))
