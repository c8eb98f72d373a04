"""The column names of data frames, which must come in the order that `fit` saw."""

from typing import Any

from sklearn.utils.validation import validate_data


def check_columns(estimator: Any, X: Any, *, reset: bool = False) -> None:
    """Compare X's names with `feature_names_in_`, or with `reset` record them there."""
    # scikit-learn's check would be a large part of the time for one image.
    if hasattr(X, "columns") or hasattr(estimator, "feature_names_in_"):
        validate_data(estimator, X, reset=reset, skip_check_array=True, ensure_2d=False)
