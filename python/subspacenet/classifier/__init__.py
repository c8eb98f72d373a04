"""From images to labels."""

from ._classifier import SubspaceNetClassifier
from ._held_out import HeldOut

__all__ = ["HeldOut", "SubspaceNetClassifier"]
