"""Ordinary data on which a classifier could be confidently wrong."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import subspacenet as sn
from support import field, orl, split, textures

SETS = ["steel", "cartons", "fashion"]


def fitted(images, labels, **options):
    return sn.SubspaceNetClassifier().fit(images, labels, **options)


def refused(model, images):
    return np.mean(model.predict(images, reject=True) == "unknown")


def as_bytes(values):
    return np.clip(np.round(values), 0, 255).astype(np.uint8)


def ten_classes(name, shots, seed=0):
    images, labels = field(name)
    train, test = (rows[labels[rows] < 10] for rows in split(labels, shots, seed))
    test = np.random.default_rng(0).permutation(test)[:120]
    return images[train], labels[train], images[test], labels[test]


@pytest.mark.parametrize("name", SETS)
def test_bursts_count_once(name, rng):
    images, labels, probes, truth = ten_classes(name, 5)
    plain = fitted(images, labels)
    frames = [images, images, *(np.roll(images, 1, axis) for axis in (1, 2))]
    noisy = [as_bytes(frame + rng.normal(0, 2, frame.shape)) for frame in frames[2:]]
    model = fitted(np.concatenate([*frames[:2], *noisy]), np.tile(labels, 4))
    assert model.held_out_.count < 1.1 * len(images)
    assert model.held_out_.accuracy == pytest.approx(plain.held_out_.accuracy, abs=0.1)
    assert model.score(probes, truth) > plain.score(probes, truth) - 0.03
    assert refused(model, probes) < 0.12


@pytest.mark.parametrize("name", SETS)
def test_one_extra_photo_is_not_calibration(name):
    images, labels, probes, truth = ten_classes(name, 1)
    accuracy = fitted(images, labels).score(probes, truth)
    for extra, label in (images[:1], labels[:1]), (probes[:1], truth[:1]):
        model = fitted(np.concatenate([images, extra]), np.r_[labels, label])
        with pytest.warns(UserWarning, match="rough guess"):
            assert refused(model, probes) < 0.12
        assert model.score(probes, truth) > accuracy - 0.1


@pytest.mark.parametrize("name", SETS)
def test_a_rare_class(name):
    images, labels = field(name)
    few, many = (split(labels, shots, 0)[0] for shots in (2, 10))
    small, results = fitted(images[few], labels[few]), []
    for rare in 1, 4, 6:
        train = np.r_[many[(labels[many] != rare) & (labels[many] < 8)], few[labels[few] == rare]]
        probes = images[np.setdiff1d(np.flatnonzero(labels == rare), train)]
        model = fitted(images[train], labels[train])
        recalls = [np.mean(one.predict(probes) == rare) for one in (model, small)]
        results.append([recalls[0] - recalls[1], refused(model, probes)])
    gain, share = np.mean(results, axis=0)
    assert gain > -0.1
    assert share < 0.2


@pytest.mark.parametrize("name", SETS)
def test_empty_frames_are_unknown_and_small_changes_are_not(name, rng):
    images, labels, probes, truth = ten_classes(name, 5)
    model, shape = fitted(images, labels), probes[:3].shape
    frames = [np.zeros(shape), np.full(shape, 255), rng.normal(5, 2, shape), 0.03 * probes[:3]]
    empty = as_bytes(np.concatenate([*frames, rng.uniform(0, 255, shape)]))
    assert refused(model, empty) == 1
    np.testing.assert_allclose(model.predict_proba(empty[:6]), 1 / len(model.classes_))
    dead, hot = probes.astype(np.uint16) * 16 + 20000, probes.astype(np.uint16) * 16
    dead[:, 9, 9], hot[:, 9, 9] = 0, 65535
    for changed in dead, hot, as_bytes(0.85 * probes):
        assert model.score(changed, truth) > model.score(probes, truth) - 0.02


def letters(count, shape, rng, turn=0, mirror=False, size=60):
    def one():
        image, centre = Image.new("L", (100, 100), 20), 50 + rng.normal(0, 3, 2)
        font = ImageFont.load_default(size * rng.uniform(0.95, 1.05))
        ImageDraw.Draw(image).text(tuple(centre), "b", 220, font, anchor="mm")
        image = image.rotate(turn + rng.normal(0, 4), Image.Resampling.BILINEAR, fillcolor=20)
        return np.asarray(image.resize(shape[::-1]))[:, :: -1 if mirror else 1]

    return as_bytes(np.stack([one() for _ in range(count)]) + rng.normal(0, 2, (count, *shape)))


@pytest.mark.parametrize("change", [{"mirror": True}, {"turn": 180}, {"size": 40}], ids=str)
@pytest.mark.parametrize("data", [orl, lambda: field("steel")], ids=["orl", "steel"])
def test_no_invariance_merges_two_classes(change, data, rng):
    images, labels = data()
    train, shape = split(labels, 3, 0)[0], images.shape[1:]
    one, other = letters(23, shape, rng), letters(23, shape, rng, **change)
    model = fitted(
        np.concatenate([images[train], one[:3], other[:3]]),
        np.r_[labels[train], [100] * 3, [101] * 3],
    )
    assert model.score(np.concatenate([one[3:], other[3:]]), np.repeat([100, 101], 20)) >= 0.95


@pytest.mark.parametrize("noise", [0, 5])
def test_classes_that_differ_only_in_brightness(noise, rng):
    labels = np.arange(45) % 3
    levels = np.array([60, 110, 190])[labels, None, None]
    images = as_bytes(levels + rng.normal(0, noise, (45, 30, 30)))
    assert fitted(images[:12], labels[:12]).score(images, labels) == 1


def test_brightness_is_used_only_where_needed(digits):
    images, labels = digits[0][:400], digits[1][:400]
    assert "brightness" not in fitted(images[:50], labels[:50]).summary()
    dim = (labels == 0) & (np.arange(400) % 2 == 1)
    images, labels = np.where(dim[:, None, None], images / 2, images), np.where(dim, 10, labels)
    train, test = split(labels, 5, 0)
    zeros = test[labels[test] % 10 == 0]
    assert fitted(images[train], labels[train]).score(images[zeros], labels[zeros]) > 0.95


@pytest.mark.parametrize("network", [None, sn.PCANet()])
def test_a_grey_probe_for_a_colour_model(network):
    images = textures(6, 16, 16, 3)
    model = sn.SubspaceNetClassifier(network).fit(images, np.arange(6) % 2)
    for grey in images[..., 0], images[..., [0, 0, 0]]:
        for method in model.predict, model.predict_proba, model.decision_function:
            with pytest.raises(ValueError, match="Image 0 is grey"):
                method(grey)
        assert refused(model, grey) == 1


def test_drawings_in_zeros_and_ones(rng):
    labels, images = np.arange(18) % 3, np.zeros((18, 768, 768), np.uint8)
    for image, label, place in zip(images, labels, rng.integers(300, 460, 18), strict=True):
        image[place, 100:700], image[100:700, place] = label != 0, label != 1
    ones, full = (fitted(images[:9] * top, labels[:9]) for top in (1, 255))
    assert ones.score(images, labels) == full.score(images * 255, labels) == 1


def test_the_usual_size_decides(tmp_path):
    crops = [
        as_bytes(textures(1, side, side, seed=side)[0]) for side in (16, 16, 50, 60, 64, 70, 90)
    ]
    for order in crops, crops[::-1]:
        assert fitted(order, np.arange(7) % 2).input_shape_ == (60, 60, 1)
    for number, crop in enumerate(crops):
        Image.fromarray(crop).save(tmp_path / f"{number}.png")
    assert sn.datasets.scan(tmp_path).shape == (7, 60, 60)


def test_labels_that_would_merge(digits):
    images = digits[0][[0, 10, 1, 11]]
    for labels in [1, 1, "1", "1"], np.array([1, 1, "1", "1"], object):
        with pytest.raises(ValueError, match="mix text and numbers"):
            fitted(images, labels)
    model = fitted(images, ["unknown", "unknown", "one", "one"])
    assert model.predict(images[:1]) == ["unknown"]
    with pytest.raises(ValueError, match="also the answer for a stranger"):
        model.predict(images, reject=True)


def test_classes_that_cannot_be_told_apart(digits, recwarn):
    fitted(digits[0][:50], digits[1][:50])
    assert not recwarn
    with pytest.warns(UserWarning, match="could be luck"):
        fitted(textures(40, 20, 20), np.arange(40) % 4)


@pytest.mark.parametrize("classes", [2, 4])
def test_held_out_is_a_fit_without_the_group(classes, digits):
    rows = np.concatenate([np.flatnonzero(digits[1] == k)[:60:10] for k in range(classes)])
    images, labels, groups = digits[0][rows], digits[1][rows], np.arange(len(rows)) % 3
    model = fitted(images, labels, groups=groups)
    chosen = [one for one in model.candidates_ if one["member"] >= 0]
    shares = np.bincount([one["member"] for one in chosen], [one["weight"] for one in chosen])
    ends = np.cumsum([len(weights) for weights, _ in model.to_engine().heads])
    parts = np.split(model.features(images).toarray().astype(float), ends[:-1], axis=1)
    x = np.hstack(
        [p * np.sqrt(s / p.var(axis=0).sum()) for p, s in zip(parts, shares, strict=True)]
    )
    targets, out = np.where(labels[:, None] == np.arange(classes), 1, -1), groups == 0
    scores = Ridge(0.02).fit(x[~out], targets[~out]).predict(x[out])
    logits = np.log(model.held_out_.probabilities[out])
    found, expected = (v - v.mean(axis=1, keepdims=True) for v in (logits, scores))
    np.testing.assert_allclose(found / found.std(), expected / expected.std(), atol=1e-3)


def test_a_wrong_label_is_named(digits):
    train = split(digits[1], 8, 0)[0]
    labels = digits[1][train].copy()
    labels[3] = 7
    weights = np.r_[0, np.ones(79)]
    held = fitted(digits[0][train], labels, sample_weight=weights).held_out_
    assert 3 in held.suspects()[:2]
    assert (held.labels[0], held.labels[3]) == (None, 0)


@pytest.mark.parametrize("network", [None, sn.PCANet()])
def test_reject_rate_and_probabilities(network, digits):
    train, test = split(digits[1], 20, 0)
    images, labels = digits[0][test[::3]], digits[1][test[::3]]
    for rate in 0.05, 0.25:
        model = sn.SubspaceNetClassifier(network, reject_rate=rate)
        model.fit(digits[0][train], digits[1][train])
        assert refused(model, images) == pytest.approx(rate, abs=0.03 + rate / 4)
    confidence = model.predict_proba(images).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(images, labels), abs=0.05)


def test_strangers():
    images, labels = field("steel")
    train, test = split(labels, 5, 0)
    known = train[labels[train] % 2 == 0]
    novelty = fitted(images[known], labels[known]).novelty_score(images[test])
    assert roc_auc_score(labels[test] % 2, novelty) > 0.85


@pytest.mark.parametrize("classes", [[3, 5], [3, 5, 9]])
def test_negatives(classes, digits, tmp_path):
    images, labels = digits
    train, test = split(labels, 10, 0)
    known, probes = (rows[np.isin(labels[rows], classes)] for rows in (train, test))
    eights = images[test[labels[test] == 8]]
    fitted(images[known], labels[known], negatives=eights[::10]).save(tmp_path / "m.ssn")
    model = sn.load(tmp_path / "m.ssn")
    assert model.classes_.tolist() == classes
    assert refused(model, eights) > max(0.95, refused(fitted(images[known], labels[known]), eights))
    assert refused(model, images[probes]) < 0.15
    assert model.score(images[probes], labels[probes]) > 0.9
    linear = model.features(images[:3]) @ model.coef_.T + model.intercept_
    np.testing.assert_allclose(model.decision_function(images[:3]), linear.squeeze(), atol=1e-3)


@pytest.mark.parametrize(
    ("parameters", "options", "message"),
    [
        ({"reject_rate": 0}, {}, "between 0 and 1"),
        ({"reject_rate": 5}, {}, "between 0 and 1"),
        ({}, {"groups": [1, 2]}, "there are 4 images"),
        ({"network": sn.PCANet()}, {"negatives": textures(1, 9, 9)}, "self-tuning"),
    ],
)
def test_bad_input(parameters, options, message):
    with pytest.raises(ValueError, match=message):
        sn.SubspaceNetClassifier(**parameters).fit(textures(4, 9, 9), [0, 0, 1, 1], **options)


def test_empty_training_frames_and_negatives_loosen_no_limit():
    images, labels = as_bytes(textures(12, 24, 24, 3)), np.arange(12) % 2
    dropped = np.concatenate([0 * images[:1], images[1:]])
    for model in fitted(dropped, labels), fitted(images, labels, negatives=0.0 * images[:1]):
        for frames in 0 * images + 255, images // 25, images.astype(int) // 25, images[..., 0]:
            assert (model.novelty_score(frames) == 1000).all()


def test_near_copies_do_not_depend_on_the_order_of_classes(rng):
    images = textures(1, 50, 50) + 0.2 * textures(300, 50, 50, seed=1)
    labels = np.arange(300) == 299
    assert [fitted(images, y).held_out_.count for y in (labels, ~labels)] == [299, 299]


def test_a_copy_does_not_merge_two_groups(digits):
    rows = np.r_[np.arange(40), 0]
    groups = np.r_[np.arange(40) // 20, 1]
    assert fitted(digits[0][rows], digits[1][rows], groups=groups).held_out_.count > 30


def test_lone_pixels_that_mark_a_class_are_kept(rng):
    images, labels = rng.normal(60, 3, (40, 64, 64)), np.arange(40) % 2
    for image in images[1::2]:
        image[tuple(2 * rng.integers(1, 31, (2, 5)))] = 250
    assert fitted(images[:12], labels[:12]).score(images, labels) == 1
