"""Writes the kept files of one model format version: python tests/models/make.py v2

The files of a released version never change. Each was written by that release.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.sparse import issparse
from sklearn.datasets import load_digits

import subspacenet as sn


def models():
    small = sn.PCANet(3, (2, 3), 4)
    return {
        "network": sn.SR2D2PCANet(3, (2, 3), 4),
        "classifier": sn.SubspaceNetClassifier(small, aspect="crop"),
        "tuned": sn.SubspaceNetClassifier(),
        "region": sn.SubspaceNetClassifier(small, region=(1, 2, 7, 6)),
        "descriptors": sn.LocalDescriptors([("colour", "foreground"), ("marks", "extremes")], 16),
        "decomposition": sn.RSSPCA(3),
        "masked": sn.RSSPCA(3, mask=np.arange(64).reshape(8, 8) % 8 < 6),
        "search": sn.RSSPCACV(3, eta1s=[0, 0.1], eta2s=[0.5, 2]),
        "matcher": sn.Matcher(small),
        "whitened": sn.Matcher(small, "cosine", n_components=6),
    }


def results(model, probes):
    """What must stay the same in every later release."""
    if isinstance(model, sn.Matcher):
        distances, rows = model.kneighbors(probes, 3)
        return np.hstack([distances, rows, model.predict(probes)[:, None].astype(float)])
    if isinstance(model, sn.SubspaceNetClassifier):
        return model.decision_function(probes)
    values = model.transform(probes)
    return values.toarray() if issparse(values) else values


if __name__ == "__main__":
    folder, digits = Path(__file__).parent, load_digits()
    images, labels, probes = digits.images[:30], digits.target[:30] % 3, digits.images[-5:]
    for name, model in models().items():
        path = folder / f"{sys.argv[1]}-{name}.ssn"
        if not path.exists():
            model.fit(images, labels).save(path)
            np.savetxt(path.with_suffix(".txt"), results(model, probes), fmt="%.7g")
