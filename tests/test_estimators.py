"""One suite for every estimator: scikit-learn's checks, and its tools."""

import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

import subspacenet as sn
from support import NETWORKS


def rows_as_images(rows):
    """Mix fixed patterns by each row's entries, so that rows that are close give close images."""
    patterns = np.random.default_rng(0).normal(size=(rows.shape[1] + 1, 14, 14, 2))
    return patterns[0] + np.einsum("ni,ihwc->nhwc", np.arcsinh(rows, dtype=float), patterns[1:])


def adapt(cls):
    """A subclass that takes the checks' tiny rows, and gives the real estimator images."""

    def wrap(name):
        def method(self, X):
            check_is_fitted(self)
            rows = np.asarray(validate_data(self, X, reset=False))
            with_images = cls.__new__(cls)
            vars(with_images).update(vars(self))
            return getattr(with_images, name)(rows_as_images(rows))

        method.__name__ = name
        return method

    def fit(self, X, y=None, **options):
        rows = validate_data(self, X)
        cls.fit(self, rows_as_images(rows), y, **options)
        self.n_features_in_ = rows.shape[1]
        return self

    def weighted_fit(self, X, y, sample_weight=None):
        asked = self.max_iter
        if self.network is None:  # A check sets max_iter, which only the SVM takes.
            self.max_iter = cls.max_iter
        try:
            return fit(self, X, y, sample_weight=sample_weight)
        finally:
            self.max_iter = asked

    names = ("transform", "predict", "decision_function")
    methods = {name: wrap(name) for name in names if hasattr(cls, name)}
    if hasattr(cls, "predict"):
        methods["predict_proba"] = wrap("predict_proba")
    methods["fit"] = weighted_fit if hasattr(cls, "predict") else fit
    adapted = type(f"Rows{cls.__name__}", (cls,), {**methods, "__module__": __name__})
    globals()[adapted.__name__] = adapted  # For pickle.
    return adapted


RowsClassifier = adapt(sn.SubspaceNetClassifier)


def exemptions(estimator):
    if not hasattr(estimator, "predict"):
        return {}
    reason = "weights are for the classifier, while a repeated image also shapes the filters"
    exempt = {"check_sample_weight_equivalence_on_dense_data": reason}
    if estimator.network is not None:
        reason = "LinearSVC fails alike on these features, as it does not weight 'the rest'"
        exempt["check_class_weight_classifiers"] = reason
    return exempt


@parametrize_with_checks(
    [
        *(adapt(network)() for network in [sn.SubspaceNet, sn.CCANet, *NETWORKS]),
        adapt(sn.LocalDescriptors)(size=16),
        RowsClassifier(sn.PCANet()),
        RowsClassifier(),
        sn.PCAL1(1),
        sn.RSPCA(1),
        sn.RSMPCA(1, image_shape=(-1,)),
        sn.RSSPCA(1, image_shape=(-1,)),
        sn.RSSPCACV(1, image_shape=(-1,), scoring="reconstruction"),
    ],
    expected_failed_checks=exemptions,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("network", NETWORKS)
def test_pipeline_and_pickle(network, digits):
    images, labels = digits[0][:500], digits[1][:500]
    pipeline = make_pipeline(network(block_size=4), LinearSVC(C=0.01, dual=False))
    copy = pickle.loads(pickle.dumps(pipeline.fit(images[::2], labels[::2])))
    assert np.array_equal(copy.predict(images), pipeline.predict(images))
    assert copy.score(images[1::2], labels[1::2]) > 0.85


def test_grid_search_in_worker_processes(digits):
    model = sn.SubspaceNetClassifier(sn.SR2D2PCANet(3, (2, 2), image_shape=(8, 8)))
    search = GridSearchCV(model, {"network__block_size": [8, 3]}, cv=2, n_jobs=2)
    search.fit(digits[0][:300].reshape(300, -1), digits[1][:300])
    assert search.best_params_ == {"network__block_size": 3}
