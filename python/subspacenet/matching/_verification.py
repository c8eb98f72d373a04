"""How well scores tell pairs of one identity from pairs of two."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import auc, roc_curve

from .._input.arrays import Array


@dataclass(frozen=True, eq=False)
class Verification:
    """A pair is accepted when its score is at least the threshold."""

    auc: float
    """The area under the ROC curve."""
    equal_error_rate: float
    """Where the curve, drawn with straight lines, has equal false accept and reject rates."""
    threshold: float
    """The score at which those two rates are closest."""
    false_accept_rates: Array = field(repr=False)
    true_accept_rates: Array = field(repr=False)
    thresholds: Array = field(repr=False)
    """The curve's thresholds, falling from infinity."""


def verification(scores: ArrayLike, same: ArrayLike) -> Verification:
    """Measure pair scores, where higher is more alike, against flags that are true for a match.

    >>> verification([0.9, 0.6, 0.7, 0.1], [True, True, False, False])
    Verification(auc=0.75, equal_error_rate=0.5, threshold=0.7)
    """
    values, flags = np.asarray(scores), np.asarray(same)
    if values.ndim != 1 or values.shape != flags.shape:
        raise ValueError(
            f"Give one score and one flag for each pair, not shapes {values.shape} and "
            f"{flags.shape}."
        )
    if not np.isin(flags, (0, 1)).all():
        raise ValueError("same must hold only True and False, or 1 and 0.")
    if flags.all() or not flags.any():
        raise ValueError("Verification needs both same and different pairs.")
    false, true, thresholds = roc_curve(flags.astype(bool), values, drop_intermediate=False)
    # False accepts less false rejects, which rises strictly from -1 to 1.
    excess = false - (1 - true)
    # The first threshold is infinite, and of no use to a caller.
    closest = 1 + np.abs(excess[1:]).argmin()
    return Verification(
        auc=float(auc(false, true)),
        equal_error_rate=float(np.interp(0, excess, false)),
        threshold=float(thresholds[closest]),
        false_accept_rates=false,
        true_accept_rates=true,
        thresholds=thresholds,
    )
