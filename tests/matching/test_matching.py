"""Distances, verification, whitening and the matcher, against scikit-learn and NumPy."""

import json
import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise, roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import subspacenet as sn
from subspacenet import _engine
from subspacenet.matching import _rows, chi2_distances, cosine_distances, pair_scores, verification
from support import ROOT

ORACLES = {
    "chi2": lambda a, b: -pairwise.additive_chi2_kernel(a, b),
    "cosine": pairwise.cosine_distances,
}
DISTANCES = {"chi2": chi2_distances, "cosine": cosine_distances}
SETTINGS = [("chi2", None), ("cosine", None), ("cosine", 10)]


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


@pytest.fixture
def counts(rng):
    values = rng.poisson(0.4, (40, 301)).astype(float)
    values[3] = 0
    return values


@pytest.fixture
def few(digits):
    return digits[0][:120], digits[1][:120]


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix, sp.csr_array, sp.coo_array])
@pytest.mark.parametrize("metric", ORACLES)
def test_distances(metric, form, counts):
    distances, oracle, a, b = DISTANCES[metric], ORACLES[metric], counts[:21], counts[19:]
    assert_close(distances(form(a), form(b)), oracle(a, b))
    assert_close(distances(form(a)), oracle(a, a.copy()))
    assert_close(pair_scores(form(a), form(b), metric), -oracle(a, b).diagonal())


@pytest.mark.parametrize("mean", [0.05, 1])
@pytest.mark.parametrize(("m", "n"), [(1, 700), (700, 1), (31, 33), (45, 130), (130, 45)])
@pytest.mark.parametrize("metric", ORACLES)
def test_distances_at_any_size_and_density(metric, m, n, mean, rng):
    a, b = (np.sqrt(rng.poisson(mean, (rows, 2500))) for rows in (m, n))
    a[:, :77] = b[0, :300] = 0
    b[-1] = b[0]
    found = DISTANCES[metric](a, b, n_jobs=3)
    assert_close(found, ORACLES[metric](a, b))
    assert np.array_equal(found, DISTANCES[metric](a, b, n_jobs=1))
    assert np.array_equal(found[:, 0], found[:, -1])
    assert_close(DISTANCES[metric](b[:130]), DISTANCES[metric](b[:130], b[:130].copy()))


def test_unsorted_and_repeated_entries_are_read_but_not_changed():
    rows = sp.csr_matrix((np.float32([1, 2, 3]), [2, 0, 2], [0, 3]), shape=(1, 3))
    assert_close(chi2_distances(rows, [[2, 0, 4]]), 0)
    assert rows.indices.tolist() == [2, 0, 2]


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (chi2_distances, ([[1, -1]],), "negative"),
        (chi2_distances, ([1, 2],), "2D array"),
        (chi2_distances, (sp.csr_matrix((1, 2**31)),), "fewer than"),
        (cosine_distances, ([[1, np.nan]],), "finite|NaN"),
        (cosine_distances, ([[1, 2]], [[1, 2, 3]]), "features|width|columns"),
        (pair_scores, ([[1]], [[1], [2]]), "one shape"),
        (pair_scores, ([[1]], [[1]], "l2"), "metric must be"),
        (verification, ([1, 2], [True]), "one flag for each"),
        (verification, ([1, 2], [1, 2]), "only True and False"),
        (verification, ([1, 2], [1, 1]), "both same and different"),
        (verification, ([1, np.nan], [1, 0]), "NaN"),
        (sn.WhitenedPCA(3).fit, (np.eye(3),), "only 2 directions"),
        (sn.WhitenedPCA().fit, (np.full((5, 9), 0.1),), "do not vary"),
        (sn.WhitenedPCA(2).fit, (1e-21 * np.eye(9),), "do not vary in float32"),
        (sn.WhitenedPCA(2).fit, (np.ones((500, 9)),), "do not vary"),
        (sn.WhitenedPCA(5).fit, (np.tile(np.eye(3), (200, 1)),), "only 2 directions"),
        (sn.WhitenedPCA(5).fit, (np.tile(np.eye(3), (200, 1)) + 0.1,), "only 2 directions"),
    ],
)
def test_bad_input(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)


