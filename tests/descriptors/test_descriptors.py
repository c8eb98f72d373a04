"""LocalDescriptors against its definition, and on the input that users have."""

import pickle
import struct
import zlib
from functools import cache
from itertools import product

import numpy as np
import pytest
from PIL import Image
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import subspacenet as sn
from descriptors import band_oracle as oracle
from subspacenet import _engine
from support import textures

TRAITS, POOLINGS = list(_engine.Traits.__members__), list(_engine.Pooling.__members__)
EVERY_BLOCK = list(product(TRAITS, POOLINGS))


@cache
def scenes(count, height, width, channels):
    """Textures with a tinted thing near the centre, in whole numbers from 0 to 255."""
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    thing = np.hypot(y - 0.1, x + 0.1)[..., None] < 0.5
    tint = np.linspace(70, 10, channels)
    return (textures(count, height, width, channels) + thing * tint).clip(0, 255).round()


def blocks_of(model, images):
    features = np.split(model.transform(images), np.cumsum(model.block_sizes_)[:-1], axis=1)
    return dict(zip(model.blocks, features, strict=True))


def error(actual, expected):
    return np.abs(actual - expected).max() / np.abs(expected).max()


def saved_weights(model, folder):
    model.save(folder / "model.ssn")
    return oracle.read(folder / "model.ssn", TRAITS)


@pytest.fixture(scope="module", params=[(1, 4), (3, 4), (1, 8), (3, 8), (6, 16)], ids=str)
def defined(request, tmp_path_factory):
    """A model with every block, a new image, and the oracle's features of it."""
    channels, cell = request.param
    size = (10 * cell, 13 * cell) if cell < 16 else (80, 96)
    images = scenes(4, *size, channels)
    model = sn.LocalDescriptors(EVERY_BLOCK, size, cell_size=cell, channel_axis=-1).fit(images[:3])
    mix, weights, scales = saved_weights(model, tmp_path_factory.mktemp("defined"))
    *training, new = (oracle.Bands(image, mix, cell) for image in images)
    cells = {name: oracle.projected(new.traits(name), weights[name]) for name in TRAITS}
    colours = np.array([oracle.projected(b.traits("colour"), weights["colour"]) for b in training])
    likeness = oracle.foreground(cells["colour"], colours, new)
    expected = {
        (traits, pooling): scale * oracle.pooled(pooling, cells[traits], new, likeness)
        for (traits, pooling), scale in zip(EVERY_BLOCK, scales, strict=True)
    }
    return model, images[3:], expected


def test_features_match_the_oracle(defined, isa):
    model, image, expected = defined
    for block, features in blocks_of(model, image).items():
        assert error(features[0], expected[block]) < 5e-4, block


@pytest.mark.parametrize("channels", [1, 3])
def test_projection_is_a_partly_whitened_pca(channels, tmp_path):
    images = scenes(4, 40, 52, channels)
    model = sn.LocalDescriptors([(name, "whole") for name in TRAITS], (40, 52)).fit(images)
    mix, weights, _ = saved_weights(model, tmp_path)
    assert mix == pytest.approx([1] if channels == 1 else [*[1 / 3] * 3, 1, -1, 0, 0.5, 0.5, -1])
    bands = [oracle.Bands(image, mix, 4) for image in images]
    for name in TRAITS:
        traits = np.concatenate([each.traits(name) for each in bands])
        actual = oracle.projected(traits, weights[name])
        expected = (traits - traits.mean(axis=0)) @ oracle.fit_projection(traits)
        assert error(actual, expected * np.sign((actual * expected).sum(axis=0))) < 2e-3, name


def test_learned_axis_follows_the_colour_of_the_centre(rng, tmp_path):
    images = rng.random((6, 48, 48, 3))
    images[:, 12:36, 12:36, 1] += 0.5
    mix = saved_weights(sn.LocalDescriptors(size=32, learn_colour_axis=True).fit(images), tmp_path)
    red, green, blue = mix[0][:3]
    assert green > 3 * max(abs(red), abs(blue))


