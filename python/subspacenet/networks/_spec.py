"""From a network's parameters to the engine's description of it."""

from typing import Any, Protocol

from sklearn.utils import check_random_state

from .. import _engine
from .._input.arrays import real_array
from .._input.parameters import choice, integer, is_sequence, one_or_many, real, window

_LEARNERS = _engine.Learner.__members__


class Parameters(Protocol):
    """A network's parameters, as the user gave them."""

    patch_size: Any
    n_filters: Any
    block_size: Any
    block_overlap: Any
    n_nonzero: Any
    l1_penalty: Any
    l2_penalty: Any
    eta1: Any
    eta2: Any
    ridge: Any
    random_state: Any
    pool_size: Any
    normalization: Any
    pyramid: Any


def per_stage(name: str, value: Any, stages: int) -> list[Any]:
    values = list(value) if is_sequence(value) else [value]
    if len(values) not in (1, stages):
        rectangle = " For a rectangle, write [(height, width)]." if name == "patch_size" else ""
        raise ValueError(
            f"{name} has {len(values)} entries, but n_filters has {stages} stages.{rectangle}"
        )
    return values * stages if len(values) == 1 else values


def uses(learners: list[Any], method: str) -> bool:
    """Whether any stage learns by this method, sparse or not."""
    return any(
        isinstance(name, str) and name.removeprefix("sparse_") == method for name in learners
    )


def network_spec(net: Parameters, learners: list[Any], image_height: int) -> _engine.NetworkSpec:
    counts = one_or_many(net.n_filters)
    patches = per_stage("patch_size", net.patch_size, len(counts))
    stages: list[_engine.StageSpec] = []
    seeds = check_random_state(net.random_state) if uses(learners, "random") else None
    for learner, patch, count in zip(learners, patches, counts, strict=True):
        if stages and net.pool_size is not None:
            stages.append(_stage(net, "mean", window("pool_size", net.pool_size, image_height), 1))
        size, seed = window("patch_size", patch, image_height), seeds.randint(2**31) if seeds else 0
        stages.append(_stage(net, learner, size, integer("n_filters", count), seed))
    encoder = _engine.Encoder(
        window("block_size", net.block_size, image_height),
        real("block_overlap", net.block_overlap),
        choice("normalization", net.normalization, _engine.Normalization.__members__),
        [integer("pyramid", level) for level in one_or_many(net.pyramid)],
    )
    return _engine.NetworkSpec(stages, encoder, views=2 if uses(learners, "cca") else 1)


def _stage(
    net: Parameters, learner: Any, patch: tuple[int, int], count: int, seed: int = 0
) -> _engine.StageSpec:
    given = real_array(learner if is_sequence(learner) else [])
    if is_sequence(learner):
        if given.ndim not in (3, 4):
            raise ValueError(
                f"Your own filters must be (count, height, width[, channels]), not {given.shape}."
            )
        learner, count, patch = "given", len(given), given.shape[1:3]
    method = choice("learner", learner, _LEARNERS)
    sparse = _engine.is_sparse(method)
    nonzeros, penalties = (
        one_or_many(v if sparse else None) for v in (net.n_nonzero, net.l1_penalty)
    )
    return _engine.StageSpec(
        learner=method,
        patch=patch,
        filters=count,
        nonzeros=[integer("n_nonzero", n) for n in nonzeros],
        l1_penalties=[real("l1_penalty", penalty) for penalty in penalties],
        ridge=real("l2_penalty", net.l2_penalty),
        etas=(real("eta1", net.eta1), real("eta2", net.eta2)),
        cca_ridge=real("ridge", net.ridge),
        seed=seed,
        given=given,
    )
