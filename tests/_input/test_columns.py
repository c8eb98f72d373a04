"""Data frames in, and data frames out."""

import numpy as np
import pandas as pd
import pytest
import sklearn

import subspacenet as sn
from support import textures

IMAGES, LABELS = textures(12, 8, 8), np.arange(12) % 3
FRAME = pd.DataFrame(IMAGES.reshape(12, -1)).add_prefix("pixel")


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (sn.PCANet(3, image_shape=(8, 8)), "transform"),
        (sn.PCANet(3, image_shape=(8, 8)), "codes"),
        (sn.SubspaceNetClassifier(image_shape=(8, 8)), "predict"),
        (sn.RSSPCA(image_shape=(8, 8)), "transform"),
        (sn.RSSPCACV(image_shape=(8, 8)), "transform"),
        (sn.Matcher(sn.PCANet(3, image_shape=(8, 8))), "predict"),
    ],
)
def test_columns_in_another_order_are_refused(model, method, tmp_path):
    model.fit(FRAME, LABELS).save(tmp_path / "m.ssn")
    for same in model, sn.load(tmp_path / "m.ssn"):
        assert same.feature_names_in_.tolist() == FRAME.columns.tolist()
        assert getattr(same, method)(FRAME).shape[0] == 12
        with pytest.raises(ValueError, match="same order"):
            getattr(same, method)(FRAME.iloc[:, ::-1])
    assert not hasattr(model.fit(IMAGES, LABELS), "feature_names_in_")


def test_pandas_output_changes_no_result(tmp_path):
    def results():
        matchers = sn.Matcher(), sn.Matcher(None, "cosine", 4)
        found = [matcher.fit(IMAGES, LABELS).kneighbors(IMAGES + 1, 2)[0] for matcher in matchers]
        figure = sn.plots.reconstructions(sn.RSSPCA(3).fit(IMAGES), IMAGES)
        found += [image.get_array() for axes in figure.axes for image in axes.images]
        found.append(sn.experiments.recognition_accuracy(sn.RSSPCA(), IMAGES, LABELS, 2))
        return [*found, sn.experiments.reconstruction_error(sn.RSSPCA(), IMAGES)]

    expected = results()
    with sklearn.config_context(transform_output="pandas"):
        for pair in zip(results(), expected, strict=True):
            np.testing.assert_array_equal(*pair)
