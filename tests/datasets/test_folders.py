import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from subspacenet._input.resize import resize
from subspacenet.datasets import load, scan


@pytest.mark.filterwarnings("error")
def test_class_folders_among_strays(faces, save, grey):
    folder, images, labels = faces
    save("faces/s2/.ipynb_checkpoints/2.png", grey)
    save("faces/__MACOSX/s2/2.png", grey)
    for stray in ["README", ".DS_Store", "s2/Thumbs.db", "s2/._2.png", "s2/WS_FTP.LOG"]:
        (folder / stray).write_text("BM is no bitmap")
    for path in (folder, str(folder.parent)):
        loaded = load(path, verbose=True)
        assert_array_equal(loaded[0], images, strict=True)
        assert loaded[1].tolist() == labels


@pytest.mark.parametrize(
    ("expected", "pattern"),
    [
        ({"obj2__5.png": "obj2", "obj10__0.png": "obj10"}, None),
        ({"M-001-01.bmp": "M-001", "m-001-14.jpg": "M-001", "w-001-14.jpg": "W-001"}, None),
        ({"subject01.happy": "subject01", "subject02.sad.png": "subject02"}, None),
        ({"cat.1": "cat", "dog.1.png": "dog"}, r"^[a-z]+"),
        ({"1_cat.png": "cat", "2_dog.png": "dog"}, r"(\d)_(?P<label>\w+)"),
        ({"test/a/1.png": "a", "train/b/1.png": "b"}, r"/(\w+)/"),
        ({"a/images/1.png": "a", "b/images/1.png": "b"}, None),
        ({"a/1.png": "a", "a/more/1.png": "a", "e\u0301/1.png": "é"}, None),
    ],
)
def test_labels_from_paths(tmp_path, save, grey, expected, pattern):
    for name in expected:
        save(name, grey, format="GIF")
    assert load(tmp_path, pattern=pattern)[1].tolist() == list(expected.values())


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["1.png", "2.png"], "1.png has no class"),
        (["obj1__0.png", "poster.png"], "poster.png has no class"),
        (["a/1.png", "b/1.png", "loose.png"], "loose.png lies outside"),
        (["train/a/1.png", "test/a/1.png"], "splits"),
        (["a/x/1.png", "a/y/1.png", "b/x/1.png"], "either level"),
    ],
)
def test_unclear_labels_stop_load_but_not_scan(tmp_path, save, grey, names, cause):
    for name in names:
        save(name, grey)
    with pytest.raises(ValueError, match=f"{cause}.*a folder for each class"):
        load(tmp_path)
    source = scan(tmp_path)
    assert (len(source), source.labels) == (len(names), None)


def test_yale_b_extras_are_left_out_with_a_warning(tmp_path, save, grey):
    for name in ["P00A+000E+00.pgm", "P00_Ambient.pgm", "P00A+005E+10.pgm.bad"]:
        save(f"yaleB01/yaleB01_{name}", grey, format="PPM")
    with pytest.warns(UserWarning, match="Ambient.*bad"):
        assert load(tmp_path)[1].tolist() == ["yaleB01"]


def test_links_are_followed_but_not_in_circles(faces):
    folder = faces[0]
    (folder / "t").symlink_to(folder / "s2")
    assert load(folder)[1][-2:].tolist() == ["t", "t"]
    (folder / "s2/up").symlink_to(folder)
    with pytest.raises(ValueError, match="up: it links"):
        load(folder)


@pytest.mark.parametrize("aspect", ["stretch", "crop"])
@pytest.mark.parametrize(("mode", "channels"), [("auto", 3), ("colour", 3), ("grey", 1)])
def test_mixed_images_take_the_most_frequent_size(save, grey, colour, aspect, mode, channels):
    originals = [np.rot90(colour), grey[..., None], colour]
    paths = [save(f"{i}.png", image.squeeze()) for i, image in enumerate(originals)]
    expected = [resize(image[None], (6, 4, channels), aspect)[0].squeeze() for image in originals]
    assert_array_equal(scan(paths, mode=mode, aspect=aspect)[:], expected)


def test_source_decodes_only_what_is_indexed(faces):
    folder, images, _ = faces
    source = scan([folder / "s2/10.PNG", folder], n_jobs=2)
    assert (source.shape, source.dtype) == ((5, 6, 4), np.uint8)
    assert source.names[:2] == [str(folder / "s2/10.PNG"), str(folder / "s2/2.png")]
    (folder / "s2/2.png").unlink()
    assert_array_equal(source[2:], images[1:])
    assert_array_equal(source[np.array([4, 0, -1])], images[[3, 1, 3]])
    assert source[:0].shape == (0, 6, 4)
    with pytest.raises(ValueError, match=r"2\.png"):
        source[:]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "size"),
        ({"size": 10**6}, "smaller size"),
        ({"mode": "rgb"}, "mode"),
        ({"aspect": "pad"}, "aspect"),
        ({"pattern": "("}, "regular expression"),
        ({"pattern": "(a)(b)"}, "several groups"),
        ({"pattern": r"^(\d+)"}, "a b.pgm.*no label"),
    ],
)
def test_bad_options(faces, options, message):
    with pytest.raises(ValueError, match=message):
        load(faces[0], **options)


def test_nothing_to_read(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        load(tmp_path / "absent")
    with pytest.raises(ValueError, match="no images"):
        load(tmp_path)


def test_reading_an_image_imports_nothing_slow(faces):
    code = (
        "import sys; from subspacenet.datasets import scan; scan(sys.argv[1], size=3)[:]; "
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code, faces[0]], text=True).split()
    slow = {"scipy", "sklearn", "pandas", "pooch", "h5py", "rich", "pillow_heif"}
    assert not slow.intersection(modules)
