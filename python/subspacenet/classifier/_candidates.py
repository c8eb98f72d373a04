"""What the self-tuning classifier tried, as estimators and in words."""

import math
from typing import Any

from ..networks import SubspaceNet

Candidate = dict[str, Any]

_FRAMINGS = {"whole": [], "part": ["part"], "upright_part": ["upright part"], "padded": []}


def chosen_networks(candidates: list[Candidate]) -> list[SubspaceNet]:
    """Unfitted networks with the parameters of those that became members, in the members' order."""
    chosen = [one for one in candidates if one["member"] >= 0 and one["kind"] == "network"]
    return list(map(_network_of, sorted(chosen, key=lambda one: one["member"])))


def _network_of(candidate: Candidate) -> SubspaceNet:
    shared = {name: candidate[name] for name in ("n_filters", "block_size", "learner")}
    axis = -1 if candidate["shape"][2] > 1 else None
    return SubspaceNet([candidate["patch_size"]], **shared, normalization="sqrt", channel_axis=axis)


def describe(candidate: Candidate) -> str:
    height, width, channels = candidate["shape"]
    view = [f"{height}x{width}", {1: "grey", 3: "colour"}.get(channels, f"{channels} channels")]
    view += ["log"] * (candidate["log_knee"] > 0) + ["mirrored"] * candidate["mirrored"]
    view += _FRAMINGS[candidate["framing"]] + ["learned axis"] * candidate["learned_colour_axis"]
    accuracy = candidate["accuracy"]
    verdict = "" if math.isnan(accuracy) else f"; {accuracy:.0%} right when left out"
    return f"{candidate['weight']:4.0%} {' '.join(view)}: {_method(candidate)}{verdict}"


def _method(candidate: Candidate) -> str:
    if candidate["kind"] == "descriptors":
        return f"{candidate['traits']} descriptors, {candidate['pooling']}"
    if candidate["kind"] != "network":
        return str(candidate["kind"])
    stages = zip(candidate["n_filters"], candidate["learner"], strict=True)
    patch, block = ("x".join(map(str, candidate[key])) for key in ("patch_size", "block_size"))
    filters = " then ".join(f"{count} {learner}" for count, learner in stages)
    return f"{filters} filters of {patch}, blocks of {block}"
