"""Chooses RSSPCA's etas from the training data."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _engine
from .._input.arrays import Array, real_array, unflatten
from .._input.columns import check_columns
from .._input.execution import running, thread_count
from .._input.labels import Labels
from .._input.parameters import choice, integer, one_or_many, real
from ._rsspca import RSSPCA, engine_view
from .scores import neighbour_margin, residual_norms

_RECOGNITION_GRID = (0, 0.1, 0.5, 1.5, 5), (0, 1e-4, 3e-4, 1e-3, 4e-3, 0.012, 0.04, 0.12)
_RECONSTRUCTION_GRID = (0, 0.05, 0.5), (0, 5e-5, 1.5e-4, 4e-4, 1e-3, 3e-3, 0.01)
_MOST_PROBES = 500
"""Leaving out more images than this does not change the choice."""


@dataclass(repr=False, eq=False)
class RSSPCACV(RSSPCA):
    """`RSSPCA` with eta1 and eta2 chosen on the training data, then fitted to all of it.

    Parameters
    ----------
    eta1s, eta2s : sequences or None
        The grid. None scales a default one to the samples' size.
    scoring : "auto", "reconstruction" or "recognition"
        "reconstruction" minimises the error of the easier half of held-out images, which leaves
        out damaged ones. "recognition" maximises the leave-one-out margin of the nearest
        neighbour, and is what "auto" means when `fit` is given labels. Both average over 1 to
        n_components.
    cv : int
        The folds for "reconstruction".

    The other parameters are `RSSPCA`'s.

    Attributes
    ----------
    eta1_, eta2_ : float
        The choice.
    eta1s_, eta2s_, scores_ : arrays
        The grid and its (len(eta1s_), len(eta2s_)) scores. Higher is better.
    """

    eta1: float = field(init=False, default=0.0)
    eta2: float = field(init=False, default=0.0)
    _: KW_ONLY
    eta1s: Sequence[float] | None = None
    eta2s: Sequence[float] | None = None
    scoring: str = "auto"
    cv: int = 5

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Score every pair of etas, and fit with the best."""
        data = real_array(X)
        samples = unflatten(data, self.image_shape)
        engine_view(samples)  # Refuses samples with no values.
        by_labels = choice(
            "scoring",
            self.scoring,
            {"auto": y is not None, "reconstruction": False, "recognition": True},
        )
        eta1s, eta2s = self._grid_for(samples, by_labels)
        settings = list(product(eta1s, eta2s))
        spec = self._spec(samples, smooths=max(eta2s) > 0)
        if by_labels:
            scores = self._recognition(samples, Labels.of(y, len(samples)).indices, settings, spec)
        else:
            scores = self._reconstruction(samples, settings, spec)
        best = settings[scores.argmax()]
        self._fit(data, best)
        self.eta1_, self.eta2_ = best
        self.eta1s_, self.eta2s_ = np.array(eta1s), np.array(eta2s)
        self.scores_ = scores.reshape(len(eta1s), len(eta2s))
        self.best_score_ = float(scores.max())
        check_columns(self, X, reset=True)
        return self

    def diagnostics(self) -> dict[str, Any]:
        names = ("eta1_", "eta2_", "eta1s_", "eta2s_", "scores_", "best_score_")
        return super().diagnostics() | {name: getattr(self, name) for name in names}

    def _grid_for(self, samples: Array, by_labels: bool) -> tuple[list[float], list[float]]:
        # eta1 competes with a unit vector's entries, and eta2 is a smoothing length squared.
        sides = list(samples.shape[1:])
        if self.channel_axis is not None:
            del sides[self._channel(samples)]
        axes = 2 if self.graph is not None else max(1, sum(side > 1 for side in sides))
        entry, area = math.prod(samples.shape[1:]) ** -0.5, math.prod(sides) ** (2 / axes)
        # Recognition gains from far stronger penalties than reconstruction does.
        sparsity, smoothness = _RECOGNITION_GRID if by_labels else _RECONSTRUCTION_GRID
        defaults = {"eta1s": entry * np.array(sparsity), "eta2s": area * np.array(smoothness)}
        given = {"eta1s": self.eta1s, "eta2s": self.eta2s}
        eta1s, eta2s = (
            [real(name, eta) for eta in one_or_many(defaults[name] if etas is None else etas)]
            for name, etas in given.items()
        )
        if not eta1s or not eta2s:
            raise ValueError("eta1s and eta2s must each have at least one value.")
        return eta1s, eta2s

    def _sweep(
        self,
        train: Array,
        probes: Array,
        settings: list[tuple[float, float]],
        spec: _engine.DecompositionSpec,
    ) -> tuple[Array, Array]:
        with running("Trying etas", self.n_jobs, self.verbose) as run:
            return _engine.sweep_etas(engine_view(train), engine_view(probes), settings, spec, run)

    def _recognition(
        self,
        samples: Array,
        labels: Array,
        settings: list[tuple[float, float]],
        spec: _engine.DecompositionSpec,
    ) -> Array:
        # The components never see the labels, so one fit serves every left-out image.
        paired = np.flatnonzero(np.bincount(labels)[labels] > 1)
        if len(paired) == 0:
            raise ValueError("Scoring by recognition needs a class with at least two samples.")
        probes = np.random.default_rng(0).permutation(paired)[:_MOST_PROBES]
        all_scores = self._sweep(samples, samples, settings, spec)[0]
        margin = partial(neighbour_margin, labels=labels, probes=probes)
        with ThreadPoolExecutor(thread_count(self.n_jobs)) as pool:
            return np.array(list(pool.map(margin, all_scores)))

    def _reconstruction(
        self, samples: Array, settings: list[tuple[float, float]], spec: _engine.DecompositionSpec
    ) -> Array:
        folds = integer("cv", self.cv, least=2)
        if len(samples) < folds:
            raise ValueError(f"cv={folds} is more than n_samples={len(samples)}.")
        used = self._flat_mask(samples) if self.mask is not None else slice(None)
        fold_of = np.random.default_rng(0).permutation(len(samples)) % folds
        errors = []
        for fold in range(folds):
            train, probes = samples[fold_of != fold], samples[fold_of == fold][:_MOST_PROBES]
            sweep = self._sweep(train, probes, settings, spec)
            centred = (probes - train.mean(axis=0, dtype=float)).reshape(len(probes), -1)
            energy = (centred[:, used] ** 2).sum(axis=1)
            errors.append(
                [
                    residual_norms(energy, *fit, True).mean(axis=1)
                    for fit in zip(*sweep, strict=True)
                ]
            )
        by_image = np.concatenate(errors, axis=1)
        typical = by_image.mean(axis=0)
        return np.asarray(-by_image[:, typical <= np.median(typical)].mean(axis=1))
