"""The model file: whole round trips, and clear errors for damaged files."""

import json
import pickle
import struct
import zlib

import numpy as np
import pytest
import scipy.sparse as sp
import sklearn

import subspacenet as sn
from models.make import results
from subspacenet import _engine
from support import NETWORKS, ROOT, textures

IMAGES = textures(12, 14, 15)
ESTIMATORS = [
    *(network(n_filters=(3, 2), block_size=(4, 6)) for network in NETWORKS),
    sn.SubspaceNet([(3, 5)], (2, 2, 3), learner=("pca", "sr_2d2pca", "pca"), n_nonzero=np.int8(3)),
    sn.SubspaceNetClassifier(sn.SR2D2PCANet(), class_weight={0: 2.0, 1: 1, 2: 1}, aspect="crop"),
    sn.SubspaceNet(
        learner=[textures(2, 3, 3), "rsspca"], pool_size=2, pyramid=(1, 2), normalization="l2"
    ),
    sn.SubspaceNetClassifier(),
    sn.Matcher(sn.PCANet(3, (2, 2)), "cosine", n_components=4),
    sn.PCAL1(3, mask=IMAGES[0] > 80),
    sn.RSPCA(3),
    sn.RSMPCA(3, graph=sp.eye(210, k=1) + sp.eye(210, k=-1)),
    sn.RSSPCACV(2, eta1s=[0, 0.1], eta2s=np.array([1.0])),
]


def assert_same(a, b):
    if hasattr(a, "get_params"):
        assert type(a) is type(b)
        a, b = (
            {k: v for k, v in vars(x).items() if k not in ("_model", "held_out_")} for x in (a, b)
        )
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        a, b = list(a.values()), [b[key] for key in a]
    if isinstance(a, list | tuple):
        assert type(a) is type(b)
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(*(x.toarray() if sp.issparse(x) else x for x in (a, b)))


def output(model, images=IMAGES):
    return results(model, images)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
def test_round_trip(estimator, tmp_path):
    estimator.fit(IMAGES, np.arange(12) % 3).save(tmp_path / "é model.ssn")
    loaded = sn.load(tmp_path / "é model.ssn")
    assert_same(estimator, loaded)
    assert_same(output(estimator), output(loaded))
    assert [path.name for path in tmp_path.iterdir()] == ["é model.ssn"]


@pytest.mark.parametrize(
    "classes",
    [["007", "=é\n"], [-1, 2**40], [False, True], [1.0, 2.0], np.array(["a", "b"], object)],
)
def test_labels_keep_their_type(classes, tmp_path):
    labels = np.tile(classes, 6)
    sn.SubspaceNetClassifier(sn.PCANet()).fit(IMAGES, labels).save(tmp_path / "m.ssn")
    np.testing.assert_array_equal(sn.load(tmp_path / "m.ssn").predict(IMAGES), labels, strict=True)


@pytest.mark.parametrize(
    "estimator",
    [
        sn.PCANet(),
        sn.SubspaceNetClassifier(aspect="crop"),
        sn.RSSPCA(),
        sn.Matcher(),
        sn.Matcher(None, "cosine", 3),
    ],
)
def test_file_without_notes(estimator, tmp_path):
    estimator.fit(IMAGES, np.arange(12) % 3)
    _engine.save_model(tmp_path / "m.ssn", estimator.to_engine(), "")
    loaded = sn.load(tmp_path / "m.ssn")
    assert_same(output(loaded), output(estimator))
    for name in "aspect", "metric", "input_shape_":
        assert getattr(loaded, name, None) == getattr(estimator, name, None)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
def test_every_pickle_protocol(estimator):
    estimator.fit(IMAGES, np.arange(12) % 3)
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert_same(output(pickle.loads(pickle.dumps(estimator, protocol))), output(estimator))
        with pytest.raises(TypeError, match="pickle"):
            pickle.dumps(_engine.Run(), protocol)


@pytest.mark.parametrize("threshold", [-1.0, 0.25, np.inf])
def test_an_edited_threshold_is_kept(threshold, tmp_path):
    model = sn.SubspaceNetClassifier().fit(IMAGES, np.arange(12) % 3)
    model.novelty_threshold_ = threshold
    model.save(tmp_path / "m.ssn")
    probes = np.concatenate([IMAGES, textures(5, 14, 15, seed=1)])
    for same in model, sn.load(tmp_path / "m.ssn"), pickle.loads(pickle.dumps(model)):
        assert same.novelty_threshold_ == threshold
        refused = same.predict(probes, reject=True) == "unknown"
        assert np.array_equal(refused, model.novelty_score(probes) > threshold)


