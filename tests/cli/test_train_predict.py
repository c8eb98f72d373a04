"""The commands, each in a new process as users run them."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.sparse import load_npz

import subspacenet as sn
from support import shared, write_faces


def run(*arguments, status=0, flags=()):
    command = [sys.executable, *flags, "-m", "subspacenet", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture(scope="module")
def faces(tmp_path_factory):
    return write_faces(tmp_path_factory.mktemp("data") / "faces")


@pytest.fixture(scope="module")
def model(faces):
    run(
        "train",
        faces,
        "-o",
        faces.parent / "m.ssn",
        "--network",
        "pcanet",
        "--set",
        "n_filters=3,5",
    )
    return faces.parent / "m.ssn"


def test_demo():
    assert json.loads(run("demo", "--json").stdout)["accuracy"] > 0.9


def test_orl_gives_the_labels_of_the_python_api(tmp_path):
    folder = shared("data/orl")
    run("train", folder, "-o", tmp_path / "m.ssn")
    images, labels = sn.datasets.load(folder)
    model = sn.SubspaceNetClassifier().fit(images, labels)
    strangers = shared("data/kth_tips").glob("*/*.png")
    paths = [folder, *sorted(strangers)[:20]]
    rows = json.loads(run("predict", tmp_path / "m.ssn", *paths, "--json").stdout)
    expected = model.predict([np.asarray(Image.open(row["path"])) for row in rows])
    assert len(rows) == 420
    assert [row["label"] for row in rows] == list(map(str, expected))


def test_predict_starts_without_the_heavy_libraries(model, faces):
    done = run("predict", model, faces / "s3/0.png", flags=["-X", "importtime"])
    assert done.stdout.split()[-3] == "s3"
    assert not {"sklearn", "scipy", "matplotlib"} & set(done.stderr.split())
    assert "numpy" not in run("--help", flags=["-X", "importtime"]).stderr


def test_users_text_stays_text(faces, tmp_path):
    images = sn.datasets.load(faces)[0][:24]
    labels = np.repeat(["=1+1", "\x1b[31mé"], 12)
    sn.SubspaceNetClassifier(sn.PCANet()).fit(images, labels).save(tmp_path / "m.ssn")
    paths = faces / "s0/0.png", faces / "s1/0.png"
    rows = list(csv.reader(run("predict", tmp_path / "m.ssn", *paths, "--csv").stdout.splitlines()))
    assert [row[1] for row in rows] == ["label", "'=1+1", "\\x1b[31mé"]
    assert "\x1b" not in run("predict", tmp_path / "m.ssn", *paths).stdout


def test_reject(faces, tmp_path):
    run("train", faces, "-o", tmp_path / "m.ssn")
    noise = np.random.default_rng(0).integers(0, 255, (50, 40), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    paths = faces / "s3/0.png", tmp_path / "noise.png"
    rows = json.loads(run("predict", tmp_path / "m.ssn", *paths, "--reject", "--json").stdout)
    assert [row["label"] for row in rows] == ["s3", "unknown"]
    assert rows[0]["probability"] > 0.9


def test_features(model, faces, tmp_path):
    images, labels = sn.datasets.load(faces)
    for source in (["--model", model], ["--network", "PCANet", "--set", "n_filters=3,5"]):
        run("features", faces, "-o", tmp_path / "f.npz", *source)
        assert (load_npz(tmp_path / "f.npz") != sn.PCANet(5, (3, 5)).fit_transform(images)).nnz == 0
        assert np.array_equal(np.load(tmp_path / "f.npz")["labels"], labels)


def test_mistakes(model, faces, tmp_path):
    image = faces / "s0/0.png"
    assert "not a subspacenet model" in run("predict", image, image, status=1).stderr
    assert "absent" in run("predict", model, tmp_path / "absent", status=1).stderr
    assert "does not exist" in run("train", faces, "-o", tmp_path / "a/b", status=1).stderr
    assert "replace the input" in run("train", image, "-o", image, status=1).stderr
    assert "PCANet" in run("train", faces, "-o", tmp_path / "m", "--network", "x", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_verdict(faces, tmp_path):
    rows = [(faces / f"s{k}/{i}.png", f"s{k}", f"{k}-{i // 2}") for k in range(4) for i in range(8)]
    rows += [rows[0], (faces / "s1/9.png", "s3", "")]
    with (tmp_path / "list.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("path", "label", "group"), *rows])
    train = ("train", tmp_path / "list.csv", "-o", tmp_path / "m.ssn", "--negatives", faces / "s8")
    text = run(*train, "--reject-rate", 0.1).stdout
    for words in "s0 (9), s1 (8)", "Expect about", "Near-copies", "about 10% of known":
        assert words in text
    assert "9.png is labelled s3, but looks like s1" in text
    assert "filters of" not in text
    assert "filters of" in run(*train, "--verbose").stdout
    assert json.loads(run(*train, "--json").stdout)["held_out"] <= 33
    answers = json.loads(run("predict", train[3], faces / "s8", "--reject", "--json").stdout)
    assert {answer["label"] for answer in answers} == {"unknown"}
    assert len(set(sn.datasets.scan(tmp_path / "list.csv").groups)) == 17


def test_a_region_counts_the_files_own_pixels(faces, tmp_path):
    rng = np.random.default_rng(0)
    for path in faces.glob("s[01]/[0-3].png"):
        frame = rng.integers(0, 255, (600, 700), dtype=np.uint8)
        frame[550:582, 650:678] = Image.open(path)
        (tmp_path / "data" / path.parent.name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(frame).save(tmp_path / "data" / path.parent.name / path.name)
    train = ("train", tmp_path / "data", "-o", tmp_path / "m.ssn", "--json", "--region")
    assert json.loads(run(*train, "550,650,32,28").stdout)["accuracy"] == 1
    assert json.loads(run("show", train[3], "--json").stdout)["region"] == [550, 650, 32, 28]
    assert "does not lie within" in run(*train, "590,650,32,28", status=1).stderr
    assert "must look like" in run(*train, "5x5", status=2).stderr
