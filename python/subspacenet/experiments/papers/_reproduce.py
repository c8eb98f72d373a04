"""From a study's name and a data set to its report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..._input.parameters import choice, integer, real
from ..._io.files import FilePath
from . import _cnn, _decompositions, _networks
from ._data import Layout, prepare
from ._published import NETWORK_SETS, RSSPCA_SETS
from ._report import Report
from ._runner import run
from ._study import Setup, Study

STUDIES: dict[str, tuple[Callable[[Setup], Study], Mapping[str, Layout]]] = {
    "stages": (_networks.stages, NETWORK_SETS),
    "sparsity": (_networks.sparsity, NETWORK_SETS),
    "accuracy": (_networks.accuracy, NETWORK_SETS),
    "occlusion": (_networks.occlusion, NETWORK_SETS),
    "natural-noise": (_networks.natural_noise, {"ar": NETWORK_SETS["ar"]}),
    "fixed-occlusion": (_networks.fixed_occlusion, NETWORK_SETS),
    "cnn": (_cnn.cnn, NETWORK_SETS),
    "reconstruction": (_decompositions.reconstruction, RSSPCA_SETS),
    "recognition": (_decompositions.recognition, RSSPCA_SETS),
}
"""Each study, and the data sets whose layout its paper gives. The first is the default."""


def reproduce(
    study: str,
    data: FilePath,
    output: FilePath,
    *,
    dataset: str | None = None,
    shots: Sequence[int] | None = None,
    repeats: int | None = None,
    step: float | None = None,
    size: tuple[int, int] | None = None,
    pattern: str | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Report:
    """Run a study, write its tables and plots into the folder `output`, and return its report.

    Finished trials are kept in `output`, and never run twice. They run one at a time, unless
    `joblib.parallel_config` names a backend.

    Parameters
    ----------
    study : str
        A key of `STUDIES`.
    data : path
        Anything that `datasets.load` reads.
    dataset : "orl", "coil", "nec", "ar", "yale", "other" or None
        Which set `data` is a copy of. None means ORL, or AR for "natural-noise". "other" keeps
        the images' size, and has no published figures.
    shots, repeats, step, size
        In place of the paper's: the numbers of training images a class, the number of seeds, the
        step of lg eta in a sweep, and the images' (height, width).
    pattern : str or None
        As for `datasets.load`.
    n_jobs : int or None
        The threads of each trial.
    verbose : bool
        Show a progress bar.
    """
    plan, layouts = choice("study", study, STUDIES)
    dataset = dataset or next(iter(layouts))
    layout = choice(f"dataset for {study}", dataset, {**layouts, "other": None})
    shots = sorted({integer("shots", count) for count in shots or []})
    repeats = None if repeats is None else integer("repeats", repeats)
    step = None if step is None else real("step", step, positive=True)

    loaded = prepare(data, layout, size, pattern, n_jobs)
    planned = plan(Setup(dataset, loaded.names, loaded.images.shape[1:], shots, repeats, step))
    folder = Path(output)
    values = run(planned.trials, loaded.images, loaded.labels, folder / "trials", n_jobs, verbose)
    report = planned.report(values)
    report = replace(report, title=f"{report.title} ({dataset})", notes=loaded.notes + report.notes)
    report.save(folder, f"{study}-{dataset}")
    return report
