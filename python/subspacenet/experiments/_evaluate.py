"""A classifier's accuracy and mistakes over seeded splits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from .._input.arrays import Array, real_array
from .._input.execution import progress_bar
from .._input.parameters import integer
from ._protocols import split


@dataclass(frozen=True, eq=False)
class Evaluation:
    accuracies: Array
    """One for each split."""
    classes: Array
    confusion: Array
    """Test images summed over the splits: rows are true classes, and columns predicted ones."""

    @property
    def mean(self) -> float:
        return float(self.accuracies.mean())

    @property
    def std(self) -> float | None:
        """The splits' sample standard deviation. One split has none."""
        return float(self.accuracies.std(ddof=1)) if len(self.accuracies) > 1 else None

    def mistakes(self) -> list[tuple[Any, Any, int]]:
        """Return each (true class, predicted class, count) that occurred, the commonest first."""
        names = self.classes.tolist()
        found = [
            (names[true], names[predicted], int(self.confusion[true, predicted]))
            for true, predicted in np.argwhere(self.confusion)
            if true != predicted
        ]
        return sorted(found, key=lambda mistake: -mistake[2])


def evaluate(
    estimator: Any,
    images: ArrayLike,
    labels: ArrayLike,
    shots: int,
    repeats: int = 5,
    seed: int = 0,
    verbose: bool = False,
) -> Evaluation:
    """Train a copy of the estimator on `shots` images of each class, and test it on the rest.

    Repeat `r`, counted from 0, uses `split(labels, shots, seed + r)`.
    """
    pixels, names = real_array(images), np.asarray(labels)
    if names.shape != pixels.shape[:1]:
        raise ValueError(f"There are {len(pixels)} images and {names.size} labels.")
    first, count = integer("seed", seed, least=0), integer("repeats", repeats)
    classes, truth = np.unique(names, return_inverse=True)
    accuracies, confusion = np.zeros(count), np.zeros((len(classes), len(classes)), dtype=int)
    with progress_bar("Evaluating", verbose) as report:
        for repeat in range(count):
            train, test = split(names, shots, first + repeat)
            model = clone(estimator).fit(pixels[train], names[train])
            found = np.searchsorted(classes, model.predict(pixels[test]))
            accuracies[repeat] = np.mean(found == truth[test])
            np.add.at(confusion, (truth[test], found), 1)
            report((repeat + 1) / count)
    return Evaluation(accuracies, classes, confusion)
