"""RSSPCA against the authors' program and a dense oracle."""

from functools import cache
from itertools import product

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.io import loadmat
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning

import subspacenet as sn
from oracle import grid_graph, rsspca
from subspacenet.experiments import occlude, recognition_accuracy, reconstruction_error
from support import cosines, shared, textures


@cache
def golden():
    return dict(np.load(shared("golden/rsspca_orl.npz")))


@cache
def faces(name):
    data = loadmat(shared(f"data/{name}.mat"))
    return data["x"].transpose(2, 0, 1), data["label"].ravel()


# Strong penalties take a few components to the paper's limit of 100 iterations.
may_stop_early = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@may_stop_early
@pytest.mark.parametrize("setting", range(7))
def test_golden_components(setting, isa):
    pca = sn.RSSPCA(30, *golden()["etas"][setting], deflation="paper").fit(golden()["images"])
    assert cosines(pca.components_, golden()["components"][setting]).min() > 0.9999


@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        (PCA(30, svd_solver="full"), 1281),
        (sn.PCAL1(30, deflation="paper"), 1210),
        (sn.RSPCA(30, 1e-3, deflation="paper"), 1210),
        (sn.RSMPCA(30, 10**-0.2, deflation="paper"), 1158),
        (sn.RSSPCA(30, 1e-3, 1, deflation="paper"), 1158),
    ],
)
def test_reconstruction_protocol(estimator, expected):
    errors = reconstruction_error(estimator, golden()["images"], golden()["occluded"])
    assert errors.mean() == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize(
    ("shape", "channel_axis"),
    [((37,), None), ((7, 8), None), ((4, 5, 3), None), ((6, 5, 3), 2), ((2, 4, 7), 0),
     ((1, 9), None), ((3, 2, 3, 4), None)],
)  # fmt: skip
@pytest.mark.parametrize(("eta1", "eta2", "p"), [(0.1, 2, 1), (0, 30, 2), (0.2, 0, 1.5)])
@pytest.mark.parametrize("deflation", ["orthogonal", "paper"])
def test_grids(shape, channel_axis, eta1, eta2, p, deflation, rng, isa):
    samples = rng.normal(size=(25, *shape)).cumsum(axis=-1)
    axis = None if channel_axis is None else channel_axis + 1
    pca = sn.RSSPCA(3, eta1, eta2, p=p, deflation=deflation, image_shape=shape, channel_axis=axis)
    expected = rsspca(samples, 3, eta1, eta2, grid_graph(shape, channel_axis), p, deflation)
    assert cosines(pca.fit(samples).components_, expected).min() > 0.999999


def awkward_samples(kind, rng):
    smooth = textures(300, 15, 20).astype(float)
    if kind == "bytes":
        return (2 * smooth[:90] - 70).clip(0, 255).astype(np.uint8)
    if kind == "weak components":
        return smooth + 1e4 * smooth.std() * rng.normal(size=(300, 1, 1))
    if kind == "an outlier":
        return smooth * np.where(np.arange(300) == 7, 1e3, 1)[:, None, None]
    return smooth * {"plain": 1, "tiny": 1e-50, "huge": 1e50}[kind]


@pytest.mark.parametrize(
    "kind", ["plain", "tiny", "huge", "bytes", "weak components", "an outlier"]
)
@pytest.mark.parametrize("eta1", [0, 0.1])
def test_coarse_products_change_no_component(kind, eta1, rng, isa):
    samples = awkward_samples(kind, rng)
    expected = rsspca(samples, 5, eta1, 0, grid_graph((15, 20)))
    assert cosines(sn.RSPCA(5, eta1).fit(samples).components_, expected).min() > 0.999999


@pytest.mark.parametrize("side", [1 - 1e-6, 1 + 1e-6])
@pytest.mark.parametrize("steps", range(2, 8))
def test_a_change_next_to_the_tolerance_stops_exactly(steps, side, isa):
    samples = textures(60, 14, 14).reshape(60, -1).astype(float)
    centred = samples - samples.mean(axis=0)
    w = np.linalg.svd(centred, full_matrices=False)[2][0]
    changes = []
    for _ in range(30):
        scores = centred @ w
        w = np.sign(scores) @ centred * np.abs(w) / (np.abs(w) + 1)
        w /= np.linalg.norm(w)
        changes.append(abs(np.linalg.norm(centred @ w) / np.linalg.norm(scores) - 1))
    tol = changes[steps] * side
    assert sn.RSPCA(1, 1, tol=tol).fit(samples).n_iter_ == 1 + np.argmax(np.array(changes) <= tol)


