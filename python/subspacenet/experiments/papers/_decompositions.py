"""The studies of the RSSPCA paper: reconstruction and recognition, with their sweeps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from ... import plots
from ..._input.arrays import Array
from ...decomposition import RSSPCA, RSSPCACV
from . import _measures, _published
from ._report import Report, Row, summarise
from ._runner import Trial, Values
from ._study import Setup, Study, seed_note

LgEtas: TypeAlias = tuple[float | None, float | None]
"""The base-10 logarithms of eta1 and eta2. None stands for an eta of 0."""

_COMPONENTS = range(1, 31)
_NONE: LgEtas = (None, None)
_NOTES = [
    "Figures are means over 1 to 30 components, with the published deflation.",
    "The paper chose its etas on the images that it scored. 'best of the sweep' does the same, so "
    "it is optimistic. After 'at' come lg eta1 and lg eta2, for the etas that a method has.",
]


def reconstruction(setup: Setup) -> Study:
    lgs, seeds = _lgs(-3, 3, setup.step or 0.2), setup.seeds(1)
    paper = _published.RECONSTRUCTION.get(setup.dataset, {})
    sweep = _Sweep("reconstruction error", min, paper, lgs, lgs, (lgs, lgs))
    notes = [
        "A fifth of the images get a salt-and-pepper rectangle of at least 10x10. All are fitted, "
        "and the clean ones are scored, rebuilt as scores @ components.",
        *_NOTES,
        seed_note(seeds),
    ]
    return Study(sweep.trials(_measures.errors, seeds), partial(sweep.report, notes))


def recognition(setup: Setup) -> Study:
    shots, seeds = setup.size({"orl": 7, "yale": 8}), setup.seeds(3)
    fine, coarse = setup.step or 0.1, setup.step or 0.2
    paper = {} if setup.shots else _published.RECOGNITION.get(setup.dataset, {})
    both = _lgs(-3, 1, coarse), _lgs(-1, 3, coarse)
    sweep = _Sweep("accuracy", max, paper, _lgs(-6, 6, fine), _lgs(-2, 6, fine), both)
    measure = partial(_measures.neighbour_accuracies, shots=shots)
    search = _trials(measure, "RSSPCACV", _NONE, seeds)
    notes = [
        f"There are {shots} training images a class. Pixels are z-scored, and the nearest "
        "neighbour decides.",
        *_NOTES,
        "RSSPCACV is not in the paper. It chooses its etas on the training images alone.",
        seed_note(seeds),
    ]
    return Study(sweep.trials(measure, seeds) + search, partial(sweep.report, notes))


@dataclass(frozen=True)
class _Sweep:
    """The five methods over their grids, and at the paper's choice, which a grid may miss."""

    quantity: str
    best: Callable[..., LgEtas]
    paper: Mapping[str, _published.Best]
    sparse: Sequence[float]
    smooth: Sequence[float]
    both: tuple[Sequence[float], Sequence[float]]

    def grids(self) -> dict[str, list[LgEtas]]:
        return {
            "PCA": [_NONE],
            "PCAL1": [_NONE],
            "RSPCA": [(lg, None) for lg in self.sparse],
            "RSMPCA": [(None, lg) for lg in self.smooth],
            "RSSPCA": list(product(*self.both)),
        }

    def trials(self, measure: Callable[..., list[float]], seeds: range) -> list[Trial]:
        swept = [(method, lgs) for method, grid in self.grids().items() for lgs in grid]
        chosen = [(method, best.lg_etas) for method, best in self.paper.items()]
        points = dict.fromkeys(swept + chosen)
        return [trial for point in points for trial in _trials(measure, *point, seeds)]

    def report(self, notes: list[str], values: Values) -> Report:
        scores: dict[str, dict[LgEtas, Array]] = {}  # Each array is (components, repeats).
        for method, (lgs, count) in values:
            if count == 1:
                repeats = [values[method, (lgs, k)] for k in _COMPONENTS]
                scores.setdefault(method, {})[lgs] = np.array(repeats)
        means = {m: {lgs: float(s.mean()) for lgs, s in by.items()} for m, by in scores.items()}
        best = {method: self.best(by, key=by.get) for method, by in means.items()}

        def row(method: str, setting: str, lgs: LgEtas) -> Row:
            paper = self.paper[method].value if method in self.paper else None
            at = ", ".join(f"{lg:g}" for lg in lgs if lg is not None)
            repeats = scores[method][lgs].mean(axis=0).tolist()
            return summarise(method, setting, repeats, paper, at and f"at {at}")

        fixed = {m: _NONE for m in scores if best[m] == _NONE}
        fixed |= {method: choice.lg_etas for method, choice in self.paper.items()}
        rows = [
            row(m, "chosen in training" if m == "RSSPCACV" else "paper's setting", fixed[m])
            for m in scores
            if m in fixed
        ]
        rows += [row(m, "best of the sweep", lgs) for m, lgs in best.items() if lgs != _NONE]
        by_count = {m: scores[m][fixed.get(m, best[m])].mean(axis=1) for m in scores}
        table = [(m, *lgs, mean) for m, by in means.items() for lgs, mean in by.items()]
        return Report(
            f"RSSPCA and its rivals: {self.quantity}",
            rows,
            notes,
            self._figures(by_count, means),
            {"-sweep": [("method", "lg_eta1", "lg_eta2", self.quantity), *table]},
        )

    def _figures(
        self, by_count: Mapping[str, Array], means: Mapping[str, Mapping[LgEtas, float]]
    ) -> dict[str, Figure]:
        swept = {m: [means[m][lgs] for lgs in grid] for m, grid in self.grids().items()}
        eta1s, eta2s = (10 ** np.array(lgs) for lgs in self.both)
        surface = np.reshape(swept["RSSPCA"], (len(eta1s), len(eta2s)))
        curves = partial(plots.curves, ylabel=self.quantity)
        return {
            "": curves(_COMPONENTS, by_count, xlabel="components"),
            "-eta1": curves(self.sparse, {"RSPCA": swept["RSPCA"]}, xlabel="lg eta1"),
            "-eta2": curves(self.smooth, {"RSMPCA": swept["RSMPCA"]}, xlabel="lg eta2"),
            "-surface": plots.eta_surface(
                eta1s, eta2s, surface, label=self.quantity, lower_is_better=self.best is min
            ),
        }


def _trials(
    measure: Callable[..., list[float]], method: str, lgs: LgEtas, seeds: range
) -> list[Trial]:
    cells = [(method, (lgs, count)) for count in _COMPONENTS]
    return [
        Trial(partial(measure, estimator=_estimator(method, lgs), seed=s), cells) for s in seeds
    ]


def _estimator(method: str, lgs: LgEtas) -> Any:
    if method == "PCA":
        return PCA(len(_COMPONENTS), svd_solver="full")
    if method == "RSSPCACV":
        return RSSPCACV(len(_COMPONENTS), deflation="paper")
    eta1, eta2 = (0.0 if lg is None else 10.0**lg for lg in lgs)
    return RSSPCA(len(_COMPONENTS), eta1, eta2, deflation="paper")


def _lgs(first: int, last: int, step: float) -> list[float]:
    # Rounding makes a coarse sweep's points equal a fine one's, so that they share stored trials.
    return [round(float(lg), 6) + 0.0 for lg in np.arange(first, last + step / 1000, step)]