IMAGES = scenes(6, 32, 32, 3)


@pytest.fixture(scope="module")
def model():
    return sn.LocalDescriptors(EVERY_BLOCK, 32).fit(IMAGES)


def test_blocks_vary_equally(model):
    variances = [block.var(axis=0).sum() for block in blocks_of(model, IMAGES).values()]
    assert variances == pytest.approx([1 / len(EVERY_BLOCK)] * len(EVERY_BLOCK), rel=1e-3)


def test_brightness_and_contrast_change_nothing(model):
    for changed in (IMAGES + 1000, IMAGES / 255 - 0.5, IMAGES * 1e-40, IMAGES * 1e40):
        assert error(model.transform(changed), model.transform(IMAGES)) < 1e-3


def test_types_and_strides_change_nothing(model):
    typed = [IMAGES.astype(dtype) for dtype in ("u1", "i2", ">u2", "i8", "f2", "f4")]
    strided = [np.asfortranarray(IMAGES), np.flip(np.flip(IMAGES).copy())]
    for same in (*typed, *strided, IMAGES.repeat(2, axis=2)[:, :, ::2]):
        assert np.array_equal(model.transform(same), model.transform(IMAGES))


def test_threads_and_batches_change_nothing():
    images = scenes(150, 20, 24, 3)
    blocks = [*zip(TRAITS * 2, POOLINGS, strict=False)]
    expected = sn.LocalDescriptors(blocks, 16, n_jobs=1).fit_transform(images)
    for source in (images, lambda: np.split(images, [1, 8, 9, 100])):
        actual = sn.LocalDescriptors(blocks, 16, n_jobs=3).fit_transform(source)
        assert np.array_equal(actual, expected)


@pytest.mark.parametrize(
    ("change", "free"),
    [
        (lambda x: np.rot90(x, 1, (1, 2)), ["rotation_free", "rotation_free_colour"]),
        (lambda x: np.rot90(x, 2, (1, 2)), ["rotation_free", "rotation_free_colour"]),
        (lambda x: x[:, :, ::-1], ["mirror_free"]),
        (lambda x: x[:, ::-1], ["mirror_free"]),
    ],
    ids=["quarter turn", "half turn", "left to right", "top to bottom"],
)
def test_symmetries(model, change, free):
    before, after = blocks_of(model, IMAGES), blocks_of(model, change(IMAGES))
    for block in product([*free, "colour", "marks"], POOLINGS):
        if not block[1].startswith("grid"):
            assert error(after[block], before[block]) < 1e-3, block
    assert error(after["oriented", "extremes"], before["oriented", "extremes"]) > 0.01


@pytest.mark.parametrize("learn", [False, True])
@pytest.mark.parametrize(
    "shape",
    [(1, 2, 1), (3, 2, 2, 3), (3, 2, 900), (3, 900, 1), (3, 9, 9, 2), (3, 9, 9, 6)],
    ids=str,
)
def test_degenerate_images_give_finite_features(shape, learn, rng):
    speck = np.zeros(shape)
    speck.flat[0] = 1
    kinds = [rng.random(shape), np.full(shape, 7), speck]
    for training in kinds:
        model = sn.LocalDescriptors(EVERY_BLOCK, 20, learn_colour_axis=learn).fit(training)
        assert np.isfinite(model.transform(np.concatenate(kinds))).all()


def test_mixed_lists_and_folders(tmp_path):
    pixels = IMAGES.astype(np.uint8)
    images = [pixels[0], pixels[1, :20], pixels[2, :, :9], pixels[3, ..., 0]]
    for number, image in enumerate(images):
        Image.fromarray(image).save(tmp_path / f"{number}.png")
    model = sn.LocalDescriptors(size=32).fit(images)
    expected = np.concatenate([model.transform(image[None]) for image in images])
    for source in (images, tmp_path, sorted(tmp_path.iterdir())):
        assert error(sn.LocalDescriptors(size=32).fit_transform(source), expected) < 1e-3


