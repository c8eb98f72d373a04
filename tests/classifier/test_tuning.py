"""SubspaceNetClassifier() with no arguments."""

import numpy as np
import pytest
from scipy import ndimage
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import subspacenet as sn
from support import orl, shared, split, textures


def fitted(images, labels, **options):
    return sn.SubspaceNetClassifier(**options).fit(images, labels)


def test_orl_at_two_shots():
    images, labels = orl()
    splits = [split(labels, 2, seed) for seed in range(4)]
    assert (
        np.mean([fitted(images[a], labels[a]).score(images[b], labels[b]) for a, b in splits])
        > 0.95
    )


def test_strangers_and_calibration():
    images, labels = orl()
    train, test = split(labels, 5, 0)
    model = fitted(images[train[:100]], labels[train[:100]])
    stranger = labels[test] >= 20
    assert roc_auc_score(stranger, model.novelty_score(images[test])) > 0.95
    rejected = model.predict(images[test], reject=True) == "unknown"
    assert rejected[stranger].mean() > 0.85 > 0.15 > rejected[~stranger].mean()
    known = test[~stranger]
    confidence = model.predict_proba(images[known]).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(images[known], labels[known]), abs=0.05)


@pytest.mark.parametrize("classes", [2, 5])
def test_head_is_a_weighted_ridge_regression(classes, digits, rng):
    images, labels = digits[0][:60], digits[1][:60] % classes
    weights = rng.uniform(0.01, 2, 40)
    model = sn.SubspaceNetClassifier().fit(images[:40], labels[:40], weights)
    chosen = [one for one in model.candidates_ if one["member"] >= 0]
    shares = np.bincount([one["member"] for one in chosen], [one["weight"] for one in chosen])
    ends = np.cumsum([len(weights) for weights, _ in model.to_engine().heads])
    parts = np.split(model.features(images).toarray().astype(float), ends[:-1], axis=1)
    scaled = np.hstack(
        [
            x * np.sqrt(share / x[:40].var(axis=0).sum())
            for x, share in zip(parts, shares, strict=True)
        ]
    )
    targets = np.where(labels[:40, None] == np.arange(classes), 1, -1)
    plain = Ridge(0.02).fit(scaled[:40], targets, weights / weights.mean()).predict(scaled[40:])
    gains = (1 / np.bincount(labels[:40]) + 0.01) ** 0.62
    expected = (plain + 1) * gains / np.exp(np.log(gains).mean()) - 1
    found = model.decision_function(images[40:])
    np.testing.assert_allclose(
        found, (expected[:, 1] - expected[:, 0]) / 2 if classes == 2 else expected, atol=1e-3
    )
    linear = model.features(images[40:]) @ model.coef_.T + model.intercept_
    np.testing.assert_allclose(found, linear.squeeze(), atol=1e-3)


def test_leaving_out_is_honest_about_random_labels():
    model = fitted(textures(80, 20, 20), np.arange(80) % 4)
    assert any(candidate["mirrored"] for candidate in model.candidates_)
    assert max(candidate["accuracy"] for candidate in model.candidates_[:-2]) < 0.5
    assert model.predict_proba(textures(40, 20, 20, seed=1)).max(axis=1).mean() < 0.45


@pytest.mark.parametrize("noise", [0, 20])
@pytest.mark.parametrize("shots", [1, 3])
def test_classes_that_differ_only_in_colour(noise, shots, rng):
    colours = np.array([[200, 70, 70], [60, 143, 60], [90, 90, 255]])  # All of one luma.
    labels = np.arange(30) % 3
    images = colours[labels][:, None, None] + rng.normal(0, noise, (30, 24, 24, 1))
    assert fitted(images[: 3 * shots], labels[: 3 * shots]).score(images, labels) == 1


def test_brightness_contrast_and_range_change_nothing(digits):
    images, labels = digits
    model = fitted(images[:50], labels[:50])
    test = images[50:350]
    for changed in (
        test / 255,
        test + 60,
        0.3 * test - 5,
        (test * 4000).astype("u2"),
        test * 1e-60,
    ):
        assert (model.predict(changed) == model.predict(test)).mean() > 0.99


def test_one_image_a_class_and_unbalanced_classes(digits):
    images, labels = digits
    model = fitted(images[:10], labels[:10])
    assert model.score(images[:400], labels[:400]) > 0.6
    assert "right" not in model.summary()
    train = np.r_[np.flatnonzero(labels == 0)[:90], 1, np.flatnonzero(labels == 4)[:3]]
    model = fitted(images[train], labels[train], class_weight="balanced")
    assert "right when left out" in model.summary()
    assert (model.predict(images[labels == 4]) == 4).mean() > 0.7


@pytest.mark.parametrize("classes", [2, 10])
def test_more_images_than_a_gram_matrix_suits(classes, digits):
    images, labels = digits[0], digits[1] % classes
    shifted = [np.roll(images[:1100], step, axis=2) for step in (0, 1, -1)]
    model = fitted(np.concatenate(shifted), np.tile(labels[:1100], 3))
    accuracy = model.score(images[1100:], labels[1100:])
    assert accuracy > 0.96
    assert model.predict_proba(images[1100:]).max(axis=1).mean() == pytest.approx(
        accuracy, abs=0.05
    )


