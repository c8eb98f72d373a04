"""What the command and the estimator both say about rejecting strangers."""

import warnings

from .. import _engine

UNKNOWN = "unknown"


def check_can_reject(model: _engine.Classifier, own_threshold: bool = True) -> None:
    if UNKNOWN in model.labels:
        raise ValueError(
            f'A class is named "{UNKNOWN}", which is also the answer for a stranger. Rename it, or '
            "give its images as negatives."
        )
    if own_threshold and not model.calibrated:
        warnings.warn(
            "This model's novelty threshold is a rough guess. For a measured one, train with "
            "several different images a class, in different groups.",
            stacklevel=3,
        )


def grey_refusal(image: str) -> ValueError:
    return ValueError(
        f"{image} is grey, and the model was trained on colour. Train on grey images to use those."
    )