@pytest.mark.parametrize("rows", [50, 250])
@pytest.mark.parametrize("seed", range(5))
def test_every_copy_of_a_repeated_variance_is_found(rows, seed):
    samples = np.kron(np.eye(8), np.random.default_rng(seed).poisson(3, (rows, 40)))
    ours, theirs = sn.PCAL1(15, p=2, max_iter=1), PCA(15, svd_solver="full")
    found, expected = (pca.fit(samples).explained_variance_ for pca in (ours, theirs))
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def test_repeated_variances_that_use_up_the_rank():
    samples = np.kron(np.eye(6), np.ones((50, 60)))
    found = sn.PCAL1(5, p=2, max_iter=1).fit(samples).explained_variance_
    np.testing.assert_allclose(found, np.full(5, 50 * 60 / 299))


def test_signs_too_faint_for_sixteen_bits(rng, isa):
    strong = rng.normal(size=(200, 150)).cumsum(axis=1)
    first = np.linalg.svd(strong, full_matrices=False)[2][0]
    faint = rng.normal(size=(8, 150))
    faint += np.outer(1e-7 - faint @ first, first)  # Their scores are 1e-7.
    half = np.concatenate([strong, faint])
    samples = np.concatenate([half, -half])
    found = sn.PCAL1(1, max_iter=1).fit(samples).components_
    assert cosines(found, [np.sign(half @ first) @ half]).min() > 1 - 1e-12


def test_bright_bytes_keep_their_faint_components(rng, isa):
    # Three bright samples give the largest sums of products, and differ as little as bytes can.
    samples = np.zeros((300, 2100), np.uint8)
    samples[:3] = 255 - rng.integers(0, 2, (3, 2100))
    ours, theirs = sn.PCAL1(3, p=2, max_iter=1), PCA(3, svd_solver="full")
    assert cosines(ours.fit(samples).components_, theirs.fit(samples).components_).min() > 1 - 1e-12


def test_own_graph(rng, isa):
    samples, weights = rng.normal(size=(90, 30)), sp.random(30, 30, 0.1, random_state=0)
    pca = sn.RSSPCA(4, 0.05, 3, graph=weights + weights.T).fit(samples)
    expected = rsspca(samples, 4, 0.05, 3, (weights + weights.T).toarray())
    assert cosines(pca.components_, expected).min() > 0.999999


@pytest.mark.parametrize("eta1", [0, 0.05])
@pytest.mark.parametrize("graph", [None, grid_graph((8, 9))])
def test_mask(eta1, graph, rng):
    samples, mask = textures(30, 8, 9), rng.random((8, 9)) < 0.7
    kept = mask.ravel()
    expected = rsspca(samples[:, mask], 3, eta1, 2, grid_graph((8, 9))[kept][:, kept])
    samples[:, ~mask] = np.nan
    pca = sn.RSSPCA(3, eta1, 2, mask=mask, graph=graph).fit(samples)
    assert cosines(pca.components_[:, kept], expected).min() > 0.999999
    assert not pca.components_[:, ~kept].any()
    assert np.isfinite(pca.transform(samples)).all()


@pytest.mark.parametrize("shape", [(40, 300), (700, 150)])
def test_p_two_is_pca(shape, rng):
    samples = rng.normal(size=shape).cumsum(axis=1)
    ours, theirs = sn.PCAL1(5, p=2).fit(samples), PCA(5, svd_solver="full").fit(samples)
    assert cosines(ours.components_, theirs.components_).min() > 1 - 1e-9
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)


def test_reconstruction_and_variance_are_least_squares():
    images = textures(40, 12, 13)
    pca = sn.RSSPCA(6, 0.3, 20).fit(images)
    centred = images.reshape(40, -1) - pca.mean_
    expected = centred @ np.linalg.pinv(pca.components_) @ pca.components_
    rebuilt = pca.inverse_transform(pca.transform(images))
    np.testing.assert_allclose(rebuilt, (expected + pca.mean_).reshape(images.shape))
    assert pca.explained_variance_ratio_.sum() == pytest.approx(
        (expected**2).sum() / (centred**2).sum()
    )
    errors = reconstruction_error(pca, images, np.array([], int), least_squares=True)
    assert errors[-1] == pytest.approx(np.linalg.norm(centred - expected, axis=1).mean())


def test_true_zeros():
    assert (sn.RSPCA(3, 1).fit(textures(40, 12, 13)).components_ == 0).mean() > 0.7


@pytest.mark.parametrize("etas", list(product([0, 1e-6, 1, 1e6], repeat=2)))
@pytest.mark.parametrize("deflation", ["orthogonal", "paper"])
def test_constant_pixels_duplicates_and_extreme_etas(etas, deflation, digits):
    images = np.concatenate([digits[0][:30]] * 2)
    for count in (1, 12):
        pca = sn.RSSPCA(count, *etas, deflation=deflation).fit(images)
        np.testing.assert_allclose(np.linalg.norm(pca.components_, axis=1), 1)
        assert np.abs(pca.inverse_transform(pca.transform(images))).max() < 100
        assert 0 <= pca.explained_variance_ratio_.sum() <= 1


