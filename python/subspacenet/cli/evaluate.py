"""subspacenet evaluate"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ._options import (
    Aspect,
    AspectOption,
    Csv,
    Data,
    Jobs,
    Json,
    Mode,
    ModeOption,
    Network,
    Pattern,
    Region,
    Settings,
    Size,
    load_data,
    make_classifier,
    size_for,
)
from ._output import interactive, print_json, print_rows

if TYPE_CHECKING:
    from ..experiments import Evaluation

_MISTAKE = ("true", "predicted", "count")
_MOST_MISTAKES = 10


def evaluate(
    data: Data,
    shots: Annotated[
        int, typer.Option(min=1, help="Training images of each class. The rest are tested.")
    ],
    repeats: Annotated[int, typer.Option(min=1, help="How many random splits.")] = 5,
    seed: Annotated[int, typer.Option(min=0, help="The first split's seed.")] = 0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Draw the confusion matrix to a PNG, PDF or SVG file."),
    ] = None,
    network: Network = None,
    settings: Settings = None,
    region: Region = None,
    size: Size = None,
    mode: ModeOption = Mode.auto,
    aspect: AspectOption = Aspect.stretch,
    pattern: Pattern = None,
    jobs: Jobs = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Measure accuracy over random splits, and list the classes that get confused.

    \b
    Examples:
      subspacenet evaluate faces/ --shots 3
      subspacenet evaluate faces/ --shots 3 --network PCANet -o confusion.png
      subspacenet evaluate faces/ --shots 1 --repeats 20 --csv
    """
    if as_json and as_csv:
        raise typer.BadParameter("Choose one of --json and --csv.")
    if output is not None:
        from .. import plots

        plots.check_path(output)
    from .. import experiments

    model = make_classifier(network, settings, region, aspect, jobs)
    size = size_for(model, size)
    images, labels = load_data(data, size, mode, aspect, pattern, jobs)
    result = experiments.evaluate(model, images, labels, shots, repeats, seed, interactive())
    if as_json:
        print_json({"shots": shots, "repeats": repeats, "seed": seed, **_facts(result)})
    elif as_csv:
        rows = [(shots, *run) for run in enumerate(result.accuracies.tolist(), seed)]
        print_rows(("shots", "seed", "accuracy"), rows, as_csv=True)
    else:
        _print(result, shots)
    if output is not None:
        figure = plots.confusion(result.confusion, result.classes, title=_headline(result))
        plots.save(figure, output)


def _facts(result: "Evaluation") -> dict[str, object]:
    return {
        "mean": result.mean,
        "std": result.std,
        "accuracies": result.accuracies.tolist(),
        "n_classes": len(result.classes),
        "n_tested": int(result.confusion.sum()),
        "confusions": [dict(zip(_MISTAKE, row, strict=True)) for row in result.mistakes()],
    }


def _headline(result: "Evaluation") -> str:
    if result.std is None:
        return f"Accuracy {result.mean:.2%} on one split"
    return f"Accuracy {result.mean:.2%} (sd {result.std:.2%}) over {len(result.accuracies)} splits"


def _print(result: "Evaluation", shots: int) -> None:
    tested, mistakes = result.confusion.sum(), result.mistakes()
    print(_headline(result))
    print(f"{len(result.classes)} classes, {shots} of each to train on")
    print(f"{tested - result.confusion.trace()} of {tested} answers were wrong")
    if mistakes:
        print()
        print_rows(_MISTAKE, mistakes[:_MOST_MISTAKES])
    if len(mistakes) > _MOST_MISTAKES:
        print(f"and {len(mistakes) - _MOST_MISTAKES} more, which --json lists")
