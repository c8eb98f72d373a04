"""Pooled local descriptors as a scikit-learn transformer."""

from ._descriptors import LocalDescriptors

__all__ = ["LocalDescriptors"]