def test_a_grey_thumbnail_in_front_does_not_spoil_the_fit():
    images = [IMAGES[0, :4, :4, 0], *IMAGES]
    model = sn.LocalDescriptors(size=32).fit(images)
    assert model.input_shape_ == (32, 32, 3)
    assert model.transform(images).var(axis=0).sum() == pytest.approx(1, rel=0.01)


def test_the_layout_of_arrays_does_not_apply_to_files(tmp_path):
    Image.fromarray(IMAGES[0].astype(np.uint8)).save(tmp_path / "0.png")
    rows = np.moveaxis(IMAGES, 3, 1).reshape(len(IMAGES), -1)
    model = sn.LocalDescriptors(size=32, image_shape=(3, 32, 32), channel_axis=1).fit(rows)
    assert np.array_equal(model.transform(tmp_path), model.transform(rows[:1]))


def test_save_load_and_pickle(model, tmp_path):
    model.save(tmp_path / "model.ssn")
    for copy in (sn.load(tmp_path / "model.ssn"), pickle.loads(pickle.dumps(model))):
        assert copy.get_params() == model.get_params()
        assert len(copy.get_feature_names_out()) == model.n_features_out_
        assert np.array_equal(copy.transform(IMAGES), model.transform(IMAGES))


@pytest.mark.parametrize(
    ("record", "value"),
    [
        *product(["colour mix", "precision", "log determinant", "scale"], [np.nan]),
        *product(["height", "channels", "cell", "traits", "pooling"], [-1, 201]),
    ],
)
def test_invalid_files_are_refused(model, record, value, tmp_path):
    model.save(path := tmp_path / "model.ssn")
    data = bytearray(path.read_bytes()[:-4])
    start = data.rindex(bytes([len(record)]) + record.encode()) + 1 + len(record) + 8
    struct.pack_into("<q" if isinstance(value, int) else "<d", data, start, value)
    path.write_bytes(data + struct.pack("<I", zlib.crc32(data)))
    with pytest.raises(ValueError, match="invalid"):
        sn.load(path)


def test_pipeline(digits):
    images, labels = digits[0][:400], digits[1][:400]
    pipeline = make_pipeline(sn.LocalDescriptors(size=32), RidgeClassifier(0.1))
    assert pipeline.fit(images[::2], labels[::2]).score(images[1::2], labels[1::2]) > 0.9


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"blocks": None}, "blocks must be a list"),
        ({"blocks": []}, "1 to 256 blocks"),
        ({"blocks": ("oriented", "whole")}, "holds pairs"),
        ({"blocks": [("color", "whole")]}, "traits must be one of"),
        ({"blocks": [("colour", "grid")]}, "pooling must be one of"),
        ({"size": 0}, "size must be at least 1"),
        ({"size": 32.0}, "size must be made of integers"),
        ({"size": (30, 32)}, "whole cells"),
        ({"size": (12, 32)}, "4 or more"),
        ({"size": 2000}, "131,072 cells"),
        ({"cell_size": 5}, "4, 8 or 16"),
        ({"learn_colour_axis": "no"}, "must be a bool"),
    ],
    ids=str,
)
def test_bad_parameters(parameters, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sn.LocalDescriptors(**parameters).fit(IMAGES)


def test_bad_images(model):
    for call, value in product([sn.LocalDescriptors().fit, model.transform], [np.nan, np.inf]):
        images = IMAGES.copy()
        images[-1, -1, -1, -1] = value
        with pytest.raises(ValueError, match="NaN or infinity"):
            call(images)
    with pytest.raises(ValueError, match="2 channels, and 3 are needed"):
        model.transform(IMAGES[..., :2])
    with pytest.raises(ValueError, match="not signals"):
        sn.LocalDescriptors().fit(IMAGES[:, :1])
    with pytest.raises(NotFittedError):
        sn.LocalDescriptors().transform(IMAGES)
