"""The classifier, as a scikit-learn estimator."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, vstack
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from .. import _engine
from .._input.arrays import Array, as_images, is_paths, plain
from .._input.columns import check_columns
from .._input.execution import running, thread_count
from .._input.labels import Labels, engine_labels, group_numbers
from .._input.parameters import box, choice, integer, real
from .._input.resize import engine_aspect, resize, typical_size
from .._io.rejection import UNKNOWN, check_can_reject, grey_refusal
from .._io.saving import Saveable
from .._io.sparse_rows import side_by_side
from .._sources import has_mixed_sizes, scanning_for, source_of
from ..networks import SubspaceNet
from ._candidates import chosen_networks, describe
from ._held_out import HeldOut


@dataclass(repr=False, eq=False)
class SubspaceNetClassifier(Saveable, ClassifierMixin, BaseEstimator):
    """Classifies images of any size, with features of its own choice or with a given network.

    Parameters
    ----------
    network : a network, or None
        None weighs networks and local descriptors by leaving out training images. A network is
        followed by a linear one-against-rest SVM, which is the model that LinearSVC fits.
    region : (top, left, height, width) or None
        The only pixels that count, in the training images. It scales with images of another size.
    reject_rate : float
        The share of known classes' images that `predict(X, reject=True)` should give up.
    class_weight : dict, "balanced" or None
    C, tol, max_iter, solver
        The SVM's, so they need a given network. `solver` is "auto", "gram" or "features".
    aspect : "stretch" or "crop"
        How an image of other proportions is made to fit.
    image_shape, channel_axis, n_jobs, verbose
        As for a network. A given network's own settings apply where these are None.

    Attributes
    ----------
    classes_ : array
    head_ : "ridge" or "svm"
        How the weights were fitted.
    networks_ : list of fitted networks
        The members that are networks. They take the images that `network_inputs` returns.
    candidates_ : list of dicts
        All that was tried, best first, with its `weight`. `summary()` describes the chosen ones.
    held_out_ : HeldOut or None
        Each training image's prediction without its group. It describes the training images and not
        the model, so it is not saved. A given network has none.
    novelty_threshold_ : float
        Above this `novelty_score`, `predict(X, reject=True)` answers "unknown". You may set it.
    input_shape_ : (height, width, channels)
        The training images'. Others are made to fit it.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> images, labels = load_digits().images, load_digits().target
    >>> SubspaceNetClassifier().fit(images[:50], labels[:50]).predict(images[50:54]).tolist()
    [2, 2, 7, 8]
    """

    network: SubspaceNet | None = None
    _: KW_ONLY
    region: Sequence[int] | None = None
    reject_rate: float = 0.05
    class_weight: Mapping[Any, float] | str | None = None
    C: float = 1.0
    tol: float = 1e-4
    max_iter: int = 10_000
    solver: str = "auto"
    aspect: str = "stretch"
    image_shape: Sequence[int] | None = None
    channel_axis: int | None = None
    n_jobs: int | None = None
    verbose: bool = False

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        negatives: ArrayLike | None = None,
    ) -> Self:
        """Learn filters and weights from an array or a list of images.

        Images with one entry in `groups`, such as one specimen's photos, are left out together.
        `negatives` are images of what to answer "unknown" to.
        """
        if not isinstance(self.network, SubspaceNet | None):
            raise TypeError(f"network must be a network such as PCANet(), not {self.network!r}.")
        aspect = engine_aspect(self.aspect)
        images = self._gathered(X, None, size=None if self.region is None else "original")
        labels = Labels.of(y, len(images), sample_weight, self.class_weight)
        numbers = group_numbers(groups, len(images))[labels.kept]
        _engine.check_region(box("region", self.region), images.shape[1:3])
        if self.network is None:
            model = self._tune(images, labels, numbers, negatives)
        elif negatives is None:
            model = self._fit_svm(clone(self.network), images[labels.kept], labels, numbers)
        else:
            raise ValueError("negatives need the self-tuning classifier, with no given network.")
        model.aspect = aspect
        self.classes_ = labels.classes
        check_columns(self, X, reset=True)
        return self.from_engine(model)

    def decision_function(self, X: ArrayLike) -> Array:
        """Return (n, classes) scores, or for two classes (n,) scores of the second."""
        scores = np.concatenate(self._apply(_engine.Classifier.scores, X))
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike, *, reject: bool = False) -> Array:
        """Return each image's label. With `reject`, a stranger's is "unknown"."""
        if not reject:
            best = self._answers(X, "label")
            return np.asarray(self.classes_[best])
        check_is_fitted(self)
        check_can_reject(self._model)
        best, unknown = self._predictions(X, "label", "unknown")
        return np.where(unknown, UNKNOWN, self.classes_[best].astype(object))

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return (n, classes) probabilities. They are rough with one image a class."""
        return self._answers(X, "probabilities")

    def novelty_score(self, X: ArrayLike) -> Array:
        """Return how unlike every class each image is: near 0 for a training image."""
        return self._predictions(X, "novelty")[0]

    def summary(self) -> str:
        """Say what was chosen, and its weight, one in each line."""
        check_is_fitted(self)
        chosen = [one for one in self.candidates_ if one["member"] >= 0]
        return "\n".join(map(describe, chosen) if chosen else map(repr, self.networks_))

    def network_inputs(self, X: ArrayLike) -> list[Array]:
        """Return the images as each of `networks_` sees them."""
        check_is_fitted(self)
        images = self._images(X, self.input_shape_, self._model.aspect.name)
        run = _engine.Run(thread_count(self._setting("n_jobs")))
        return [
            self._model.network_input(member, images, run).reshape(-1, *extractor.input)
            for member, extractor in enumerate(self._model.extractors)
            if isinstance(extractor, _engine.Network)
        ]

    def features(self, X: ArrayLike) -> csr_matrix:
        """Return the sparse matrix that `coef_` multiplies."""
        return vstack(list(map(side_by_side, self._apply(_engine.Classifier.features, X))), "csr")

    @property
    def novelty_threshold_(self) -> float:
        return self._model.novelty_threshold

    @novelty_threshold_.setter
    def novelty_threshold_(self, threshold: float) -> None:
        self._model.novelty_threshold = threshold

    @property
    def network_(self) -> SubspaceNet:
        """The given network, fitted, or the best of the chosen networks."""
        return self.networks_[0]

    @property
    def coef_(self) -> Array:
        """The (outputs, features) weights on what `features` returns."""
        return np.hstack([weights.T for weights, _ in self._model.heads])

    @property
    def intercept_(self) -> Array:
        return np.asarray(sum(bias for _, bias in self._model.heads))

    def _tune(
        self, images: Array, labels: Labels, groups: Array, negatives: ArrayLike | None
    ) -> _engine.Classifier:
        for name in ("C", "tol", "max_iter", "solver"):
            if getattr(self, name) != getattr(SubspaceNetClassifier, name):
                raise ValueError(f"{name} is for the SVM, which needs a given network.")
        count, images, indices = len(images), images[labels.kept], labels.indices
        weights = labels.sample_weights * labels.class_weights[indices]
        if negatives is not None:
            added = self._negatives(negatives, images.shape[1:])
            if np.array_equal(added, alike := added.astype(images.dtype)):
                added = alike
            images = np.concatenate([images, added])
            indices = np.r_[indices, np.full(len(added), -1)]
            weights = np.r_[weights, np.full(len(added), weights.mean())]
            groups = np.r_[groups, count + np.arange(len(added))]
        with running("Choosing features", self.n_jobs, self.verbose) as run:
            model, candidates, originals, probabilities = _engine.tune_classifier(
                images, engine_labels(labels.classes, indices), self._spec(weights, groups), run
            )
        held_out = HeldOut.of(labels, count, probabilities, originals)
        if held_out.at_chance:
            warnings.warn(
                f"The classes may not be told apart: {held_out.accuracy:.0%} of the images "
                "that were left out are right, which could be luck. Check labels, or add images.",
                stacklevel=3,
            )
        self.candidates_, self.networks_, self.n_iter_ = candidates, chosen_networks(candidates), 1
        self.held_out_: HeldOut | None = held_out
        return model

    def _negatives(self, X: Any, shape: tuple[int, ...]) -> Array:
        scanning = scanning_for(shape, self.aspect) if is_paths(plain(X)) else {}
        return resize(self._gathered(X, shape, **scanning), shape, self.aspect)

    def _gathered(self, X: Any, shape: tuple[int, ...] | None, **scanning: Any) -> Array:
        """Images are small beside their features, so training holds them all."""
        read = partial(self._images, shape=shape, aspect=self.aspect)
        parts = list(source_of(X, read, **{"aspect": self.aspect, **scanning}))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _spec(self, weights: ArrayLike, groups: Array) -> _engine.TuningSpec:
        rate = real("reject_rate", self.reject_rate)
        return _engine.TuningSpec(weights, box("region", self.region), groups, rate)

    def _fit_svm(
        self, network: SubspaceNet, images: Array, labels: Labels, groups: Array
    ) -> _engine.Classifier:
        spec = _engine.SvmSpec(
            cost=real("C", self.C, positive=True),
            class_weights=labels.class_weights.tolist(),
            sample_weights=labels.sample_weights.tolist(),
            tolerance=real("tol", self.tol, positive=True),
            most_passes=integer("max_iter", self.max_iter),
            route=choice("solver", self.solver, _engine.SvmRoute.__members__),
        )
        jobs = self._setting("n_jobs")
        layout = {name: self._setting(name) for name in ("image_shape", "channel_axis")}
        network.set_params(n_jobs=jobs, verbose=self.verbose or network.verbose)
        # These images have their channels last by now, unlike those that the network will be given.
        top, left, height, width = box("region", self.region) or (0, 0, *images.shape[1:3])
        seen = images[:, top : top + height, left : left + width]
        network.set_params(image_shape=None, channel_axis=-1).fit(seen, labels.indices)
        network.set_params(**layout)
        with running("Training", jobs, self.verbose) as run:
            model, passes, converged = _engine.fit_classifier(
                network.to_engine(), images, labels.for_engine(), spec, self._spec([], groups), run
            )
        if not converged:
            message = "The SVM did not converge. Raise max_iter or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.candidates_, self.networks_, self.n_iter_ = [], [network], passes
        self.held_out_ = None
        return model

    def _apply(self, method: Callable[..., Any], X: ArrayLike) -> list[Any]:
        """Return an engine method's result for each batch."""
        check_is_fitted(self)
        check_columns(self, X)
        scanning = (
            scanning_for(self.input_shape_, self._model.aspect.name) if is_paths(plain(X)) else {}
        )
        with running("Classifying", self._setting("n_jobs"), self.verbose) as run:
            source = source_of(
                X,
                partial(self._images, shape=self.input_shape_, aspect=self._model.aspect.name),
                **scanning,
            )
            return [method(self._model, images, run) for images in source]

    def _predictions(self, X: ArrayLike, *fields: str) -> list[Array]:
        def predict(model: _engine.Classifier, images: Array, run: _engine.Run) -> list[Array]:
            found = model.predict(images, run)
            return [found[field] for field in fields]

        return [np.concatenate(parts) for parts in zip(*self._apply(predict, X), strict=True)]

    def _answers(self, X: ArrayLike, field: str) -> Array:
        """For results that have no way to say "unknown"."""
        values, grey = self._predictions(X, field, "grey")
        if grey.any():
            raise grey_refusal(f"Image {grey.argmax()}")
        return values

    def _setting(self, name: str) -> Any:
        own = getattr(self, name)
        return getattr(self.network, name, None) if own is None else own

    def _images(self, X: Any, shape: tuple[int, ...] | None, aspect: str) -> Array:
        """One array, also from a list of images of several sizes. `shape` is the fitted one."""
        layout = self._setting("image_shape"), self._setting("channel_axis")
        if has_mixed_sizes(X):
            singles = [as_images(np.asarray(image)[None], *layout) for image in X]
            common = typical_size([one.shape[1:3] for one in singles])
            target = shape or (*common, max(one.shape[3] for one in singles))
            return np.concatenate([resize(one, target, aspect) for one in singles])
        images = as_images(X, *layout)
        if shape and images.shape[2] <= 4 < shape[1] and images.shape[3] == 1:
            raise ValueError(
                f"An array of shape {np.shape(X)} looks like one colour image. Pass image[None]."
            )
        return images

    _diagnostics = ("classes_", "networks_", "candidates_", "n_iter_")

    def to_engine(self) -> _engine.Classifier:
        return self._model

    def from_engine(self, model: _engine.Classifier) -> Self:
        self._model: _engine.Classifier = model
        self.input_shape_, self.head_ = model.input, model.head.name
        if self.aspect != model.aspect.name:
            self.aspect = model.aspect.name
        self.held_out_ = getattr(self, "held_out_", None)
        self.n_features_in_ = int(np.prod(model.input))
        networks = [one for one in model.extractors if isinstance(one, _engine.Network)]
        if not hasattr(self, "classes_"):  # The model was fitted in C++.
            self.classes_, self.candidates_ = np.array(model.labels), []
            self.networks_, self.region = [SubspaceNet() for _ in networks], model.region
        for network, fitted in zip(self.networks_, networks, strict=True):
            network.from_engine(fitted)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
