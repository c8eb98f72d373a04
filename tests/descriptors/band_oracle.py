"""Local descriptors from their definitions, in float64. Images are already at the working size."""

import struct
from functools import cached_property

import numpy as np
from scipy.ndimage import correlate
from scipy.special import expit

FLOOR = 0.01


def records(data):
    """The (name, content) pairs that fill a stretch of a model file."""
    while data:
        start = 1 + data[0] + 8
        end = start + int.from_bytes(data[start - 8 : start], "little")
        yield data[1 : start - 8].decode(), data[start:end]
        data = data[end:]


def read(path, names):
    """A saved file's colour mix, weights by the `names` of their traits, and blocks' scales."""
    weights, scales = {}, []
    for name, content in records(dict(records(path.read_bytes()[20:-4]))["descriptors"]):
        if name == "colour mix":
            mix = np.frombuffer(content, "<f8")
        elif name == "projection":
            fields = dict(records(content))
            weights[names[fields["traits"][0]]] = np.frombuffer(fields["weights"], "<f4")
        elif name == "block":
            scales += struct.unpack("<d", dict(records(content))["scale"])
    return mix, weights, scales


def filtered(plane, taps, step=1):
    """Correlation with taps that are `step` apart. Edges repeat."""
    spread = np.zeros(step * (np.array(taps.shape) - 1) + 1, taps.dtype)
    spread[::step, ::step] = taps
    return correlate(plane, spread, mode="nearest")


def blurred(plane, step=1):
    binomial = np.array([1, 4, 6, 4, 1]) / 16
    return filtered(plane, np.outer(binomial, binomial), step)


def gabor(angle):
    y, x = np.mgrid[-3:4, -3:4]
    bell = np.exp(-(x**2 + y**2) / (2 * 1.4**2))
    bell /= bell.sum()
    wave = np.exp(0.6j * np.pi * (x * np.cos(angle) + y * np.sin(angle)))
    return bell * (wave - (bell * wave).sum())


