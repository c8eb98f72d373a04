"""Each training image's honest prediction, and what those say about the data."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._input.arrays import Array
from .._input.labels import Labels

_WEAK_RECALL = 0.7


@dataclass(frozen=True, eq=False, repr=False)
class HeldOut:
    """What the classifier answers for each training image, when trained without its group.

    An image's group holds its near-copies, and the images that share its entry in `groups`.
    """

    classes: Array
    truth: Array
    """Each image's given label, as a place in `classes`, or -1 if its weight was zero."""
    probabilities: Array
    """(n, classes). NaN for an image whose whole class is in its group."""
    originals: Array
    """For each image, the first one that it is a near-copy of, or itself."""

    @classmethod
    def of(cls, labels: Labels, count: int, probabilities: Array, originals: Array) -> Self:
        """The engine's results lack the images of zero weight, and end with the negatives."""
        kept = np.arange(count)[labels.kept]
        every = np.full((count, len(labels.classes)), np.nan)
        whole = cls(labels.classes, np.full(count, -1), every, np.arange(count))
        whole.truth[kept], whole.probabilities[kept] = labels.indices, probabilities[: len(kept)]
        whole.originals[kept] = kept[originals[: len(kept)]]
        return whole

    @property
    def labels(self) -> Array:
        """The predicted labels, with None where there are no probabilities."""
        labels = self.classes.astype(object)[self.probabilities.argmax(axis=1)]
        labels[~self._measured] = None
        return np.asarray(labels)

    @property
    def count(self) -> int:
        """How many different images were left out."""
        return int(self._counted.sum())

    @property
    def accuracy(self) -> float:
        """The accuracy to expect on new images of the same mix of classes, or NaN."""
        return float(self._right[self._counted].mean()) if self.count else math.nan

    @property
    def accuracy_range(self) -> tuple[float, float]:
        """Wilson's 95% interval around `accuracy`."""
        if not self.count:
            return 0.0, 1.0
        right, n, z = self.accuracy, self.count, 1.96
        centre, half = (
            right + z**2 / (2 * n),
            z * math.sqrt((right * (1 - right) + z**2 / (4 * n)) / n),
        )
        return max(0.0, (centre - half) / (1 + z**2 / n)), min(
            1.0, (centre + half) / (1 + z**2 / n)
        )

    @property
    def recalls(self) -> Array:
        """Each class's share of right answers, or NaN."""
        truth, size = self.truth[self._counted], len(self.classes)
        with np.errstate(invalid="ignore"):
            return np.bincount(truth, self._right[self._counted], size) / np.bincount(
                truth, None, size
            )

    @property
    def at_chance(self) -> bool:
        """Whether luck could explain the right answers, and they are not nearly all right."""
        sizes = np.bincount(self.truth[self._counted])
        if np.count_nonzero(sizes) < 2:
            return False
        recall, chance = float(np.nanmean(self.recalls)), 1 / len(self.classes)
        deviation = math.sqrt(chance * (1 - chance) * (1 / sizes[sizes > 0]).sum())
        # The members were chosen on these images, which is worth about two deviations.
        luck = 3.5 * deviation / np.count_nonzero(sizes)
        return bool(recall < chance + min(luck, 0.7 * (1 - chance)))

    def weak_classes(self) -> list[tuple[Any, float]]:
        """Return the classes with a recall under 70%, and that recall, weakest first."""
        recalls = self.recalls
        return [
            (self.classes[k], float(recalls[k]))
            for k in np.argsort(recalls, kind="stable")
            if recalls[k] < _WEAK_RECALL
        ]

    def suspects(self) -> Array:
        """Return the numbers of the images that got another label, the likeliest mistake first."""
        wrong = np.flatnonzero(self._measured & ~self._right)
        odds = self.probabilities[wrong, self.truth[wrong]] / self.probabilities[wrong].max(axis=1)
        return np.asarray(wrong[np.argsort(odds, kind="stable")])

    @property
    def _measured(self) -> Array:
        return np.asarray(~np.isnan(self.probabilities[:, 0]))

    @property
    def _counted(self) -> Array:
        return np.asarray(self._measured & (self.originals == np.arange(len(self.originals))))

    @property
    def _right(self) -> Array:
        return np.asarray(self.probabilities.argmax(axis=1) == self.truth)
