"""Features against the golden files and the oracle, on every instruction set."""

import numpy as np
import pytest

import oracle
import subspacenet as sn
from support import NETWORKS, moved, shared, textures


def with_filters(images, banks, block, overlap=0.5):
    net = sn.PCANet([(1, 2)], 1, block, overlap, channel_axis=-1)
    net.fit(textures(3, *oracle.with_channels(images).shape[1:]))
    net.filters_ = banks
    return net.transform(oracle.with_channels(images))


def random_bank(rng, count, size, channels):
    """A mix of dense, sparse, separable and zero-sum filters."""

    def part(*shape):
        values = rng.normal(size=shape)
        kept = rng.random(shape) < rng.choice([0.4, 1.0])
        kept.flat[rng.integers(kept.size)] = True
        if rng.random() < 0.5 and kept.sum() > 1:
            values -= values[kept].mean()
        return values * kept

    def one():
        if rng.random() < 0.5:
            return part(*size, channels)
        return part(size[0], 1, channels) * part(1, size[1], 1)

    return np.array([one() for _ in range(count)])


@pytest.mark.parametrize("name", ["orl", "mnist"])
def test_golden_counts(name, isa):
    golden = np.load(shared(f"golden/pcanet_{name}.npz"))
    banks = [golden["filters1"], golden["filters2"]]
    features = with_filters(golden["images"], banks, tuple(golden["block"]))
    assert moved(features, golden["counts"]) < 1e-4


@pytest.mark.parametrize("seed", range(60))
def test_random_networks(seed, isa):
    rng = np.random.default_rng(seed)
    height, width, channels = rng.integers(1, 45), rng.integers(2, 60), rng.choice([1, 1, 3, 6])
    images = rng.normal(size=(rng.integers(1, 4), height, width, channels))

    def window(most):
        return tuple(int(rng.integers(1, min(side, most) + 1)) for side in (height, width))

    counts = [*rng.integers(1, 4, size=rng.integers(3)), rng.integers(1, 11)]
    banks = [random_bank(rng, n, window(21), 1 if i else channels) for i, n in enumerate(counts)]
    block, overlap = window(rng.choice([6, 40])), rng.choice([0, 0.25, 0.5, 0.75])
    features = with_filters(images, banks, block, overlap)
    features.check_format(full_check=True)
    assert moved(features, oracle.features(images, banks, block, overlap)) < 3e-4


