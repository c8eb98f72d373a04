"""Where an estimator's images come from: one array, or batches that can be read again."""

from .kinds import DaskSource, Source
from .opening import has_mixed_sizes, scanning_for, source_of

__all__ = ["DaskSource", "Source", "has_mixed_sizes", "scanning_for", "source_of"]
