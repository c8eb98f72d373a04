"""Distances, matching and whitening on sparse features, against scikit-learn on dense ones."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import additive_chi2_kernel, cosine_similarity

import subspacenet as sn

from .baselines import few_shot
from .measure import duration, seconds, table, versus
from .networks import baseline_jobs


def workloads() -> Iterator[tuple[str, np.ndarray, sn.PCANet]]:
    yield "ORL", few_shot.load("orl")[0][:200], sn.PCANet(5, (4, 4), 5)
    yield "MNIST", few_shot.load("mnist_1k")[0][::5], sn.PCANet(7, (8, 8), 7)
    yield "Yale B", few_shot.load("yale_b")[0][:400], sn.PCANet(3, (5, 6), 8)


def chi_square() -> Iterator[list[object]]:
    for name, images, net in workloads():
        features = net.fit_transform(images)
        probes, gallery = features[1::2], features[::2]
        ours = partial(sn.matching.chi2_distances, probes, gallery)
        # The baseline is not charged for making its input dense.
        dense = probes.toarray(), gallery.toarray()
        expected = -additive_chi2_kernel(dense[0][:4], dense[1])
        np.testing.assert_allclose(ours()[:4], expected, rtol=1e-3)
        yield [
            f"{name} {probes.shape[0]} x {gallery.shape[0]}",
            features.shape[1],
            f"{features.nnz / np.prod(features.shape):.0%}",
            *versus(seconds(ours, 1), seconds(partial(additive_chi2_kernel, *dense), 1)),
            duration(seconds(partial(ours, n_jobs=1), 1)),
        ]


def estimators() -> Iterator[list[object]]:
    faces, digits = few_shot.load("orl"), few_shot.load("mnist")
    for name, (images, labels), count in (
        ("ORL", faces, 40),
        ("ORL", faces, 400),
        ("MNIST", digits, 4000),
    ):
        images, labels = images[:count], labels[:count]
        size = f"{name} {count // 2} + {count // 2}"
        for metric in "chi2", "cosine":
            jobs = (partial(job, images, labels, metric) for job in (match, match_in_sklearn))
            yield [f"`Matcher`, {metric}", size, *versus(*map(seconds, jobs))]
        features = sn.PCANet().fit_transform(images)
        ours = partial(whiten, sn.WhitenedPCA(16), features)
        baseline = partial(whiten, PCA(16, whiten=True), features.toarray())
        yield ["`WhitenedPCA(16)`", size, *versus(seconds(ours), seconds(baseline))]


def match(images: np.ndarray, labels: np.ndarray, metric: str) -> np.ndarray:
    return sn.Matcher(metric=metric).fit(images[::2], labels[::2]).predict(images[1::2])


def match_in_sklearn(images: np.ndarray, labels: np.ndarray, metric: str) -> np.ndarray:
    features = baseline_jobs(images[::2], sn.PCANet())[1](images)
    similarity = additive_chi2_kernel if metric == "chi2" else cosine_similarity
    return labels[::2][similarity(features[1::2], features[::2]).argmax(axis=1)]


def whiten(model: Any, features: Any) -> np.ndarray:
    return model.fit(features[::2]).transform(features[1::2])


def main() -> None:
    table(
        "Chi-square distances",
        ["Probes x gallery", "Features", "Non-zero", "time", "baseline", "ratio", "one thread"],
        chi_square(),
    )
    table("Fit and apply", ["Estimator", "Images", "time", "baseline", "ratio"], estimators())
