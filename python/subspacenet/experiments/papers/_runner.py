"""Runs independent trials through joblib, and keeps each result so that a run can resume."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import joblib  # type: ignore[import-untyped, unused-ignore]
import numpy as np

from ... import _engine
from ..._input.arrays import Array
from ..._input.execution import progress_bar
from ..._io.files import replacing

Cell: TypeAlias = tuple[str, Any]
"""A place in a table: a method and a setting."""
Values: TypeAlias = dict[Cell, list[float]]
"""Each cell's value in every repeat. NaN marks a network that the engine refused."""
Measure: TypeAlias = Callable[[Array, Array, int | None], list[float]]
"""A picklable function of images, labels and n_jobs, with every setting and its seed bound."""


@dataclass(frozen=True)
class Trial:
    """A measure, and the cell that each of its values belongs to."""

    measure: Measure
    cells: Sequence[Cell]


def run(
    trials: Sequence[Trial],
    images: Array,
    labels: Array,
    store: Path,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Values:
    """Run the trials that `store` lacks, on the active joblib backend, and gather all of them."""
    store.mkdir(parents=True, exist_ok=True)
    # A file is named by the code, the pixels, the classes and every setting, so a stale one is
    # never found.
    context = joblib.hash((_code_fingerprint(), images, np.unique(labels, return_inverse=True)[1]))
    paths = [store / f"{joblib.hash((context, trial.measure))}.json" for trial in trials]
    missing = {p: trial.measure for p, trial in zip(paths, trials, strict=True) if not p.exists()}

    streams = joblib.parallel.get_active_backend()[0].supports_return_generator
    parallel = joblib.Parallel(return_as="generator_unordered" if streams else "list")
    with progress_bar("Running trials", verbose) as report:
        tasks = (joblib.delayed(_attempt)(*job, images, labels, n_jobs) for job in missing.items())
        # Results are written here, as a cluster's workers need not see this disk.
        for done, (path, result) in enumerate(parallel(tasks), len(paths) - len(missing) + 1):
            with replacing(path) as temporary:
                temporary.write_text(json.dumps(result), encoding="utf-8")
            report(done / len(paths))

    values: Values = defaultdict(list)
    for trial, path in zip(trials, paths, strict=True):
        for cell, value in zip(trial.cells, json.loads(path.read_bytes()), strict=True):
            values[cell].append(value)
    return dict(values)


@cache
def _code_fingerprint() -> str:
    """It changes with any change to the package or its engine, released or not."""
    files = [*sorted(Path(__file__).parents[2].rglob("*.py")), Path(_engine.__file__)]
    return str(joblib.hash([file.read_bytes() for file in files]))


def _attempt(
    path: Path, measure: Measure, images: Array, labels: Array, n_jobs: int | None
) -> tuple[Path, list[float]]:
    return path, measure(images, labels, n_jobs)
