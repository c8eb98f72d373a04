"""Images that are read in batches, or spread over a Dask cluster."""

import os
import signal

import dask.array as da
import h5py
import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy.sparse import vstack
from sklearn.model_selection import GridSearchCV

import subspacenet as sn
from subspacenet.experiments.papers import reproduce
from support import cosines, textures, write_faces

IMAGES = textures(60, 20, 23) + np.random.default_rng(1).normal(0, 5, (60, 20, 23))
LABELS = np.arange(60) % 4
LEARNERS = [sn.PCANet, sn.SR2D2PCANet, sn.L1TwoD2PCANet, sn.LDANet, sn.ICANet]


def assert_same_filters(found, expected):
    # LDA divides by small variances, which magnifies rounding.
    for a, b in zip(found.filters_, expected.filters_, strict=True):
        assert cosines(a, b).min() > (0.9999 if isinstance(found, sn.LDANet) else 1 - 1e-6)


@pytest.mark.parametrize("network", LEARNERS)
def test_batches_give_the_same_network(network):
    def read():
        return np.split(IMAGES, [1, 25])

    net = network().fit(read, LABELS)
    assert_same_filters(net, network().fit(IMAGES, LABELS))
    assert (net.transform(read) != net.transform(IMAGES)).nnz == 0
    assert (vstack(list(net.transform_batches(read, 7))) != net.transform(IMAGES)).nnz == 0


def test_folders_and_hdf5(tmp_path, monkeypatch):
    monkeypatch.setattr("subspacenet._input.batches._BATCH_VALUES", 20_000)
    folder = write_faces(tmp_path / "faces")
    images, labels = sn.datasets.load(folder)
    model = sn.SubspaceNetClassifier(sn.PCANet()).fit(folder, labels)
    with h5py.File(tmp_path / "images.h5", "w") as file:
        for source in (folder, sn.datasets.scan(folder), file.create_dataset("x", data=images)):
            assert_same_filters(sn.PCANet().fit(source), model.network_)
            assert np.array_equal(model.decision_function(source), model.decision_function(images))


def test_a_source_that_cannot_be_read_again():
    once = iter(np.split(IMAGES, 6))
    with pytest.raises(ValueError, match="readable again"):
        sn.PCANet().fit(lambda: once)
    with pytest.raises(ValueError, match="readable again"):
        sn.PCANet().fit(lambda: (batch for batch in once))


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as connection:
        yield connection


@pytest.mark.parametrize("network", [sn.SR2D2PCANet, sn.LDANet, sn.ICANet])
def test_dask_fit_and_transform(network, client):
    spread = da.from_array(IMAGES, chunks=(17, 10, 23))
    net = network().fit(spread, LABELS)
    assert_same_filters(net, network().fit(IMAGES, LABELS))
    assert (net.transform(spread).compute() != net.transform(IMAGES)).nnz == 0


def test_dask_fit_survives_a_killed_worker(client, tmp_path):
    def kill_once(block, block_id=None):
        if block_id[0] == 2 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    spread = da.from_array(IMAGES, chunks=(15, -1, -1)).map_blocks(kill_once, meta=IMAGES[:0])
    net = sn.L1TwoD2PCANet(n_filters=(2, 1)).fit(spread)
    assert (tmp_path / "killed").exists()
    assert_same_filters(net, sn.L1TwoD2PCANet(n_filters=(2, 1)).fit(IMAGES))


def test_sweeps_run_on_the_cluster(client, digits, tmp_path):
    grid = {"network__block_size": [8, 3]}
    search = GridSearchCV(sn.SubspaceNetClassifier(sn.PCANet(3)), grid, cv=2, n_jobs=-1)
    expected = search.set_params(n_jobs=1).fit(digits[0][:200], digits[1][:200]).best_score_
    folder = write_faces(tmp_path / "faces")
    options = {"dataset": "other", "shots": [2], "repeats": 1}
    with joblib.parallel_config(backend="dask"):
        assert (
            search.set_params(n_jobs=-1).fit(digits[0][:200], digits[1][:200]).best_score_
            == expected
        )
        reproduce("stages", folder, tmp_path / "cluster", **options)
    reproduce("stages", folder, tmp_path / "local", **options)
    cluster, local = (
        next(tmp_path.glob(f"{name}/*.csv")).read_text() for name in ("cluster", "local")
    )
    assert cluster == local


def test_a_lazy_transform_keeps_the_filters_that_it_was_given():
    images = textures(8, 12, 12)
    network = sn.PCANet().fit(images)
    expected, lazy = network.transform(images), network.transform(da.from_array(images, 4))
    batches = network.transform_batches(images, 3)
    network.fit(images.transpose(0, 2, 1) ** 2)
    assert (lazy.compute(scheduler="sync") != expected).nnz == 0
    assert (vstack(list(batches)) != expected).nnz == 0
