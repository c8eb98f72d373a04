"""Each picture holds the values that it claims to show."""

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image
from sklearn.exceptions import NotFittedError

import subspacenet as sn
from subspacenet import plots
from support import textures

FORMULA = r"$\nonsense{$"


def tiles(figure):
    return [np.asarray(axes.images[0].get_array()) for axes in figure.axes]


def texts(artists):
    return [artist.get_text() for artist in artists]


def diverging(values):
    return colormaps["RdBu_r"](0.5 + 0.5 * values / np.abs(values).max())[..., :3]


@pytest.fixture(scope="module")
def images():
    return textures(20, 12, 10)


@pytest.fixture(scope="module")
def network(images):
    return sn.PCANet(patch_size=(5, 3), n_filters=(2, 3)).fit(images)


def test_filters(network):
    figure = plots.filters(network)
    assert texts(figure.texts) == ["PCANet, stage 1: 5x5 filters", "PCANet, stage 2: 3x3 filters"]
    for tile, weights in zip(
        tiles(figure), [*network.filters_[0], *network.filters_[1]], strict=True
    ):
        np.testing.assert_allclose(tile, diverging(weights))


@pytest.mark.parametrize(("channels", "width"), [(3, 5), (2, 10)])
def test_channels_are_colours_or_side_by_side(channels, width):
    network = sn.PCANet().fit(textures(10, 12, 10, channels))
    assert tiles(plots.filters(network))[0].shape == (5, width, 3)


def test_responses(network, images):
    drawn = tiles(plots.responses(network, images[3]))
    assert len(drawn) == 1 + 2 + 6
    first, last = network.responses(images, 0)[3, 0, 1], network.responses(images)[3, 1, 0]
    for tile, values in ((drawn[2], first), (drawn[-3], last)):
        limit = np.quantile(np.abs(values), 0.97)
        np.testing.assert_allclose(tile, diverging(values.clip(-limit, limit)), atol=0.02)


def test_each_code_has_its_own_colour(network, images):
    colours = np.reshape(tiles(plots.codes(network, images[0]))[1:], (-1, 3))
    codes = network.codes(images[:1]).ravel()
    pairs = np.unique(np.column_stack([codes, colours]), axis=0)
    assert len(pairs) == len(np.unique(colours, axis=0)) == len(np.unique(codes)) == 8


def test_a_classifier_prepares_the_image():
    first = np.moveaxis(textures(10, 12, 10, 3), -1, 1)
    model = sn.SubspaceNetClassifier(sn.PCANet(channel_axis=1)).fit(first, np.arange(10) % 2)
    larger = first[0].repeat(2, axis=1).repeat(2, axis=2)
    assert {tile.shape for tile in tiles(plots.codes(model, larger))} == {(12, 10, 3)}


def test_signals_are_lines():
    pca = sn.RSSPCA(2, image_shape=(-1,)).fit(textures(20, 30))
    line = plots.components(pca).axes[1].lines[0].get_ydata()
    assert np.corrcoef(line, pca.components_[1])[0, 1] == pytest.approx(1)


def test_components_and_a_volumes_middle_slice():
    pca = sn.RSSPCA(3, image_shape=(5, 6, 7)).fit(textures(12, 5, 6, 7))
    drawn = tiles(plots.components(pca, 2))
    assert len(drawn) == 2
    np.testing.assert_allclose(drawn[1], diverging(pca.components_[1].reshape(5, 6, 7)[2]))


def test_reconstructions_are_least_squares_fits_of_the_first_components(images):
    pca = sn.RSSPCA(6, eta1=0.05, eta2=5).fit(images)
    drawn = tiles(plots.reconstructions(pca, images[:1], counts=[2]))
    basis, image = pca.components_[:2].T, images[0].ravel()
    rebuilt = pca.mean_ + basis @ np.linalg.lstsq(basis, image - pca.mean_, rcond=None)[0]
    expected = ((rebuilt - image.min()) / np.ptp(image)).clip(0, 1)
    np.testing.assert_allclose(drawn[1][..., 0].ravel(), expected, atol=1 / 255)
    assert len(pca.components_) == 6


