"""The networks that the self-tuning classifier tried, as records, estimators and words."""

import math
from typing import Any

from ..networks import SubspaceNet

Candidate = dict[str, Any]


def named(candidate: Candidate) -> Candidate:
    """The engine's record, with its learners as SubspaceNet spells them."""
    return candidate | {"learner": tuple(learner.name for learner in candidate["learner"])}


def network_of(candidate: Candidate) -> SubspaceNet:
    shared = {name: candidate[name] for name in ("n_filters", "block_size", "learner")}
    axis = -1 if candidate["shape"][2] > 1 else None
    return SubspaceNet([candidate["patch_size"]], **shared, normalization="sqrt", channel_axis=axis)


def describe(candidate: Candidate) -> str:
    height, width, channels = candidate["shape"]
    view = [f"{height}x{width}", {1: "grey", 3: "colour"}.get(channels, f"{channels} channels")]
    view += ["log"] * (candidate["log_knee"] > 0) + ["mirrored"] * candidate["mirrored"]
    stages = zip(candidate["n_filters"], candidate["learner"], strict=True)
    patch, block = ("x".join(map(str, candidate[key])) for key in ("patch_size", "block_size"))
    filters = " then ".join(f"{count} {learner}" for count, learner in stages)
    accuracy = candidate["accuracy"]
    verdict = "" if math.isnan(accuracy) else f"; {accuracy:.0%} right when left out"
    return f"{' '.join(view)}: {filters} filters of {patch}, blocks of {block}{verdict}"
