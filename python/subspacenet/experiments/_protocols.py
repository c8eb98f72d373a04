"""Splits, occlusion, and the RSSPCA paper's two measures."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.decomposition import PCA

from .._input.arrays import Array, real_array
from .._input.parameters import integer, real
from ..decomposition.scores import neighbour_accuracy, residual_norms


def split(labels: ArrayLike, shots: int, seed: int = 0) -> tuple[Array, Array]:
    """Return the indices of `shots` random images of each class, and of all the others."""
    classes, indices, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if sizes.min() < integer("shots", shots):
        raise ValueError(
            f"Class {classes.tolist()[sizes.argmin()]!r} has {sizes.min()} images, which is fewer "
            f"than the {shots} to train on."
        )
    if sizes.max() == shots:
        raise ValueError(f"Every class has {shots} images, so none would be left to test on.")
    rng = np.random.default_rng(seed)
    members = np.split(np.argsort(indices, kind="stable"), sizes.cumsum()[:-1])
    train = np.concatenate([rng.permutation(group)[:shots] for group in members])
    return train, np.setdiff1d(np.arange(len(indices)), train)


def occlude(
    images: ArrayLike,
    share: float = 0.2,
    size: tuple[int, int] | None = None,
    *,
    centred: bool = False,
    seed: int = 0,
) -> tuple[Array, Array]:
    """Cover a rectangle of some images with salt-and-pepper noise.

    `share` of the images are chosen. Without `size`, each side of the rectangle is random, from 10
    pixels to the whole image. The noise is the images' darkest and brightest value. Returns a
    copy of the images, and the indices of those that were covered.
    """
    covered = real_array(images).copy()
    if covered.ndim not in (3, 4) or covered.size == 0:
        raise ValueError(f"Expected (n, height, width[, channels]) images, not {covered.shape}.")
    if real("share", share) > 1:
        raise ValueError(f"share must be from 0 to 1, not {share}.")
    whole = np.array(covered.shape[1:3])
    if size is not None and (np.array(size) > whole).any():
        raise ValueError(f"A block of {size} is larger than images of {covered.shape[1:3]}.")
    rng = np.random.default_rng(seed)
    levels = [covered.min(), covered.max()]
    chosen = np.sort(rng.permutation(len(covered))[: round(share * len(covered))])
    for index in chosen:
        block = rng.integers(np.minimum(whole, 10), whole + 1) if size is None else np.array(size)
        top, left = (whole - block) // 2 if centred else rng.integers(whole - block + 1)
        noise = rng.choice(levels, (*block, 1) if covered.ndim == 4 else tuple(block))
        covered[index, top : top + block[0], left : left + block[1]] = noise
    return covered, chosen


def _fit_and_project(estimator: Any, train: Array, labels: Array | None, *others: Array) -> Any:
    """Return the fitted estimator and each array's scores. scikit-learn's PCA needs flat rows."""
    arrays = [x.reshape(len(x), -1) if isinstance(estimator, PCA) else x for x in (train, *others)]
    fitted = clone(estimator).fit(arrays[0], labels)
    return fitted, *(np.asarray(fitted.transform(x)) for x in arrays[1:])


def reconstruction_error(
    estimator: Any,
    images: ArrayLike,
    occluded: ArrayLike | None = None,
    *,
    least_squares: bool = False,
    seed: int = 0,
) -> Array:
    """Fit to polluted images, and return the clean ones' mean error with 1 to k components.

    `occluded` indexes the images that are polluted already. Without it, `occlude` pollutes a
    fifth of them. The paper rebuilds an image as scores @ components, and reports the mean of
    the result. `least_squares` rebuilds it as `inverse_transform` does.
    """
    polluted, covered = (
        occlude(images, seed=seed) if occluded is None else (real_array(images), occluded)
    )
    clean = np.delete(polluted, np.asarray(covered), axis=0)
    fitted, scores = _fit_and_project(estimator, polluted, None, clean)
    energy = ((clean.reshape(len(clean), -1) - fitted.mean_.astype(float)) ** 2).sum(axis=1)
    overlaps = fitted.components_ @ fitted.components_.T
    return np.asarray(residual_norms(energy, scores, overlaps, least_squares).mean(axis=0))


def recognition_accuracy(
    estimator: Any, images: ArrayLike, labels: ArrayLike, shots: int, *, seed: int = 0
) -> Array:
    """Return the nearest neighbour's accuracy with 1 to k components, on one random split.

    Each pixel is z-scored by the training images. The paper reports the mean of the result.
    """
    pixels, names = real_array(images).astype(float), np.asarray(labels)
    if len(names) != len(pixels):
        raise ValueError(f"There are {len(pixels)} images and {len(names)} labels.")
    train, test = split(names, shots, seed)
    spread = pixels[train].std(axis=0)
    pixels = (pixels - pixels[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
    _, scores = _fit_and_project(estimator, pixels[train], names[train], pixels)
    return neighbour_accuracy(scores[train], names[train], scores[test], names[test])