def shrunk(plane, shape):
    return plane.reshape(shape[0], -1, shape[1], plane.shape[1] // shape[1]).mean(axis=(1, 3))


def softened(slopes):
    return 6 * slopes / np.sqrt(1 + 10 * abs(slopes))


def normalised(image):
    image = image - image.min()
    return image / (image.mean() or 1)


class Grid:
    """Each cell's centre, from -1 to 1."""

    def __init__(self, shape):
        self.shape = shape
        self.y, self.x = np.meshgrid(
            *((2 * np.arange(n) + 1) / n - 1 for n in shape), indexing="ij"
        )
        self.radius = np.hypot(self.y, self.x)
        edge = np.maximum(abs(self.y), abs(self.x))
        self.centre = self.radius.ravel() < 0.45
        self.border = edge.ravel() > min(0.8, edge.max()) - 1e-9


class Bands(Grid):
    """One image's maps, each with a value for every cell."""

    def __init__(self, image, mix, cell):
        super().__init__((image.shape[0] // cell, image.shape[1] // cell))
        planes = np.einsum("pc,hwc->phw", mix.reshape(-1, image.shape[2]), normalised(image))
        pyramids = [self.pyramid(plane) for plane in planes]
        self.levels = pyramids[0]
        self.colour = np.array([levels[-2][0] for levels in pyramids])
        # (plane, level, light or dark, y, x)
        self.spots = np.array([[self.spots_of(*level) for level in each] for each in pyramids])

    def pyramid(self, plane):
        """Each level, and the step between its filters' taps."""
        if plane.shape == self.shape:
            return [(plane, 1), (blurred(plane), 2)]
        return [(plane, 1), *self.pyramid(shrunk(blurred(plane), np.array(plane.shape) // 2))]

    def log_rms(self, response):
        return np.log(FLOOR + np.sqrt(shrunk(abs(response) ** 2, self.shape)))

    def spots_of(self, plane, step):
        detail = plane - blurred(plane, step)
        return self.strongest(detail.clip(min=0)), self.strongest(detail.clip(max=0))

    def strongest(self, response):
        """Cells of over 4x4 pixels take their strongest block of that size."""
        blocks = max(1, len(response) // self.shape[0] // 4)
        squares = shrunk(response**2, np.multiply(self.shape, blocks))
        peaks = squares.reshape(self.shape[0], blocks, self.shape[1], blocks).max(axis=(1, 3))
        return np.log(FLOOR + np.sqrt(peaks))

    @cached_property
    def energy(self):
        """(octave, angle, y, x)"""
        bank = [gabor(k * np.pi / 8) for k in range(8)]
        octaves = self.levels[-4:]
        return np.array([[self.log_rms(filtered(p, g, step)) for g in bank] for p, step in octaves])

    @cached_property
    def slopes(self):
        """(level, down or across, y, x)"""
        across = np.array([[-1.0, 0, 1]])
        return np.array([[filtered(p, across.T), filtered(p, across)] for p, _ in self.levels[-2:]])

    def structure(self):
        return [self.spots[0, -4:], *(2 * (m - blurred(m)) for m in self.energy[:3].mean(axis=1))]

    def colours(self):
        return [2 * self.colour[0], 4 * self.colour[1:]]

    def oriented(self):
        return [self.energy, *self.structure(), self.y, self.x, softened(self.slopes)]

    def mirror_free(self):
        maps = []
        for e in self.energy:
            maps += [e[0], e[4], *([(e[k] + e[-k]) / 2, abs(e[k] - e[-k]) / 2] for k in (1, 2, 3))]
        return maps + self.structure()

    def rotation_free(self):
        harmonics = np.fft.fft(self.energy, axis=1) / 8
        direction = harmonics[:, 1] / np.sqrt(abs(harmonics[:, 1]) + 0.02)
        maps = []
        for octave, h in enumerate(harmonics):
            maps += [h[0].real, 2 * abs(h[1:3])]
            if octave:
                maps.append(2 * (direction[octave] * direction[octave - 1].conj()).real)
        outward = (self.slopes * [self.y, self.x]).sum(axis=1) / (self.radius + 1e-3)
        return [*maps, *self.structure(), 2 * self.radius, softened(outward)]

    def rotation_free_colour(self):
        return [*self.rotation_free(), *self.colours(), self.spots[1:, -4:] / 2]

    def traits(self, name):
        """(cells, traits)"""
        if name == "colour":
            maps = [*self.colours(), 0.3 * self.spots[:, [-4, -2]]]
        elif name == "marks":
            maps = [self.colour, self.spots[:, :-2]]
        else:
            maps = getattr(self, name)()
        return np.concatenate([np.reshape(m, (-1, self.y.size)) for m in maps]).T


def projected(traits, weights):
    count = traits.shape[1]
    weights = weights.reshape(count + 1, -1)[:, : min(count, 32)].astype(float)
    return traits @ weights[:-1] + weights[-1]


def fit_projection(traits):
    """The (traits, outputs) principal axes, partly whitened."""
    variances, axes = np.linalg.eigh(np.cov(traits.T, bias=True))
    variances, axes = variances[::-1][:32], axes[:, ::-1][:, :32]
    floored = variances + 1e-3 * max(variances[0], 1e-3)
    return axes * floored**-0.35 / np.sqrt(np.mean(floored**0.3))


def moments(cells, weights=None):
    return np.average(cells, 0, weights), np.cov(cells.T, aweights=weights, bias=True)


def distances(cells, examples, ridge):
    """Squared Mahalanobis distances from the examples, and their covariance's log determinant."""
    mean, covariance = moments(examples)
    covariance += (ridge + 1e-5 * covariance.trace()) * np.eye(len(mean))
    squares = ((cells - mean) * np.linalg.solve(covariance, (cells - mean).T).T).sum(axis=1)
    return squares, np.linalg.slogdet(covariance)[1]


def foreground(colours, training, grid):
    """How much each cell is like the centres of the (images, cells, n) training colours."""
    centre, border = (
        sum(distances(colours, np.concatenate(training[:, chosen]), 0.05))
        for chosen in (grid.centre, grid.border)
    )
    return expit((border - centre) / 2 - 1) + 1e-3


def soft_logarithm(covariance):
    values, vectors = np.linalg.eigh(covariance / max(0.05 * 2**13, covariance.trace()))
    return vectors * sum(1 - (1 - values) ** 2**k for k in range(13)) @ vectors.T


def directions(count):
    """(count, 64) numbers from -1 to 1, from the minimal standard generator."""
    draws = np.array([pow(48271, i + 1, 2**31 - 1) for i in range(count * 64)])
    return draws.reshape(count, 64) % 2001 / 1000 - 1


def windows(pooling, cells, grid, likeness):
    def bell(distance, width):
        return np.exp(-((distance / width) ** 2) / 2).ravel()

    match pooling.split("_"):
        case ["whole"]:
            return [np.ones(len(cells))]
        case ["middle"]:
            return [bell(grid.radius, 0.35)]
        case ["core"]:
            return [bell(grid.radius, 0.18)]
        case ["rings"]:
            return [bell(grid.radius - 0.35 * ring, 0.15) for ring in range(4)]
        case ["grid", side, *_]:
            coarse = Grid((int(side), int(side)))
            centres = zip(coarse.y.flat, coarse.x.flat, strict=True)
            return [bell(np.hypot(grid.y - y, grid.x - x), 1 / int(side)) for y, x in centres]
        case ["foreground"]:
            return [likeness]
        case ["unlike", "border"]:
            squares, _ = distances(cells, cells[grid.border], 0.1)
            return [np.clip(squares / cells.shape[1] - 1.5, 1e-3, 3)]
        case ["unusual"]:
            return [np.linalg.norm(cells - cells.mean(axis=0), axis=1) ** 4 + 1e-6]


def pooled(pooling, cells, grid, likeness):
    if pooling == "extremes":
        along = cells @ directions(cells.shape[1])
        return np.concatenate([along.min(axis=0), along.max(axis=0)])
    features = []
    rows, columns = np.tril_indices(cells.shape[1])
    for window in windows(pooling, cells, grid, likeness):
        mean, covariance = moments(cells, (window - window.max() / 100).clip(min=0))
        features.append(mean)
        if pooling != "grid_6_means":
            triangle = soft_logarithm(covariance)[rows, columns]
            features.append(triangle * np.where(rows == columns, 1, np.sqrt(2)))
    return np.concatenate(features)
