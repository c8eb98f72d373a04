"""The papers' studies, on small generated data."""

import csv
import json
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import subspacenet as sn
from subspacenet.cli import app
from subspacenet.cli.reproduce import Study
from subspacenet.experiments import occlude, papers, split
from subspacenet.experiments.papers import _cnn, _data, _networks, _published
from subspacenet.experiments.papers._runner import Trial, run
from subspacenet.experiments.papers._study import Setup
from support import textures


def faces(classes, each, shape):
    """A texture for each class under enough noise that accuracy is neither chance nor perfect."""
    labels = np.repeat(np.arange(classes), each)
    images = 0.4 * textures(classes, *shape)[labels] + textures(len(labels), *shape, seed=1)
    return images.clip(0, 255).astype(np.uint8), labels


def saved(folder, images, labels):
    np.savez(folder / "data.npz", images=images, labels=labels)
    return folder / "data.npz"


def study(name, data, **options):
    return papers.reproduce(name, data, data.parent / "out", **{"dataset": "other", **options})


def figures(report):
    return {(row.method, row.setting): row.ours for row in report.rows}


def score(network, images, labels, train, test, known=None):
    known = images[train] if known is None else known
    model = sn.SubspaceNetClassifier(network).fit(known, labels[train])
    return model.score(images[test], labels[test])


def invoke(*arguments):
    return CliRunner().invoke(app, ["reproduce", *map(str, arguments)], catch_exceptions=False)


IMAGES, LABELS = faces(5, 8, (20, 16))


@pytest.fixture
def data(tmp_path):
    return saved(tmp_path, IMAGES, LABELS)


def test_accuracy_is_the_mean_over_seeded_splits(data):
    report = study("accuracy", data, shots=[3, 2], repeats=2)
    scores = [score(sn.PCANet(), IMAGES, LABELS, *split(LABELS, 2, seed)) for seed in (0, 1)]
    assert 0.2 < np.mean(scores) < 1
    expected = ("PCANet", 2, np.mean(scores), np.std(scores, ddof=1), 2, None, "")
    assert report.rows[0] == expected
    with (data.parent / "out/accuracy-other.csv").open() as file:
        assert [float(row["ours"]) for row in csv.DictReader(file)] == [r.ours for r in report.rows]
    assert len(report.rows) == 14
    assert Image.open(data.parent / "out/accuracy-other.png").format == "PNG"


@pytest.mark.parametrize(
    ("name", "cell", "noise"),
    [
        ("occlusion", ("SR2D2PCANet", 40), {"share": 0.4, "size": (28, 27)}),
        ("fixed-occlusion", ("SR2D2PCANet", 2), {"share": 1, "size": (40, 40), "centred": True}),
    ],
)
def test_occlusion_covers_only_training_images(tmp_path, name, cell, noise):
    images, labels = faces(5, 8, (44, 42))
    report = study(name, saved(tmp_path, images, labels), shots=[2], repeats=1)
    train, test = split(labels, 2)
    known = occlude(images[train], **noise)[0]
    assert figures(report)[cell] == score(sn.SR2D2PCANet(), images, labels, train, test, known)


def test_sparsity_has_one_entry_in_a_loading(data):
    network = sn.SR2D2PCANet(7, (2, 2), n_nonzero=1)
    expected = score(network, IMAGES, LABELS, *split(LABELS, 5))
    assert figures(study("sparsity", data, repeats=1))["SR2D2PCANet", 7] == expected


def test_stages_makes_each_stage_sparse(data):
    found = figures(study("stages", data, shots=[2], repeats=1))
    networks = [sn.SR2D2PCANet(sparse_stages=which) for which in (0, 1, (0, 1))]
    assert list(found.values()) == [score(n, IMAGES, LABELS, *split(LABELS, 2)) for n in networks]


def test_a_refused_network_is_reported(tmp_path, monkeypatch):
    data = saved(tmp_path, IMAGES + 1.0, LABELS)  # With no black, every response is positive.
    useless = sn.SRC2D2PCANet(n_nonzero=1, sparse_stages=(0, 1))
    monkeypatch.setitem(_networks.NETWORKS, "SRC2D2PCANet", useless)
    report = study("accuracy", data, shots=[2], repeats=2)
    assert report.rows[-1] == ("SRC2D2PCANet", 2, None, None, 0, None, "2 of 2 refused")
    assert report.grid()[-1] == ["SRC2D2PCANet", "2 of 2 refused"]
    assert "same codes for every image" in report.notes[-1]


