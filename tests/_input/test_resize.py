"""The engine's resize against Pillow's, and classifiers on images of other sizes."""

import numpy as np
import pytest
from PIL import Image

import subspacenet as sn
from subspacenet._input.resize import resize
from support import textures


@pytest.mark.parametrize("size", [(7, 9), (31, 40), (90, 55), (1, 1), (30, 200)])
def test_matches_pillow(size):
    image = textures(1, 31, 47)[0].astype(np.float32)
    expected = Image.fromarray(image).resize(size[::-1], Image.Resampling.BILINEAR)
    np.testing.assert_allclose(
        resize(image[None, ..., None], (*size, 1))[0, ..., 0], expected, atol=1e-3
    )


@pytest.mark.parametrize("dtype", ["u1", "u2", "i8", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_colour(dtype, order):
    image = np.asarray(textures(1, 20, 30, 3).clip(0, 255), dtype, order)
    grey = resize(image, (20, 30, 1))
    assert grey.dtype == dtype
    np.testing.assert_allclose(grey[..., 0], image @ [0.299, 0.587, 0.114], atol=0.501)
    assert np.array_equal(resize(grey, (20, 30, 3)), grey.repeat(3, axis=3))
    assert np.array_equal(resize(image, (9, 8, 3))[..., 1:2], resize(image[..., 1:2], (9, 8, 1)))


def test_crop_keeps_the_centre():
    image = textures(1, 10, 30, 1)
    assert np.allclose(resize(image, (10, 10, 1), "crop"), image[:, :, 10:20])


def test_flat_stays_exactly_flat():
    assert (resize(np.full((1, 37, 53, 3), 0.7, "f4"), (16, 80, 1)) == np.float32(0.7)).all()


def test_classifier_resizes_what_it_is_given():
    images, labels = textures(6, 24, 20), np.arange(6)
    model = sn.SubspaceNetClassifier(sn.PCANet()).fit(images, labels)
    large = images.repeat(3, axis=1).repeat(2, axis=2)
    assert np.array_equal(model.predict(large), labels)
    assert np.array_equal(model.predict([np.dstack([large[0]] * 3), *images[1:]]), labels)
    assert model.fit([large[0], *images[1:]], labels).input_shape_ == (24, 20, 1)
    with pytest.raises(ValueError, match="one colour image"):
        model.predict(np.dstack([images[0]] * 3))
