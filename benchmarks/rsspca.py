"""RSSPCA against banded Cholesky in SciPy, and what its search achieves."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from scipy.io import loadmat
from scipy.ndimage import gaussian_filter, zoom
from sklearn.decomposition import PCA, SparsePCA

import subspacenet as sn
from subspacenet.experiments import recognition_accuracy

from .baselines import few_shot, scipy_rsspca
from .measure import duration, extra_megabytes, in_new_process, seconds, table, versus

# Each is RSSPCA with these etas.
ESTIMATORS = {"PCAL1": (0, 0), "RSPCA": (1e-3, 0), "RSMPCA": (0, 1), "RSSPCA": (1e-3, 1)}


def fits() -> Iterator[list[object]]:
    golden = np.load(few_shot.DATA.parent / "golden/rsspca_orl.npz")
    small = golden["images"]

    def compare(images: np.ndarray, eta1: float, eta2: float) -> tuple[float, float]:
        ours = partial(sn.RSSPCA(30, eta1, eta2, deflation="paper").fit, images)
        return seconds(ours, 0.6), seconds(partial(scipy_rsspca.fit, images, 30, eta1, eta2), 1)

    times = [compare(small, *etas) for etas in golden["etas"]]
    for (eta1, eta2), pair in zip(golden["etas"], times, strict=True):
        yield [f"ORL 56x46, etas {eta1:.2g} and {eta2:.3g}", *versus(*pair)]
    yield ["Geometric mean of those", *versus(*np.exp(np.log(times).mean(axis=0)))]
    for name, images in [
        ("ORL 40x56x46", small[::10]),
        ("ORL 400x112x92", few_shot.load("orl")[0]),
        ("MNIST 10000x28x28", few_shot.load("mnist")[0]),
    ]:
        for estimator, etas in ESTIMATORS.items():
            yield [f"`{estimator}` on {name}", *versus(*compare(images, *etas))]

    eta1s, eta2s = np.logspace(-3, 1, 21), np.logspace(-1, 3, 21)
    labels = np.repeat(np.arange(40), 10)
    search = sn.RSSPCACV(30, eta1s=eta1s, eta2s=eta2s, deflation="paper")
    sample = [delayed(scipy_rsspca.fit)(small, 30, *e) for e in product(eta1s[2::4], eta2s[2::4])]
    with Parallel(n_jobs=-1) as pool:
        pool(sample[:2])  # Starts the workers.
        baseline = seconds(partial(pool, sample)) * 441 / len(sample)
    ours = seconds(partial(search.fit, small, labels))
    yield ["A 21 x 21 grid, with our scoring", *versus(ours, baseline)]

    models = sn.RSPCA(30, 0.063), SparsePCA(30, alpha=100, random_state=0, max_iter=100)
    pair = [seconds(partial(model.fit, small.reshape(400, -1))) for model in models]
    zeros = " and ".join(f"{np.mean(model.components_ == 0):.0%}" for model in models)
    yield [f"RSPCA against SparsePCA ({zeros} zeros)", *versus(*pair)]


def scaling(shape: tuple[int, ...]) -> list[object]:
    if shape[1:] == (28, 28):
        samples = few_shot.load("mnist")[0]
    elif len(shape) == 3:
        faces = few_shot.load("orl")[0][: shape[0]]
        samples = zoom(faces, np.divide(shape, faces.shape), order=1)
    else:
        noise = np.random.default_rng(0).normal(size=shape).astype(np.float32)
        samples = gaussian_filter(noise, (0, 4, 4, 4))
    pca = sn.RSSPCA(10, image_shape=shape[1:])
    memory, _ = extra_megabytes(partial(pca.fit, samples))
    time = seconds(partial(pca.fit, samples))
    each = time / pca.component_iterations_.sum()
    per_value = f"{each / samples.size * 1e9:.2f} ns", f"{memory / samples.size * 1e6:.1f}"
    return ["x".join(map(str, shape)), duration(time), duration(each), *per_value]


def recognition(name: str, shots: int) -> list[object]:
    data = loadmat(few_shot.DATA / f"{name}.mat")
    images, labels = data["x"].transpose(2, 0, 1), data["label"].ravel()
    pca, ours = (
        np.array(
            [recognition_accuracy(model, images, labels, shots, seed=s).mean() for s in range(10)]
        )
        for model in (PCA(30, svd_solver="full"), sn.RSSPCACV(30))
    )
    gain = f"{np.mean(ours - pca):+.3f} ± {np.std(ours - pca, ddof=1) / np.sqrt(10):.3f}"
    return [name, f"{pca.mean():.3f}", f"{ours.mean():.3f}", gain]


def main() -> None:
    table("30 components", ["Job", "time", "baseline", "ratio"], fits())
    shapes = [(200, 64, 64), (200, 128, 128), (200, 256, 256), (100, 64, 64, 32), (10_000, 28, 28)]
    table(
        "Scaling, with 10 components",
        ["Samples", "fit", "for each iteration", "and each value", "Bytes for each value"],
        (in_new_process(scaling, shape) for shape in shapes),
    )
    table(
        "Recognition over ten splits",
        ["Images", "PCA", "RSSPCACV", "Gain and its standard error"],
        map(recognition, ("orl_56x46", "yale_50x50"), (7, 8)),
    )
