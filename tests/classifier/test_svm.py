"""SubspaceNetClassifier(network) against LinearSVC on the same features."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

import subspacenet as sn


@pytest.mark.parametrize("solver", ["gram", "features"])
@pytest.mark.parametrize("classes", [2, 10])
@pytest.mark.parametrize(
    ("options", "weighted"),
    [
        ({}, False),
        ({"C": 1e-4, "class_weight": {0: 5, 1: 0.2}}, True),
        ({"C": 1e-3, "class_weight": "balanced"}, False),
    ],
)
def test_same_model_as_linear_svc(solver, classes, options, weighted, digits, rng, isa):
    images, labels = digits[0][:150], np.minimum(digits[1][:150], classes - 1)
    weights = rng.uniform(0.1, 3, 150) if weighted else None
    model = sn.SubspaceNetClassifier(sn.PCANet(3, block_size=4), solver=solver, **options)
    model.fit(images, labels, weights)
    reference = LinearSVC(dual=False, tol=1e-10, max_iter=10**4, **options)
    reference.fit(model.network_.transform(images).astype(float), labels, weights)
    unseen = digits[0][150:400]
    expected = reference.decision_function(model.network_.transform(unseen))
    np.testing.assert_allclose(model.decision_function(unseen), expected, atol=1e-3)
    np.testing.assert_allclose(model.coef_, reference.coef_, atol=1e-4)
    np.testing.assert_allclose(model.intercept_, reference.intercept_, atol=1e-4)


def test_scores_do_not_depend_on_threads_or_batches(rng):
    images, labels = rng.normal(size=(30, 70, 80)), np.arange(30) % 3
    one, many = (
        sn.SubspaceNetClassifier(sn.PCANet(), n_jobs=n).fit(images, labels) for n in (1, 3)
    )
    assert np.array_equal(one.decision_function(images)[7:8], many.decision_function(images[7:8]))


def test_string_labels(digits):
    images, names = digits[0], np.array(list("abcdefghié"))[digits[1]]
    model = sn.SubspaceNetClassifier(sn.SR2D2PCANet()).fit(images[::2], names[::2])
    assert (model.predict(images[1::2]) == names[1::2]).mean() > 0.93


def test_zero_weights_leave_images_out(digits):
    images, labels = digits[0][:100], digits[1][:100]
    weighted = sn.SubspaceNetClassifier(sn.PCANet()).fit(images, labels, np.arange(100) < 60)
    shorter = sn.SubspaceNetClassifier(sn.PCANet()).fit(images[:60], labels[:60])
    assert np.array_equal(weighted.coef_, shorter.coef_)


def test_contradictory_duplicates_converge(digits):
    images = np.concatenate([digits[0][:20]] * 2)
    model = sn.SubspaceNetClassifier(sn.PCANet()).fit(images, np.repeat([0, 1], 20))
    assert np.abs(model.decision_function(images)).max() < 0.01


@pytest.mark.parametrize("solver", ["gram", "features"])
def test_overlapping_classes_with_few_features(solver, digits):
    model = sn.SubspaceNetClassifier(sn.PCANet(3, (2, 3), 8), solver=solver).fit(*digits)
    features = model.network_.transform(digits[0]).astype(float)
    reference = LinearSVC(dual=False, tol=1e-12, max_iter=10**4).fit(features, digits[1])
    expected = reference.decision_function(features)
    np.testing.assert_allclose(model.decision_function(digits[0]), expected, atol=2e-3)


def test_warns_when_stopped_early(digits):
    network = sn.PCANet(3, (8, 8), 3)  # Too many features for Newton steps to take over.
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        sn.SubspaceNetClassifier(network, max_iter=2, solver="features").fit(*digits)


@pytest.mark.parametrize(
    ("options", "labels", "weights", "message"),
    [
        ({}, [1, 1, 1, 1], None, "one class"),
        ({}, [0, 1, 1], None, "4 images and 3 labels"),
        ({}, [0.5, 1, 1, 0], None, "Unknown label type"),
        ({}, [0, 1, 1, 0], [1, -1, 1, 1], "negative"),
        ({}, [0, 1, 1, 0], [1, 0, 0, 1], "one class"),
        ({"C": 0}, [0, 1, 1, 0], None, "C must be"),
    ],
)
def test_bad_input(options, labels, weights, message, digits):
    with pytest.raises(ValueError, match=message):
        sn.SubspaceNetClassifier(sn.PCANet(), **options).fit(digits[0][:4], labels, weights)