def test_verification(rng):
    same = np.arange(1000) < 200
    scores = rng.normal(2 * same)
    result = verification(scores, same)
    assert result.auc == pytest.approx(roc_auc_score(same, scores))
    accepted = scores >= result.threshold
    for rate in (accepted[~same].mean(), 1 - accepted[same].mean()):
        assert rate == pytest.approx(result.equal_error_rate, abs=1 / 200)


@pytest.mark.parametrize(
    ("scores", "rate", "threshold"), [([4, 3, 2, 1], 0, 3), ([1, 2, 3, 4], 1, 3), ([1] * 4, 0.5, 1)]
)
def test_extreme_verifications(scores, rate, threshold):
    result = verification(scores, [1, 1, 0, 0])
    assert (result.equal_error_rate, result.threshold) == (rate, threshold)


@pytest.mark.parametrize(("asked", "kept"), [(5, 5), (None, 29)])
def test_whitening(asked, kept, counts):
    ours = sn.WhitenedPCA(asked).fit(sp.csr_matrix(counts[:30]))
    oracle = PCA(kept, whiten=True, svd_solver="full").fit(counts[:30])
    found, expected = ours.transform(sp.csr_matrix(counts)), oracle.transform(counts)
    assert_close(found * np.sign((found * expected).sum(axis=0)), expected)
    assert_close(ours.explained_variance_, oracle.explained_variance_)


@pytest.mark.parametrize("mean", [0.01, 2])
@pytest.mark.parametrize("probes", [1, 100])
def test_a_few_components_of_many_samples(mean, probes, rng):
    values = rng.poisson(mean, (1000, 300)) * 0.98 ** np.arange(300)
    known, unknown = values[:900], values[-probes:]
    ours, oracle = sn.WhitenedPCA(9).fit(known), PCA(9, whiten=True, svd_solver="full").fit(known)
    signs = np.sign((ours.transform(known) * oracle.transform(known)).sum(axis=0))
    assert_close(ours.transform(unknown) * signs, oracle.transform(unknown))


@pytest.mark.parametrize("mean", [0.01, 0.5])
def test_whitening_more_rows_than_one_batch(mean, rng):
    values = rng.poisson(mean, (30_000, 200)).astype(np.float32)
    ours = sn.WhitenedPCA(150).fit(values[:600])
    expected = values @ (values[:600].T @ ours.dual_coef_) - ours.offset_
    assert_close(ours.transform(values), expected)


@pytest.mark.parametrize("kind", ["copies", "identity", "tiles", "noise", "tiny"])
def test_repeated_and_tiny_variances(kind, rng):
    values = {
        "copies": np.kron(np.eye(8), rng.poisson(3, (120, 9))),
        "identity": np.eye(800),
        "tiles": np.tile(np.eye(20), (40, 1)),
        "noise": rng.poisson(3, (800, 300)),
        "tiny": rng.poisson(3, (800, 30)) * 1e-15,
    }[kind]
    ours, oracle = sn.WhitenedPCA(15), PCA(15, svd_solver="full").fit(values)
    whitened = ours.fit_transform(values)
    np.testing.assert_allclose(ours.explained_variance_, oracle.explained_variance_, rtol=1e-5)
    assert_close(np.cov(whitened.T), np.eye(15))
    assert np.array_equal(whitened, ours.fit_transform(values))


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_whitening_stays_sparse(counts):
    narrow = sp.csr_matrix(counts)
    wide = sp.csr_matrix((narrow.data, narrow.indices * 3000, narrow.indptr), shape=(40, 10**6))
    one_dense_component = 8 * wide.shape[1]
    assert peak_bytes(lambda: sn.WhitenedPCA(5).fit_transform(wide)) < one_dense_component