@pytest.mark.parametrize("seed", range(30))
def test_dense_filters_that_sum_to_zero(seed, isa):
    rng = np.random.default_rng(seed)
    height, width, channels = rng.integers(12, 50), rng.integers(16, 90), rng.choice([1, 3])
    images = rng.normal(size=(2, height, width, channels))
    images[:, height // 3 :, width // 3 :] = 0.7

    def bank(count, depth):
        weights = rng.normal(size=(count, *rng.integers(3, 12, size=2), depth))
        return weights - weights.mean(axis=(1, 2, 3), keepdims=True)

    banks = [bank(rng.integers(1, 10), channels), bank(rng.integers(1, 11), 1)]
    features = with_filters(images, banks, (5, 6))
    assert moved(features, oracle.features(images, banks, (5, 6), 0.5)) < 3e-4


@pytest.mark.parametrize("bits", [3, 6, 8])
@pytest.mark.parametrize("block", [(4, 4), (7, 5), (20, 19)])
@pytest.mark.parametrize("overlap", [0, 0.3, 0.5, 0.8])
def test_overlapping_blocks_on_wide_maps(bits, block, overlap, rng, isa):
    images, banks = rng.normal(size=(1, 45, 700)), [rng.normal(size=(bits, 3, 3))]
    features = with_filters(images, banks, block, overlap)
    assert moved(features, oracle.features(images, banks, block, overlap)) < 1e-4


@pytest.mark.parametrize("block", [(1, 90), (4, 60), (4, 900), (4, 2048), (4, 2049)])
def test_wide_blocks(block, rng, isa):
    images, banks = rng.normal(size=(1, 9, 7000)), [rng.normal(size=(5, 1, 1))]
    features = with_filters(images, banks, block)
    assert moved(features, oracle.features(images, banks, block, 0.5)) == 0


@pytest.mark.parametrize("bits", [2, 5, 7, 12])
@pytest.mark.parametrize("block", [(15, 17), (16, 16), (300, 2), (255, 257), (256, 256)])
def test_full_blocks_do_not_overflow_their_counts(bits, block, rng, isa):
    images, banks = np.ones((2, 390, 390)), [rng.normal(size=(bits, 1, 1))]
    images[1] = rng.normal(size=(390, 390))
    features = with_filters(images, banks, block)
    assert features.max() == block[0] * block[1]
    assert moved(features, oracle.features(images, banks, block, 0.5)) == 0


@pytest.mark.parametrize("block", [(3, 4), (16, 17)])
def test_sixteen_bits(block, rng, isa):
    images, banks = rng.normal(size=(2, 17, 23)), [rng.normal(size=(16, 5, 5))]
    features = with_filters(images, banks, block, 0)
    assert moved(features, oracle.features(images, banks, block, 0)) == 0


@pytest.mark.parametrize("level", [0.1, 77, 255, 65535])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_flat_backgrounds_get_code_zero(level, channels, isa):
    images = np.full((6, 40, 40, *channels), float(level))
    images[:, :12, :12] = textures(6, 12, 12, *channels) * level / 255
    net = sn.PCANet(block_size=10, block_overlap=0).fit(images)
    counts = net.transform(images).toarray().reshape(6, 4, 4, 4, 16)
    assert (counts[:, :, 2, 2, 0] == 100).all()
    assert moved(net.transform(images), oracle.features(images, net.filters_, (10, 10), 0)) < 1e-3


@pytest.mark.parametrize("network", NETWORKS)
def test_threads_and_batches_change_nothing(network):
    images = textures(70, 47, 53)
    one, many = (network(n_jobs=n).fit(images, np.arange(70) % 3) for n in (1, 5))
    for a, b in zip(one.filters_, many.filters_, strict=True):
        assert np.array_equal(a, b)
    whole = one.transform(images)
    assert (many.transform(images) != whole).nnz == 0
    assert (many.transform(images[3:4]) != whole[3]).nnz == 0
    assert (many.transform(images[5:8]) != whole[5:8]).nnz == 0


def test_responses_and_codes(isa):
    images = textures(3, 17, 23)
    net = sn.SR2D2PCANet(n_filters=(2, 3, 4)).fit(images)
    expected = oracle.respond(oracle.respond(images, net.filters_[0]), net.filters_[1])
    np.testing.assert_allclose(
        net.responses(images, 1), expected.reshape(3, 2, 3, 17, 23), atol=1e-3
    )
    assert (net.codes(images) == oracle.codes(images, net.filters_)).mean() > 0.999


def test_output_is_canonical_csr():
    images = textures(3, 17, 23)
    net = sn.PCANet().fit(images)
    features = net.transform(images)
    assert (features.format, features.dtype) == ("csr", np.float32)
    assert features.indices.dtype == features.indptr.dtype == np.int32
    assert features.shape[1] == net.n_features_out_ == len(net.get_feature_names_out())
    assert all((np.diff(row.indices) > 0).all() and row.data.min() > 0 for row in features)


def test_columns_past_two_to_the_32():
    images = textures(2, 150, 150)
    net = sn.PCANet(5, (4, 16), block_size=1).fit(images)
    features = net.transform(images)
    assert features.shape[1] == 4 * 150 * 150 * 2**16 > 2**32
    expected = np.arange(4 * 150 * 150) * 2**16 + oracle.codes(images, net.filters_).reshape(2, -1)
    found = features.indices.reshape(2, -1)
    assert np.array_equal(found >> 16, expected >> 16)
    assert (found == expected).mean() > 0.999
