"""From images to labels."""

from ._classifier import SubspaceNetClassifier

__all__ = ["SubspaceNetClassifier"]
