import time
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from .._io.files import check_writable
from .._io.text import printable
from . import _options as options
from ._output import interactive, print_json


def train(
    data: options.Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="Where to save it.")
    ],
    network: options.Network = None,
    settings: options.Settings = None,
    region: options.Region = None,
    size: options.Size = None,
    mode: options.ModeOption = options.Mode.auto,
    aspect: options.AspectOption = options.Aspect.stretch,
    pattern: options.Pattern = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Train a classifier on labelled images.

    \b
    Examples:
      subspacenet train faces/ -o faces.ssn
      subspacenet train digits.npz -o digits.ssn --network PCANet --set n_filters=8,8
    """
    check_writable(output, inputs=[data])
    model = options.make_classifier(network, settings, region, aspect, jobs)
    size = options.size_for(model, size)
    images, labels = options.load_data(data, size, mode, aspect, pattern, jobs)
    start = time.perf_counter()
    model.set_params(verbose=interactive()).fit(images, labels)
    seconds = time.perf_counter() - start
    model.save(output)
    if as_json:
        counts = {
            "images": len(images),
            "classes": len(model.classes_),
            "shape": model.input_shape_,
        }
        return print_json(
            {
                "model": str(output),
                **counts,
                "seconds": seconds,
                "networks": model.summary().splitlines(),
            }
        )
    found = f"{len(images)} images of {'x'.join(map(str, images.shape[1:]))}"
    print(f"Trained on {found} in {len(model.classes_)} classes, in {seconds:.2f} s, with:")
    print(indent(model.summary(), "  "))
    print(f"Saved {printable(output)}")
