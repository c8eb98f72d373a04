"""What `train` says of a model, for programs and in plain words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from .._io.text import printable

if TYPE_CHECKING:
    from ..classifier import SubspaceNetClassifier

_MOST_LISTED = 12
_MOST_SUSPECTS = 5


def verdict_on(
    model: "SubspaceNetClassifier", labels: Iterable[Any], names: Sequence[str]
) -> dict[str, Any]:
    """The findings, in JSON's types. A given network has no held-out predictions."""
    sizes = Counter(labels)
    verdict = {
        "class_sizes": {str(name): sizes[name] for name in model.classes_},
        "novelty_threshold": model.novelty_threshold_,
        "reject_rate": model.reject_rate if model.to_engine().calibrated else None,
    }
    if (held := model.held_out_) is None:
        return verdict
    predicted = held.labels
    return verdict | {
        "held_out": held.count,
        "accuracy": held.accuracy if held.count else None,
        "accuracy_range": held.accuracy_range,
        "at_chance": held.at_chance,
        "weak_classes": {str(name): recall for name, recall in held.weak_classes()},
        "suspects": [
            {
                "path": names[i],
                "label": str(held.classes[held.truth[i]]),
                "predicted": str(predicted[i]),
            }
            for i in held.suspects()
        ],
        "near_copies": {
            names[i]: names[first] for i, first in enumerate(held.originals) if first != i
        },
    }


def in_words(verdict: dict[str, Any]) -> Iterator[str]:
    yield f"Classes: {_some(f'{name} ({size})' for name, size in verdict['class_sizes'].items())}"
    if "accuracy" in verdict:
        yield from _on_held_out(verdict)
    threshold = (
        f"`predict --reject` answers unknown above a novelty of {verdict['novelty_threshold']:.3g}"
    )
    if verdict["reject_rate"] is None:
        yield f"{threshold}. That is a rough guess, which lets many strangers pass."
    else:
        yield f"{threshold}, as for about {100 * verdict['reject_rate']:g}% of known images."


def _on_held_out(verdict: dict[str, Any]) -> Iterator[str]:
    if verdict["accuracy"] is None:
        yield "Accuracy is not known, since no class has two different images, in different groups."
    else:
        low, high = verdict["accuracy_range"]
        yield (
            f"Expect about {verdict['accuracy']:.0%} right on new images ({low:.0%} to "
            f"{high:.0%}), judging by {verdict['held_out']} that were left out in turn."
        )
    if verdict["at_chance"]:
        yield "That could be luck: these images do not show that the classes can be told apart."
    elif weak := verdict["weak_classes"]:
        yield "Weak classes: " + _some(
            f"{name} ({share:.0%} right)" for name, share in weak.items()
        )
    if verdict["suspects"] and not verdict["at_chance"]:
        yield "Check these labels:"
        for one in verdict["suspects"][:_MOST_SUSPECTS]:
            yield printable(
                f"  {one['path']} is labelled {one['label']}, but looks like {one['predicted']}"
            )
    if copies := verdict["near_copies"]:
        copy, original = next(iter(copies.items()))
        yield printable(
            f"Near-copies, which count once: {len(copies)}, such as {copy} of {original}"
        )


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    rest = f", and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
    return printable(", ".join(listed[:_MOST_LISTED]) + rest)
