from pathlib import Path
from typing import Annotated

import typer

from .._files import check_writable, replacing
from .._text import printable
from . import _options as options
from ._output import interactive, print_json


def features(
    paths: options.Paths,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .npz file to write.")
    ],
    model_file: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="Use a saved model's filters.")
    ] = None,
    network: options.Network = None,
    settings: options.Settings = None,
    size: options.Size = None,
    mode: options.ModeOption = options.Mode.auto,
    aspect: options.AspectOption = options.Aspect.stretch,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Write images' features as a sparse matrix.

    scipy.sparse.load_npz reads the matrix, and numpy.load reads its rows' `names` and `labels`.
    Without --model, the filters are learned from these images.

    \b
    Examples:
      subspacenet features faces/ -o features.npz --network PCANet
      subspacenet features new-photos/ -o features.npz --model faces.ssn
    """
    if model_file and (network or settings or size):
        raise typer.BadParameter("A saved model fixes --network, --set and --size.")
    if output.suffix != ".npz":
        raise typer.BadParameter("--output must end in .npz.")
    check_writable(output, inputs=paths)

    from .. import datasets
    from .._batches import batches
    from .._sparse_file import write_sparse_rows

    if model_file:
        model = options.load_model(model_file)
        if not hasattr(model, "input_shape_"):
            raise ValueError(f"{model_file} is a decomposition, which has no network features.")
        rule = getattr(model, "aspect", aspect.value)
        images = options.scan_for(paths, model.input_shape_, rule, jobs)
    else:
        model = options.make_network(network or "SR2D2PCANet", options.parse_settings(settings))
        images = datasets.scan(paths, **options.reading(size, mode, aspect, jobs))
        model.set_params(n_jobs=jobs).fit(images, images.labels)
    model.set_params(n_jobs=jobs)
    parts = (
        model._features(batch.reshape(*batch.shape[:3], -1))
        for batch in batches(images, "Extracting features", interactive())
    )
    labels = {} if images.labels is None else {"labels": images.labels}
    with replacing(output) as temporary:
        rows, columns = write_sparse_rows(temporary, parts, {"names": images.names, **labels})
    if as_json:
        return print_json({"file": str(output), "images": rows, "features": columns})
    print(f"Saved {columns} features of {rows} images in {printable(output)}")
