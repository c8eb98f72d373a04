"""Images, labels and paths in the forms that users have them."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import subspacenet as sn
from subspacenet._io.files import check_writable
from support import textures

IMAGES = textures(8, 20, 18).clip(0, 255).astype(np.uint8)
LABELS = np.arange(8) % 4


@pytest.fixture
def mixed(tmp_path):
    """Files of two sizes, and their pixels."""
    images = [np.pad(image, [(0, 0), (6 * (i % 3 == 0),) * 2]) for i, image in enumerate(IMAGES)]
    for number, image in enumerate(images):
        Image.fromarray(image).save(tmp_path / f"{number}.png")
    return tmp_path, images


def test_paths_are_prepared_by_the_models_rules(mixed):
    folder, images = mixed
    model = sn.SubspaceNetClassifier(sn.PCANet(), aspect="crop").fit(IMAGES, LABELS)
    for source in (folder, sorted(folder.iterdir()), pd.Series(images)):
        assert np.array_equal(model.decision_function(source), model.decision_function(IMAGES))


def test_a_pyramid_reads_each_file_at_its_own_size(mixed):
    net = sn.PCANet(pyramid=(1, 2)).fit(IMAGES)
    assert (net.transform(mixed[0]) != net.transform(mixed[1])).nnz == 0


def test_palette_images():
    model = sn.SubspaceNetClassifier(sn.PCANet()).fit(IMAGES, LABELS)
    pictures = [Image.fromarray(image).convert("RGB").quantize(256) for image in IMAGES]
    assert np.array_equal(model.predict(pictures), LABELS)


def test_labels():
    model = sn.SubspaceNetClassifier(sn.PCANet())
    assert model.fit(IMAGES, pd.Series(LABELS, dtype="Int64")).classes_.dtype.kind == "i"
    with pytest.raises(ValueError, match="missing"):
        model.fit(IMAGES, [np.nan, *"abcabca"])
    by_number = model.set_params(C=1e-4, class_weight={1: 9}).fit(IMAGES, LABELS).coef_
    by_text = model.set_params(class_weight={"1": 9}).fit(IMAGES, LABELS.astype(str)).coef_
    assert np.array_equal(by_number, by_text)
    with pytest.raises(ValueError, match="not classes"):
        model.fit(IMAGES, LABELS)


def test_fitted_networks_take_their_images():
    flat = IMAGES.reshape(8, -1)
    model = sn.SubspaceNetClassifier(sn.PCANet(), image_shape=(20, 18)).fit(flat, LABELS)
    assert model.network_.transform(flat).shape == (8, model.coef_.shape[1])


def test_rough_threshold_warns():
    with pytest.warns(UserWarning, match="rough guess"):
        sn.SubspaceNetClassifier(sn.PCANet()).fit(IMAGES[:2], [0, 1]).predict(IMAGES, reject=True)


def test_a_random_state_can_be_saved(tmp_path):
    net = sn.RandNet(random_state=np.random.RandomState(0)).fit(IMAGES)
    net.save(tmp_path / "m.ssn")
    assert np.array_equal(sn.load(tmp_path / "m.ssn").filters_[0], net.filters_[0])


def test_output_never_replaces_a_file_of_an_input_folder(mixed):
    folder = mixed[0]
    with pytest.raises(ValueError, match="replace the input"):
        check_writable(folder / "0.png", [folder])
    (folder / "old.ssn").touch()
    check_writable(folder / "old.ssn", [folder])


def test_a_signal_model_refuses_image_files(mixed):
    model = sn.SubspaceNetClassifier(sn.PCANet(image_shape=(-1,))).fit(
        IMAGES.reshape(8, -1), LABELS
    )
    with pytest.raises(ValueError, match="signals"):
        model.predict(mixed[0])


def test_verbose_reports_progress(capsys):
    sn.PCANet(verbose=True).fit(IMAGES)
    assert "Learning filters" in capsys.readouterr().err