@parametrize_with_checks([sn.WhitenedPCA()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("metric", "components"), SETTINGS)
def test_matcher(metric, components, few, monkeypatch):
    monkeypatch.setattr(_rows, "_BATCH_VALUES", 1)
    images, labels = few
    matcher = sn.Matcher(sn.PCANet(), metric, components).fit(images[:40], labels[:40])
    matcher.enroll(images[40:70], labels[40:70])
    features = sn.PCANet().fit(images[:40]).transform(images).toarray().astype(float)
    if components:
        pca = PCA(components, whiten=True, svd_solver="full")
        features = pca.fit(features[:40]).transform(features)
    expected = ORACLES[metric](features[70:], features[:70])
    distances, rows = matcher.kneighbors(images[70:], 3)
    assert_close(distances, np.sort(expected)[:, :3])
    assert_close(distances, np.take_along_axis(expected, rows, axis=1))
    assert np.array_equal(matcher.predict(images[70:]), labels[rows[:, 0]])


def test_one_identity_at_a_time_and_ties(few):
    images = few[0]
    matcher = sn.Matcher().fit(images[:1], ["a"]).enroll(images[1:2], ["longer"])
    matcher.enroll(images[:1], ["twin"])
    assert matcher.classes_.tolist() == ["a", "longer", "twin"]
    assert matcher.predict(list(images[:2])).tolist() == ["a", "longer"]


def test_memory_does_not_grow_with_the_probes(digits, monkeypatch):
    monkeypatch.setattr(_rows, "_BATCH_VALUES", 2**14)
    images, labels = digits
    matcher = sn.Matcher().fit(images[:300], labels[:300])
    assert peak_bytes(lambda: matcher.predict(images)) < len(images) * 300 * 8 / 4


def test_failed_calls_change_nothing(few):
    images, labels = few
    matcher = sn.Matcher(sn.PCANet(), "cosine", 10).fit(images, labels)
    before = pickle.dumps(matcher)
    for call, arguments, cause in [
        (matcher.fit, (images[:5], labels[:5]), "only 4 directions"),
        (matcher.enroll, (images, labels[:5]), "inconsistent numbers"),
        (matcher.enroll, (images[:1], ["text"]), "text and numbers"),
        (matcher.enroll, (images * np.nan, labels), "NaN|finite"),
        (matcher.enroll, ([], []), "no images"),
        (matcher.kneighbors, (images, 121), "gallery has 120"),
        (sn.Matcher().enroll, few, "not fitted"),
        (sn.Matcher(metric="l2").fit, few, "metric must be"),
        (sn.Matcher(n_components=3).fit, few, "needs metric"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call(*arguments)
    assert pickle.dumps(matcher) == before


@pytest.mark.parametrize(("metric", "components"), SETTINGS)
def test_round_trip(metric, components, few, tmp_path):
    images, labels = few[0], few[1].astype(str)
    matcher = sn.Matcher(sn.PCANet(normalization="sqrt"), metric, components)
    matcher.fit(images[:40], labels[:40]).save(tmp_path / "m.ssn")
    both = [m.enroll(images[40:60], labels[40:60]) for m in (matcher, sn.load(tmp_path / "m.ssn"))]
    np.testing.assert_array_equal(*(m.kneighbors(images, 2) for m in both))
    np.testing.assert_array_equal(*(m.predict(images) for m in both), strict=True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda state: state["labels_"].update(shape=[10**12]), "claims shape"),
        (lambda state: state["labels_"].update(dtype="|O"), "must be numbers"),
        (lambda state: state["labels_"].update(base64="!"), "base64"),
        (lambda state: state.update(labels_=state["classes_"]), "does not fit its labels"),
        (lambda state: state["gallery_"]["csr"][3].update(tuple=[30, 2]), "must be < 2"),
        (lambda state: state["gallery_"]["csr"][3].update(tuple=[9, 256]), "index pointer"),
        (lambda state: state["gallery_"].update(csr=[[], [], [0, 9, 0], [2, 2]]), "decrease"),
        (lambda state: state["network_"].update(estimator="matching"), "no estimator"),
    ],
)
def test_damaged_notes_of_version_1(damage, cause, tmp_path):
    path = tmp_path / "m.ssn"
    model, text = _engine.load_model(ROOT / "tests/models/v1-matcher.ssn")
    notes = json.loads(text)
    damage(notes["state"])
    _engine.save_model(path, model, json.dumps(notes))
    with pytest.raises(ValueError, match=f"notes are invalid.*{cause}"):
        sn.load(path)
