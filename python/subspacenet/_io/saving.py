"""Estimators in model files.

The engine stores all that a result depends on. An estimator's class, parameters and diagnostics go
in the file's notes.
"""

import json
from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from .. import _engine
from .files import FilePath
from .notes import Noted, encode


class Saveable(Noted):
    """An estimator whose fitted model is one of the engine's."""

    def save(self, path: FilePath) -> None:
        """Write the fitted model to one file, whole or not at all. `subspacenet.load` reads it."""
        check_is_fitted(self)
        _engine.save_model(path, self.to_engine(), json.dumps(encode(self)))

    def to_engine(self) -> Any:
        """Return the fitted model as the engine has it. Its type may change between releases."""
        raise NotImplementedError

    def from_engine(self, model: Any) -> Self:
        """Take such a model as the fitted one."""
        raise NotImplementedError