@pytest.mark.parametrize(("lower", "corner"), [(False, (1.5, -0.5)), (True, (-0.5, 0.5))])
def test_eta_surface_frames_the_best(lower, corner):
    scores = [[2, np.nan, 9], [1, 4, 5]]
    axes = plots.eta_surface([0, 1e-3], [0, 1, 100], scores, lower_is_better=lower).axes[0]
    assert texts(axes.get_yticklabels()) == ["0", "0.001"]
    assert texts(axes.get_xticklabels()) == ["0", "1", "100"]
    assert axes.patches[0].get_xy() == corner


def test_eta_surface_of_a_search(images):
    search = sn.RSSPCACV(2, eta1s=[0, 0.1], eta2s=[0, 1, 5], cv=2).fit(images)
    np.testing.assert_array_equal(
        plots.eta_surface(search).axes[0].images[0].get_array(), search.scores_
    )


def test_curves_show_the_mean_and_spread():
    axes = plots.curves([1, 2], {"_a": [[1, 4], [2, 5], [3, 6]], "b": [0, 1]}).axes[0]
    assert [list(line.get_ydata()) for line in axes.lines] == [[2, 5], [0, 1]]
    assert set(axes.collections[0].get_paths()[0].vertices[:, 1]) == {1, 3, 4, 6}
    assert texts(axes.get_legend().get_texts()) == ["_a", "b"]


def test_confusion_has_true_classes_in_rows():
    axes = plots.confusion([[5, 2], [0, 7]], ["cat", "dog"]).axes[0]
    cells = {text.get_position(): text.get_text() for text in axes.texts}
    assert cells == {(0, 0): "5", (1, 0): "2", (1, 1): "7"}


def test_a_hundred_class_names_do_not_overlap():
    figure = plots.confusion(np.eye(100, dtype=int), [f"object {n}" for n in range(100)])
    figure.draw_without_rendering()
    for labels in (figure.axes[0].get_xticklabels(), figure.axes[0].get_yticklabels()):
        boxes = [label.get_window_extent() for label in labels]
        assert len(boxes) == 100
        assert not any(map(lambda a, b: a.overlaps(b), boxes, boxes[1:]))


def test_labels_are_not_formulas():
    named = {"xlabel": FORMULA, "ylabel": FORMULA, "title": FORMULA}
    plots.curves([FORMULA, "b"], {FORMULA: [1, 2]}, **named).draw_without_rendering()
    plots.confusion(np.eye(2), [FORMULA, "b"]).draw_without_rendering()
    plots.eta_surface([0], [0], [[1]], label=FORMULA).draw_without_rendering()


def test_save(network, tmp_path):
    figure = plots.filters(network)
    plots.save(figure, tmp_path / "a.PNG")
    with pytest.raises(ValueError, match="a picture is a"):
        plots.save(figure, tmp_path / "a.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["a.PNG"]
    with Image.open(tmp_path / "a.PNG") as picture:
        assert picture.format == "PNG"


def test_mistakes_are_named(network, images):
    with pytest.raises(NotFittedError):
        plots.filters(sn.PCANet())
    with pytest.raises(TypeError, match="not PCANet"):
        plots.components(network)
    with pytest.raises(TypeError, match="fitted RSSPCACV"):
        plots.eta_surface(sn.RSSPCA())
    with pytest.raises(ValueError, match="has 2 components, not 3"):
        plots.reconstructions(sn.RSSPCA(2).fit(images), images, [3])
    with pytest.raises(ValueError, match="'a' has shape"):
        plots.curves([1, 2], {"a": [1, 2, 3]})
    with pytest.raises(ValueError, match="3x3 counts"):
        plots.confusion(np.eye(2), [1, 2, 3])
