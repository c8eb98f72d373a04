import time
import warnings
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from .._io.files import check_writable
from .._io.text import printable
from . import _options as options
from ._output import interactive, print_json
from ._verdict import in_words, verdict_on


def train(
    data: options.Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="Where to save it.")
    ],
    network: options.Network = None,
    settings: options.Settings = None,
    region: options.Region = None,
    negatives: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help='Images of what to answer "unknown" to.')
    ] = None,
    reject_rate: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="The share of known images to call unknown. The default is 0.05."
        ),
    ] = None,
    size: options.Size = None,
    mode: options.ModeOption = options.Mode.auto,
    aspect: options.AspectOption = options.Aspect.stretch,
    pattern: options.Pattern = None,
    jobs: options.Jobs = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Also list the chosen members.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Train a classifier on labelled images, and say how far to trust it.

    \b
    Examples:
      subspacenet train faces/ -o faces.ssn
      subspacenet train parts/ -o parts.ssn --negatives empty-belt/ --reject-rate 0.02
      subspacenet train digits.npz -o digits.ssn --network PCANet --set n_filters=8,8
    """
    check_writable(output, inputs=filter(None, (data, negatives)))
    from .. import datasets

    model = options.make_classifier(network, settings, region, aspect, jobs)
    model.set_params(
        verbose=interactive(), **({} if reject_rate is None else {"reject_rate": reject_rate})
    )
    reading = options.reading(options.size_for(model, size), mode, aspect, jobs)
    source = datasets.scan(data, pattern=pattern, **reading)
    labels, images = source.required_labels(), source.read(verbose=interactive())
    start = time.perf_counter()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The classes may not")  # The verdict says so.
        model.fit(images, labels, groups=source.groups, negatives=negatives)  # type: ignore[arg-type]
    seconds = time.perf_counter() - start
    model.save(output)
    verdict = verdict_on(model, labels, source.names)
    if as_json:
        counts = {
            "images": len(images),
            "classes": len(model.classes_),
            "shape": model.input_shape_,
        }
        members = {"seconds": seconds, "networks": model.summary().splitlines()}
        return print_json({"model": str(output), **counts, **members, **verdict})
    found = f"{len(images)} images of {'x'.join(map(str, images.shape[1:]))}"
    print(f"Trained on {found} in {len(model.classes_)} classes, in {seconds:.2f} s.")
    print(*in_words(verdict), sep="\n")
    if verbose:
        print("It uses:", indent(model.summary(), "  "), sep="\n")
    print(f"Saved {printable(output)}")
