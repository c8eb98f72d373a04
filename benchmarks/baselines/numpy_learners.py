"""Speed baseline: the filter learners in vectorised NumPy, on explicit patches and BLAS."""

from collections.abc import Callable, Iterator

import numpy as np
import scipy.linalg
from numpy.lib.stride_tricks import sliding_window_view

BATCH_PIXELS = 30_000


def _batches(maps: np.ndarray) -> list[np.ndarray]:
    return np.array_split(maps, min(len(maps), max(1, maps.size // BATCH_PIXELS)))


def _windows(maps: np.ndarray, k: int) -> np.ndarray:
    """(k * k, patches)"""
    return sliding_window_view(maps, (k, k), (1, 2)).transpose(3, 4, 0, 1, 2).reshape(k * k, -1)


def _patches(maps: np.ndarray, k: int) -> Iterator[np.ndarray]:
    for batch in _batches(maps):
        found = _windows(batch, k)
        yield found - found.mean(axis=0)


def _scatter(maps: np.ndarray, k: int) -> np.ndarray:
    return sum((x @ x.T).astype(float) for x in _patches(maps, k))


def _respond(maps: np.ndarray, bank: np.ndarray, k: int) -> np.ndarray:
    padding = [(0, 0), (k // 2, k // 2), (k // 2, k // 2)]
    parts = [bank.astype("f4") @ _windows(np.pad(batch, padding), k) for batch in _batches(maps)]
    return np.hstack(parts).reshape(-1, *maps.shape[1:])


def _leading(a: np.ndarray, count: int, b: np.ndarray | None = None) -> np.ndarray:
    vectors = scipy.linalg.eigh(a, b)[1].T[::-1][:count]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _ridged(scatter: np.ndarray, ridge: float) -> np.ndarray:
    return scatter + ridge * np.linalg.norm(scatter, 2) * np.eye(len(scatter))


def pca(views: list[np.ndarray], labels: np.ndarray, k: int, count: int) -> list[np.ndarray]:
    return [_leading(_scatter(views[0], k), count)]


def _line_axes(maps: np.ndarray, k: int, count: int) -> list[np.ndarray]:
    scatter = _scatter(maps, k).reshape(k, k, k, k)
    return [_leading(scatter.trace(axis1=axis, axis2=axis + 2), count) for axis in (1, 0)]


def _outer(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.einsum("fi,fj->fij", columns, rows).reshape(len(rows), -1)


def _robust(
    batches: list[np.ndarray],
    starts: np.ndarray,
    tolerance: float,
    step: Callable[[np.ndarray, np.ndarray], np.ndarray] = lambda pull, _: pull,
) -> np.ndarray:
    """PCA-L1 on batches of (values, samples), with the deflation applied to the direction."""
    found = np.zeros_like(starts)
    scatter = sum((x @ x.T).astype(float) for x in batches)
    for k, w in enumerate(starts):
        basis = np.linalg.qr(found[:k].T)[0]
        deflate = np.eye(len(w)) - basis @ basis.T
        for _ in range(100):
            aim = deflate @ w
            pull = sum((x @ np.sign(aim.astype("f4") @ x)).astype(float) for x in batches)
            w = step(deflate @ pull, w)
            w = w / np.linalg.norm(w)
            before, after = (np.sqrt(v @ scatter @ v) for v in (aim, deflate @ w))
            if abs(after - before) <= tolerance * before:
                break
        found[k] = w
    return found


def two_d(views: list[np.ndarray], labels: np.ndarray, k: int, count: int) -> list[np.ndarray]:
    return [_outer(*_line_axes(views[0], k, count))]


def l1_two_d(views: list[np.ndarray], labels: np.ndarray, k: int, count: int) -> list[np.ndarray]:
    def factors(axis: int, starts: np.ndarray) -> np.ndarray:
        squares = (x.reshape(k, k, -1) for x in _patches(views[0], k))
        return _robust([x.swapaxes(0, axis).reshape(k, -1) for x in squares], starts, 1e-6)

    return [_outer(*map(factors, (0, 1), _line_axes(views[0], k, count)))]


def rsspca(views: list[np.ndarray], labels: np.ndarray, k: int, count: int) -> list[np.ndarray]:
    path = np.diff(np.eye(k)) @ np.diff(np.eye(k)).T
    laplacian = np.kron(path, np.eye(k)) + np.kron(np.eye(k), path)

    def step(pull: np.ndarray, w: np.ndarray) -> np.ndarray:
        return np.abs(w) * np.linalg.solve(np.diag(np.abs(w) + 1e-3) + laplacian * np.abs(w), pull)

    return [_robust(list(_patches(views[0], k)), pca(views, labels, k, count)[0], 1e-4, step)]


def lda(views: list[np.ndarray], labels: np.ndarray, k: int, count: int) -> list[np.ndarray]:
    shape = views[0].shape[1:]
    by_image = views[0].reshape(-1, len(labels), *shape)
    groups = [by_image[:, labels == label] for label in np.unique(labels)]
    means = np.stack([group.mean(axis=1, keepdims=True) for group in groups])
    within = sum(
        _scatter((group - mean).reshape(-1, *shape), k) / group.shape[1]
        for group, mean in zip(groups, means, strict=True)
    )
    between = _scatter((means - means.mean(axis=0)).reshape(-1, *shape), k)
    return [_leading(between, count, _ridged(within, 1e-5))]


def ica(views: list[np.ndarray], labels: np.ndarray, k: int, count: int) -> list[np.ndarray]:
    axes = pca(views, labels, k, count)[0].astype("f4")
    white = np.hstack([axes @ x for x in _patches(views[0], k)])
    scale = white.std(axis=1, keepdims=True)
    white /= scale
    w = scipy.linalg.polar(np.random.default_rng(0).normal(size=(count, count)))[0].astype("f4")
    for _ in range(200):
        sources = w @ white
        before, step = w, (sources * sources * sources) @ white.T / white.shape[1] - 3 * w
        w = scipy.linalg.polar(step)[0]
        if 1 - np.abs((w * before).sum(axis=1)).min() < 1e-4:
            break
    return [w @ (axes / scale)]


def cca(views: list[np.ndarray], labels: np.ndarray, k: int, count: int) -> list[np.ndarray]:
    stacks = map(np.vstack, zip(*(_patches(view, k) for view in views), strict=True))
    joint, p = sum((x @ x.T).astype(float) for x in stacks), k * k
    xx, yy, xy = _ridged(joint[:p, :p], 0.1), _ridged(joint[p:, p:], 0.1), joint[:p, p:]
    first = _leading(xy @ np.linalg.solve(yy, xy.T), count, xx)
    return [first, np.linalg.solve(yy, xy.T @ first.T).T]


def fit(
    learn: Callable[..., list[np.ndarray]],
    images: np.ndarray,
    labels: np.ndarray,
    k: int,
    counts: tuple[int, int],
) -> None:
    """Learn two stages. A four-dimensional array holds two views."""
    views = list(np.moveaxis(images.reshape(*images.shape[:3], -1), 3, 0).astype("f4", order="C"))
    banks = learn(views, labels, k, counts[0])
    maps = [_respond(view, bank, k) for view, bank in zip(views, banks, strict=True)]
    learn(maps, labels, k, counts[1])
