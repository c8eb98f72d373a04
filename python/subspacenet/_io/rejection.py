"""What the command and the estimator both say about rejecting strangers."""

import warnings

from .. import _engine


def warn_if_uncalibrated(model: _engine.Classifier) -> None:
    if not model.calibrated:
        warnings.warn(
            "This model's novelty threshold is a rough guess. For a measured one, train with no "
            "fixed network and several images a class.",
            stacklevel=3,
        )