@pytest.mark.parametrize(
    "shape", [(900, 1200, 3), (4, 700), (300, 2), (20, 20, 6), (9, 9, 200), (1, 500)]
)
def test_any_shape(shape):
    images = np.random.default_rng(0).integers(0, 255, (6, *shape), dtype=np.uint8)
    labels = np.arange(6) % 3
    model = fitted(images, labels)
    assert model.score(images, labels) == 1
    assert model.input_shape_[:2] == shape[:2]


def test_threads_change_nothing(digits):
    one, many = (fitted(digits[0][:40], digits[1][:40], n_jobs=n) for n in (1, 3))
    assert np.array_equal(one.predict_proba(digits[0][:9])[8:], many.predict_proba(digits[0][8:9]))


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        (np.ones((4, 9, 9)), {}, "constant"),
        (np.full((4, 9, 9), np.nan), {}, "NaN"),
        (textures(4, 9, 9), {"region": (2, 2, 8, 4)}, "does not lie within .* 9x9"),
        (textures(4, 9, 9), {"region": (2, 2, 0, 4), "network": sn.PCANet()}, "does not lie"),
        (textures(4, 9, 9), {"region": (2, 2)}, "top, left, height, width"),
        (textures(4, 9, 9), {"C": 5}, "C is .* given network"),
        (textures(4, 9, 9), {"tol": 0.1}, "tol is .* given network"),
        (textures(4, 9, 9), {"max_iter": 5}, "max_iter is .* given network"),
    ],
)
def test_bad_input(images, options, message):
    with pytest.raises(ValueError, match=message):
        fitted(images, [0, 0, 1, 1], **options)


def placed_shapes(count, rng, side=96):
    """Bars, crosses and corners, turned, scaled and put anywhere on a noisy belt."""
    shapes = np.zeros((3, 24, 24))
    shapes[0, 9:15], shapes[1, 9:15], shapes[1, :, 9:15], shapes[2, :6], shapes[2, :, :6] = [1] * 5
    labels = np.arange(count) % 3
    images = rng.normal(60, 4, (count, side, side))
    for image, shape in zip(images, shapes[labels], strict=True):
        part = ndimage.rotate(ndimage.zoom(shape, rng.uniform(0.8, 1.2)), rng.uniform(0, 360))
        top, left = rng.integers(6, side - 6 - len(part), 2)
        image[top : top + len(part), left : left + len(part)] += 90 * part
    return images, labels


def test_parts_that_lie_anywhere(rng):
    model = fitted(*placed_shapes(9, rng))
    assert model.candidates_[0]["framing"] != "whole"
    assert model.score(*placed_shapes(60, rng)) > 0.95


def test_a_small_mark_on_a_large_image(rng):
    images, labels = rng.normal(128, 5, (50, 500, 500)), np.arange(50) % 2
    for image in images[1::2]:
        top, left = rng.integers(20, 480, 2)
        image[top : top + 2, left : left + 2] += [[45, -45], [-45, 45]]  # Any shrinking erases it.
    model = fitted(images[:10], labels[:10])
    assert model.candidates_[0]["traits"] == "marks"
    assert model.score(images[10:], labels[10:]) > 0.9


@pytest.mark.parametrize("network", [None, sn.PCANet()])
def test_only_the_region_counts(network, digits, rng, tmp_path):
    def framed(some):
        frames = rng.uniform(0, 16, (len(some), 30, 40))
        frames[:, 5:13, 20:28] = some
        return frames

    images, labels = digits[0][:90], digits[1][:90]
    model = fitted(framed(images[:40]), labels[:40], network=network, region=(5, 20, 8, 8))
    model.save(tmp_path / "m.ssn")
    loaded = sn.load(tmp_path / "m.ssn")
    expected = fitted(images[:40], labels[:40], network=network).decision_function(images[40:])
    np.testing.assert_allclose(loaded.decision_function(framed(images[40:])), expected, atol=1e-5)
    assert loaded.region == (5, 20, 8, 8)
    larger = framed(images[:40]).repeat(2, axis=1).repeat(2, axis=2)
    assert loaded.score(larger, labels[:40]) > 0.8


def test_one_shot_characters():
    runs = np.load(shared("data/omniglot_runs.npz"))
    each = list(zip(runs["train"], runs["test"], runs["answers"], strict=True))[-6:]
    assert np.mean([fitted(a, np.arange(20)).score(b, answers) for a, b, answers in each]) > 0.75


def test_weights_and_size(digits, tmp_path):
    model = fitted(digits[0][:30], digits[1][:30])
    weights = [candidate["weight"] for candidate in model.candidates_]
    assert sum(weights) == pytest.approx(1)
    assert weights == sorted(weights, reverse=True)
    assert len(model.networks_) == len(model.network_inputs(digits[0][:1])) > 0
    model.save(tmp_path / "m.ssn")
    assert (tmp_path / "m.ssn").stat().st_size < 5e6