def test_notes_hold_only_parameters_and_diagnostics(tmp_path):
    with sklearn.config_context(enable_metadata_routing=True):
        model = sn.SubspaceNetClassifier(sn.PCANet()).set_fit_request(sample_weight=True)
    model.fit(IMAGES, np.arange(12) % 3).secret = "not for the file"
    model.save(tmp_path / "m.ssn")
    notes = json.loads(_engine.load_model(tmp_path / "m.ssn")[1])
    assert set(notes["parameters"]) == set(model.get_params(deep=False)) - {"n_jobs", "verbose"}
    assert set(notes["diagnostics"]) == {"classes_", "networks_", "candidates_", "n_iter_"}


def records(body):
    """Splits bytes as docs/model-file.md says, with none of the engine's code."""
    found = []
    while body:
        start = 1 + body[0] + 8
        end = start + struct.unpack("<Q", body[start - 8 : start])[0]
        found.append((body[1 : 1 + body[0]].decode(), body[start:end]))
        body = body[end:]
    return found


def test_the_documented_format(tmp_path):
    model = sn.RSSPCA(3).fit(IMAGES)
    model.save(tmp_path / "m.ssn")
    fields = records(dict(records((tmp_path / "m.ssn").read_bytes()[20:-4]))["decomposition"])
    assert [struct.unpack("<q", v)[0] for name, v in fields if name == "side"] == [14, 15]
    assert dict(fields)["components"] == model.components_.astype("<f8").tobytes()


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/models/*.ssn")), ids=lambda p: p.stem)
def test_files_of_every_format_version(path, digits, tmp_path):
    model = sn.load(path)
    expected = np.loadtxt(path.with_suffix(".txt"))
    np.testing.assert_allclose(output(model, digits[0][-5:]), expected, atol=1e-3)
    model.save(tmp_path / "again.ssn")
    assert_same(sn.load(tmp_path / "again.ssn"), model)


def test_version_1_keeps_its_diagnostics(digits):
    def kept(name):
        return sn.load(ROOT / f"tests/models/v1-{name}.ssn")

    assert (kept("tuned").head_, kept("classifier").head_) == ("ridge", "svm")
    assert "right when left out" in kept("tuned").summary()
    assert kept("search").scores_.shape == (2, 2)
    assert kept("whitened").whitening_.explained_variance_.shape == (6,)
    assert kept("masked").inverse_transform(np.ones((1, 3))).shape == (1, 8, 8)
    with pytest.raises(ValueError, match="fit saw"):
        kept("masked").transform(digits[0].reshape(-1, 4, 16))


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "m.ssn"
    sn.SubspaceNetClassifier(sn.PCANet(3, (1, 1), 14)).fit(IMAGES, np.arange(12) % 3).save(path)
    return path


def test_every_truncation_and_changed_byte_is_refused(saved):
    whole = saved.read_bytes()
    assert struct.unpack("<I", whole[-4:])[0] == zlib.crc32(whole[:-4])
    for place in range(len(whole)):
        saved.write_bytes(whole[:place])
        with pytest.raises(ValueError, match=r"m\.ssn: The model file is truncated"):
            sn.load(saved)
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
        with pytest.raises(ValueError, match="checksum" if place >= 20 else "model file"):
            sn.load(saved)


def test_newer_version(saved):
    whole = saved.read_bytes()
    saved.write_bytes(whole[:8] + struct.pack("<I", 99) + whole[12:])
    with pytest.raises(ValueError, match="version 99, which is newer"):
        sn.load(saved)


@pytest.mark.parametrize("name", ["load", "os.system", "RSSPCA"])
def test_notes_name_only_the_right_estimator(name, saved):
    notes = {"estimator": name, "parameters": {}, "diagnostics": {}}
    _engine.save_model(saved, _engine.load_model(saved)[0], json.dumps(notes))
    with pytest.raises(ValueError, match="notes are invalid"):
        sn.load(saved)


def test_file_errors(saved):
    with pytest.raises(FileNotFoundError, match="absent"):
        sn.load(saved.parent / "absent.ssn")
    with pytest.raises(FileNotFoundError):
        sn.load(saved).save(saved.parent / "absent" / "m.ssn")
    with pytest.raises(IsADirectoryError):
        sn.load(saved).save(saved.parent)
    with pytest.raises(ValueError, match="not fitted"):
        sn.PCANet().save(saved)