def test_threads_and_batches_change_nothing():
    images = textures(150, 50, 41)
    one, many = (sn.RSSPCA(4, n_jobs=n).fit(images) for n in (1, 3))
    assert np.array_equal(one.components_, many.components_)
    assert np.array_equal(one.transform(images)[77:78], many.transform(images[77:78]))


@may_stop_early
def test_strong_smoothing_keeps_components_apart():
    images, labels = faces("orl_56x46")
    assert recognition_accuracy(sn.RSSPCA(30, 1e-3, 1000), images, labels, 7).mean() >= 0.87
    for etas in product([1e-3, 0.25, 10], [0.1, 100, 1000]):
        w = sn.RSSPCA(30, *etas).fit(images).components_
        assert np.abs(w @ w.T - np.eye(30)).max() < 0.999


def test_search_for_reconstruction():
    search = sn.RSSPCACV(30)
    assert reconstruction_error(search, golden()["images"], golden()["occluded"]).mean() <= 1170


def test_search_for_recognition():
    images, labels = faces("orl_56x46")
    ours, pca = (
        np.mean([recognition_accuracy(model, images, labels, 7, seed=s) for s in range(2)])
        for model in (sn.RSSPCACV(30), PCA(30, svd_solver="full"))
    )
    assert ours > pca


def test_search_scores_match_single_fits(digits, monkeypatch):
    monkeypatch.setattr("subspacenet.decomposition.scores._DISTANCES_AT_ONCE", 500)
    images, labels = digits[0][:60], digits[1][:60]
    search = sn.RSSPCACV(3, eta1s=[0, 0.1], eta2s=[0, 1, 5]).fit(images, labels)
    scores = sn.RSSPCA(3, 0.1, 5).fit_transform(images)
    distances = ((scores[:, None] - scores) ** 2).cumsum(axis=2)
    distances[np.diag_indices(60)] = np.inf
    same = (labels[:, None] == labels)[..., None]
    friend, stranger = (np.where(s, distances, np.inf).min(axis=1) for s in (same, ~same))
    assert search.scores_[1, 2] == pytest.approx(np.mean((stranger - friend) / (stranger + friend)))
    best = sn.RSSPCA(3, search.eta1_, search.eta2_).fit(images)
    assert np.array_equal(search.components_, best.components_)


def test_occlusion():
    images = textures(20, 30, 40)
    covered, chosen = occlude(images, 0.25, (10, 20), centred=True)
    changed = covered != images
    assert np.array_equal(np.flatnonzero(changed.any(axis=(1, 2))), chosen)
    assert len(chosen) == 5
    assert changed[chosen, 10:20, 10:30].sum() == changed.sum() > 990
    assert set(covered[changed]) == {images.min(), images.max()}


IMAGES = textures(6, 4, 5)


@pytest.mark.parametrize(
    ("estimator", "samples", "message"),
    [
        (sn.RSSPCA(eta1=-1), IMAGES, "eta1"),
        (sn.RSSPCA(eta2=np.inf), IMAGES, "eta2"),
        (sn.RSSPCACV(eta2s=[np.nan]), IMAGES, "eta2s"),
        (sn.RSSPCA(6), IMAGES, "rank"),
        (sn.RSSPCA(3), IMAGES[[0, 1, 2] * 5], "rank of the centred data, which is 2"),
        (sn.RSSPCA(1), np.full((9, 4, 5), 0.1), "rank"),
        (sn.RSSPCA(p=0.5), IMAGES, "p must"),
        (sn.RSSPCA(deflation="none"), IMAGES, "deflation"),
        (sn.RSSPCA(), IMAGES * np.nan, "NaN"),
        (sn.RSSPCA(), IMAGES.reshape(6, -1), "image_shape"),
        (sn.RSSPCA(image_shape=(3, 7)), IMAGES.reshape(6, -1), "does not fit"),
        (sn.PCAL1(), textures(6, 4, 5, 3), "colour images or volumes"),
        (sn.RSSPCA(mask=np.ones((5, 4))), IMAGES, "mask"),
        (sn.RSSPCA(graph=np.eye(7)), IMAGES, "graph has shape"),
        (sn.RSSPCA(graph=np.eye(20, k=1)), IMAGES, "not symmetric"),
        (sn.RSSPCA(graph=-grid_graph((4, 5))), IMAGES, "negative"),
    ],
)
def test_bad_input(estimator, samples, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(samples)


def test_warns_when_stopped_early(digits):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        sn.RSSPCA(3, max_iter=2).fit(digits[0])
