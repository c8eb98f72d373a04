from pathlib import Path
from typing import Annotated, Any

import typer

from .._io.files import check_writable, replacing
from .._io.text import printable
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

    from .. import _engine, datasets
    from .._input.batches import batches
    from .._input.execution import thread_count
    from .._io.sparse_file import write_sparse_rows
    from .._io.sparse_rows import from_parts, side_by_side

    model: _engine.Network | _engine.Classifier | _engine.Descriptors
    if model_file:
        saved = _engine.load_model(model_file)[0]
        if isinstance(saved, _engine.Decomposition):
            raise ValueError(f"{model_file} is a decomposition, which has no network features.")
        model = saved.network if isinstance(saved, _engine.Matcher) else saved
        rule = model.aspect.name if isinstance(model, _engine.Classifier) else aspect.value
        images = options.scan_for(paths, model.input, rule, jobs)
    else:
        learner = options.make_network(network or "SR2D2PCANet", options.parse_settings(settings))
        images = datasets.scan(paths, **options.reading(size, mode, aspect, jobs))
        model = learner.set_params(n_jobs=jobs).fit(images, images.labels).to_engine()
    run = _engine.Run(thread_count(jobs))

    def rows_of(batch: Any) -> Any:
        pixels = batch.reshape(*batch.shape[:3], -1)
        if isinstance(model, _engine.Classifier):
            return side_by_side(model.features(pixels, run))
        if isinstance(model, _engine.Descriptors):
            return side_by_side([[model.transform(pixels, run)]])
        return from_parts(model.transform(pixels, run))

    parts = map(rows_of, batches(images, "Extracting features", interactive()))
    labels = {} if images.labels is None else {"labels": images.labels}
    with replacing(output) as temporary:
        rows, columns = write_sparse_rows(temporary, parts, {"names": images.names, **labels})
    if as_json:
        return print_json({"file": str(output), "images": rows, "features": columns})
    print(f"Saved {columns} features of {rows} images in {printable(output)}")
