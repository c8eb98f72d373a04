"""The example C++ application against Python, on models that Python trained.

SUBSPACENET_CLASSIFY is the command that runs the application, which may start with an emulator.
"""

import os
import shlex
import subprocess

import numpy as np
import pytest
from PIL import Image

import subspacenet as sn
from support import textures

COMMAND = shlex.split(os.environ.get("SUBSPACENET_CLASSIFY", ""))


@pytest.mark.skipif(not COMMAND, reason="SUBSPACENET_CLASSIFY does not name the built example")
@pytest.mark.parametrize("network", [None, sn.SR2D2PCANet()])
def test_same_labels_and_scores(network, tmp_path):
    images = textures(8, 40, 36, 3).clip(0, 255).astype(np.uint8)
    model = sn.SubspaceNetClassifier(network, aspect="crop").fit(images, list("aébc") * 2)
    model.save(tmp_path / "m.ssn")
    probes = [images[0], images[1, ::-1], images[2].repeat(3, 0).repeat(3, 1)[4:], images[3, 1:]]
    paths = [tmp_path / f"{number}.ppm" for number in range(len(probes))]
    for probe, path in zip(probes, paths, strict=True):
        Image.fromarray(probe).save(path)
    output = subprocess.check_output([*COMMAND, tmp_path / "m.ssn", *paths], encoding="utf-8")
    rows = np.array([line.split("\t") for line in output.splitlines()])
    assert rows[:, 1].tolist() == model.predict(probes).tolist()
    # On another instruction set, rounding can move a code or two.
    tolerance = 1e-6 if len(COMMAND) == 1 else 1e-2
    np.testing.assert_allclose(
        rows[:, 2:].astype(float), model.decision_function(probes), atol=tolerance
    )
