import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from . import _options as options
from ._output import print_rows

if TYPE_CHECKING:
    from .._engine import Classifier
    from ..datasets import ImageSource


def predict(
    model_file: options.ModelFile,
    paths: options.Paths,
    reject: Annotated[
        bool, typer.Option("--reject", help='Answer "unknown" for images unlike every class.')
    ] = False,
    threshold: Annotated[
        float | None, typer.Option(help="Reject above this novelty, instead of the model's own.")
    ] = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Label image files and folders, of any image size.

    \b
    Examples:
      subspacenet predict faces.ssn photo.jpg
      subspacenet predict faces.ssn new-photos/ --reject --csv > labels.csv
    """
    if as_json and as_csv:
        raise typer.BadParameter("Choose --json or --csv.")
    from .. import _engine  # The estimators would bring scikit-learn, which loads slowly.
    from .._io.rejection import check_can_reject

    model, _ = _engine.load_model(model_file)
    if not isinstance(model, _engine.Classifier):
        raise ValueError(f"{model_file} is not a classifier. Make one with `subspacenet train`.")
    images = options.scan_for(paths, model.input, model.aspect.name, jobs)
    if reject or threshold is not None:
        check_can_reject(model, own_threshold=threshold is None)
    if threshold is not None or not reject:
        model.novelty_threshold = math.inf if threshold is None else threshold
    header = ["path", "label", "novelty", "probability"][: 4 if model.calibrated else 3]
    rows = (row[: len(header)] for row in _rows(model, images, jobs))
    print_rows(header, rows, as_json, as_csv)


def _rows(model: "Classifier", images: "ImageSource", jobs: int | None) -> Iterator[list[object]]:
    from .._engine import Run
    from .._input.batches import batches
    from .._input.execution import thread_count
    from .._io.rejection import UNKNOWN, grey_refusal
    from ._output import watching_long_job

    run, labels, names = Run(thread_count(jobs)), model.labels, iter(images.names)
    for batch in batches(images, "Classifying", watching_long_job(images.shape)):
        found = model.predict(batch.reshape(*batch.shape[:3], -1), run)
        fields = (found[name] for name in ("label", "probabilities", "novelty", "unknown", "grey"))
        for best, probabilities, novelty, unknown, grey in zip(*fields, strict=True):
            if unknown:
                yield [next(names), UNKNOWN, float(novelty), None]
            elif grey:
                raise grey_refusal(next(names))
            else:
                yield [next(names), labels[best], float(novelty), float(probabilities[best])]
