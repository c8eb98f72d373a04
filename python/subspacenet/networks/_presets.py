"""The named networks. Each fixes the learner, and keeps the parameters that apply to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .._input.parameters import integer, one_or_many
from ._network import SubspaceNet


@dataclass(repr=False, eq=False)
class _Preset(SubspaceNet):
    # A field with init=False is not a parameter, and takes its value from the class.
    learner: str = field(init=False, default="pca")
    eta1: float = field(init=False, default=0.0)
    eta2: float = field(init=False, default=0.0)
    ridge: float = field(init=False, default=0.0)
    random_state: Any = field(init=False, default=0)


@dataclass(repr=False, eq=False)
class _Dense(_Preset):
    n_nonzero: None = field(init=False, default=None)
    l1_penalty: None = field(init=False, default=None)
    l2_penalty: float = field(init=False, default=0.0)


@dataclass(repr=False, eq=False, kw_only=True)
class _Sparse(_Preset):
    sparse_stages: int | Sequence[int] = (0,)
    _dense_learner: ClassVar[str] = "2d2pca"

    def _learners(self, stages: int) -> list[Any]:
        sparse = {integer("sparse_stages", i, least=0) for i in one_or_many(self.sparse_stages)}
        if max(sparse, default=0) >= stages:
            raise ValueError(
                f"sparse_stages counts from 0, and there are {stages} stages, so "
                f"{self.sparse_stages} is out of range."
            )
        return [self.learner if i in sparse else self._dense_learner for i in range(stages)]


class PCANet(_Dense):
    """Filters are the principal components of whole patches (Chan et al. 2015).

    See `SubspaceNet` for the parameters.

    >>> from sklearn.datasets import load_digits
    >>> PCANet(patch_size=3).fit(load_digits().images).filters_[0].shape
    (4, 3, 3)
    """


class TwoD2PCANet(_Dense):
    """2D²PCANet: each filter is a component of patch columns times one of patch rows.

    A stage has at most `patch_size` filters for each channel. See `SubspaceNet` for the parameters.
    """

    learner = "2d2pca"


class L1TwoD2PCANet(_Dense):
    """L1-2D²PCANet: `TwoD2PCANet` with PCA-L1 components, which outliers move less."""

    learner = "l1_2d2pca"


@dataclass(repr=False, eq=False, kw_only=True)
class SpPCANet(_Sparse):
    """`PCANet` with sparse loadings in the stages that `sparse_stages` lists, counting from 0."""

    learner: str = field(init=False, default="sparse_pca")
    l2_penalty: float = 1e-3
    _dense_learner = "pca"


class SR2D2PCANet(_Sparse):
    """`TwoD2PCANet` with sparse row loadings in the stages that `sparse_stages` lists.

    >>> from sklearn.datasets import load_digits
    >>> first = SR2D2PCANet(n_nonzero=2).fit(load_digits().images).filters_[0]
    >>> int(first[0].any(axis=0).sum())
    2
    """

    learner = "sr_2d2pca"


class SC2D2PCANet(_Sparse):
    """`TwoD2PCANet` with sparse column loadings in the stages that `sparse_stages` lists."""

    learner = "sc_2d2pca"


class SRC2D2PCANet(_Sparse):
    """`TwoD2PCANet` with both loadings sparse in the stages that `sparse_stages` lists."""

    learner = "src_2d2pca"


@dataclass(repr=False, eq=False, kw_only=True)
class _OptionallySparse(_Sparse):
    sparse_stages: int | Sequence[int] = ()

    def _learners(self, stages: int) -> list[Any]:
        if not one_or_many(self.sparse_stages) and (
            self.n_nonzero is not None or self.l1_penalty is not None
        ):
            # Asking for a sparsity means the usual sparse network.
            return [self.learner] + [self._dense_learner] * (stages - 1)
        return super()._learners(stages)


class LDANet(_OptionallySparse):
    """Filters are the directions that best separate the classes' mean images (Chan et al. 2015).

    `fit` needs labels. `n_nonzero` or `l1_penalty` makes the first stage sparse, and
    `sparse_stages` any others.
    """

    learner = "sparse_lda"
    _dense_learner = "lda"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class ICANet(_OptionallySparse):
    """Filters are the independent components of whitened patches. Sparse as `LDANet` is."""

    learner = "sparse_ica"
    _dense_learner = "ica"


@dataclass(repr=False, eq=False, kw_only=True)
class CCANet(_OptionallySparse):
    """Filters are what two views have in common (Yang et al. 2017). Sparse as `LDANet` is.

    Stack the views as channels: ``np.stack([first, second], axis=-1)``. Each array of `filters_`
    holds the first view's filters and then the second's.
    """

    learner: str = field(init=False, default="sparse_cca")
    ridge: float = 0.1
    _dense_learner = "cca"


class DCTNet(_Dense):
    """Filters are cosine bases, so nothing is learned (Ng and Teoh 2015).

    Its authors use ``normalization="tied_rank"``.
    """

    learner = "dct"


@dataclass(repr=False, eq=False, kw_only=True)
class RandNet(_Dense):
    """Filters are Gaussian noise that sums to zero (Chan et al. 2015)."""

    learner: str = field(init=False, default="random")
    random_state: Any = 0