def test_natural_noise_trains_on_disguises_and_tests_on_plain_shots(tmp_path):
    images, labels = faces(4, 26, (20, 16))
    (folder := tmp_path / "ar").mkdir()
    for index, image in enumerate(images):
        person = ["M-001", "M-002", "W-001", "W-002"][index // 26]
        Image.fromarray(image).save(folder / f"{person}-{index % 26 + 1:02}.bmp")
    report = study("natural-noise", folder, dataset=None, size=(20, 16))
    shot = np.arange(len(images)) % 13 + 1
    expected = score(sn.PCANet(), images, labels, shot > 10, shot < 5)
    assert report.rows[1] == ("PCANet", "scarf", expected, None, 1, 0.675, "")
    assert "The paper had 2600 images of 165x120 in 100 classes" in report.notes[1]


def test_large_classes_are_thinned_to_evenly_spaced_views(tmp_path):
    views = np.arange(144, dtype=np.uint8)[:, None, None] * np.ones((4, 4), np.uint8)
    path = saved(tmp_path, views, np.repeat([0, 1], 72))
    kept = _data.prepare(path, _published.NETWORK_SETS["coil"], (4, 4), None, 1).images[:, 0, 0]
    assert kept.tolist() == [*range(0, 70, 5), *range(72, 142, 5)]


@pytest.mark.parametrize(
    ("name", "best", "protocol"),
    [
        ("reconstruction", min, lambda e: sn.experiments.reconstruction_error(e, IMAGES)),
        ("recognition", max, lambda e: sn.experiments.recognition_accuracy(e, IMAGES, LABELS, 7)),
    ],
)
def test_rsspca_is_scored_at_the_papers_etas_and_over_a_sweep(data, name, best, protocol):
    report = study(name, data, dataset="orl", size=(20, 16), step=4, repeats=1)
    published = getattr(_published, name.upper())["orl"]["RSSPCA"]
    estimator = sn.RSSPCA(30, *(10.0**lg for lg in published.lg_etas), deflation="paper")
    assert figures(report)["RSSPCA", "paper's setting"] == pytest.approx(protocol(estimator).mean())
    sweep = [row[-1] for row in report.tables["-sweep"] if row[0] == "RSSPCA"]
    assert len(sweep) == 5
    assert figures(report)["RSSPCA", "best of the sweep"] == pytest.approx(best(sweep))
    assert (data.parent / f"out/{name}-orl-surface.png").exists()


def test_a_backbone_is_charged_for_its_images(data, monkeypatch):
    monkeypatch.setattr(_cnn, "find_spec", lambda name: SimpleNamespace())
    monkeypatch.setattr(_cnn, "_embed", lambda *_: (np.eye(5)[LABELS], 4000.0))
    found = figures(study("cnn", data, dataset="orl", size=(20, 16), repeats=1))
    assert found["frozen ResNet-50", 2] == 1
    assert found["frozen ResNet-50", "training s"] == pytest.approx(3500, abs=5)
    assert found["frozen ResNet-50", "testing s"] == pytest.approx(500, abs=5)
    assert found["SC2D2PCANet", 3] == score(sn.SC2D2PCANet(), IMAGES, LABELS, *split(LABELS, 3))
    assert found["VGG", 7] is None


def test_the_cnn_comparison_names_its_extra(data, monkeypatch):
    monkeypatch.setattr(_cnn, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="cnn extra"):
        study("cnn", data)


CALLS, INTERRUPTED = [], set()


def logged(images, labels, n_jobs, *, factor):
    if factor in INTERRUPTED:
        raise KeyboardInterrupt
    CALLS.append(factor)
    return [float(factor * images.sum())]


def test_a_run_resumes_and_never_reuses_stale_results(tmp_path, monkeypatch):
    def attempt(factors, images=(1, 2), labels=(0, 1)):
        CALLS.clear()
        trials = [Trial(partial(logged, factor=factor), [("sum", 0)]) for factor in factors]
        return run(trials, np.array(images), np.array(labels), tmp_path)["sum", 0], CALLS

    INTERRUPTED.add(3)
    with pytest.raises(KeyboardInterrupt):
        attempt([1, 2, 3])
    INTERRUPTED.clear()
    assert attempt([1, 2, 3]) == ([3, 6, 9], [3])
    assert attempt([1, 4]) == ([3, 12], [4])
    assert attempt([1], images=(1, 3)) == ([4], [1])
    assert attempt([1], labels=(1, 0)) == ([3], [1])
    assert attempt([1]) == ([3], [])
    monkeypatch.setattr("subspacenet.experiments.papers._runner._code_fingerprint", lambda: "new")
    assert attempt([1]) == ([3], [1])


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_any_backend_gives_the_same_values(tmp_path, backend):
    trials = papers.STUDIES["sparsity"][0](Setup("other", [], (20, 16), [2], 1, None)).trials
    expected = run(trials, IMAGES, LABELS, tmp_path / "serial")
    with joblib.parallel_config(backend, n_jobs=2):
        np.testing.assert_equal(run(trials, IMAGES, LABELS, tmp_path / backend), expected)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("accuracy", {"dataset": "yale"}, "dataset for accuracy"),
        ("accuracy", {"repeats": 0}, "repeats must be at least 1"),
        ("accuracy", {"shots": [9]}, "fewer than the 9"),
        ("occlusion", {"shots": [2, 3]}, "one number of shots"),
        ("recognition", {"step": 0}, "step must be finite and positive"),
        ("natural-noise", {}, "AR's file names"),
    ],
)
def test_mistakes_are_named(data, name, options, message):
    with pytest.raises(ValueError, match=message):
        study(name, data, **options)


def test_the_command_prints_ours_beside_the_papers(data):
    arguments = ["accuracy", data, "-o", data.parent, "--size=20x16", "--shots=2", "--repeats=1"]
    ours = score(sn.SR2D2PCANet(), IMAGES, LABELS, *split(LABELS, 2))
    text = invoke(*arguments).stdout
    assert text.startswith("Table 3")
    assert f"{ours:.3f} (0.845)" in text
    assert "the figures do not compare" in text
    row = json.loads(invoke(*arguments, "--json").stdout)["rows"][4]
    assert (row["method"], row["ours"], row["paper"]) == ("SR2D2PCANet", ours, 0.845)
    assert invoke(*arguments, "--csv").stdout == (data.parent / "accuracy-orl.csv").read_text()


def test_the_command_offers_every_study_and_imports_nothing_heavy():
    assert list(Study) == list(papers.STUDIES)
    code = "import sys, subspacenet.cli.reproduce; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
