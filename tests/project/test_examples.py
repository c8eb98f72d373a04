"""Runs the example scripts, on their own data and on a user's."""

import runpy
import sys

import numpy as np
import pytest

from support import ROOT, write_faces


@pytest.fixture
def run(monkeypatch, capsys):
    def figures(name, *paths):
        script = str(ROOT / "examples" / f"{name}.py")
        monkeypatch.setattr(sys, "argv", [script, *map(str, paths)])
        runpy.run_path(script, run_name="__main__")
        lines = (line.split(": ") for line in capsys.readouterr().out.splitlines())
        return {title: float(figure) for title, figure in lines}

    return figures


def test_face_verification(run):
    figures = run("face_verification")
    assert figures["Area under the ROC curve"] > 0.95
    assert figures["Equal error rate"] < 0.1


@pytest.mark.parametrize("name", ["signal_classification", "texture_classification"])
def test_classification(name, run):
    assert run(name)["Accuracy"] > 0.9


def test_a_users_images(run, tmp_path):
    write_faces(tmp_path / "faces")
    assert run("face_verification", tmp_path / "faces")["Pairs"] == 60 * 59 / 2
    assert run("texture_classification", tmp_path / "faces")["Test images"] == 60


def test_a_users_signals(run, tmp_path, rng):
    labels = np.arange(20) % 2
    waves = np.sin(np.outer(1 + labels, np.arange(90) / 4))[..., None]
    np.savez(tmp_path / "own.npz", signals=rng.normal(waves, 0.1, (20, 90, 3)), labels=labels)
    assert run("signal_classification", tmp_path / "own.npz") == {"Test signals": 10, "Accuracy": 1}
