"""subspacenet decompose"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._io.files import check_writable, replacing
from .._io.text import write_csv
from ._facts import describe, print_facts
from ._options import (
    Aspect,
    AspectOption,
    Data,
    Jobs,
    Json,
    Mode,
    ModeOption,
    Pattern,
    Size,
    parse_settings,
    reading,
)
from ._output import interactive

if TYPE_CHECKING:
    from .._input.arrays import Array
    from ..datasets import ImageSource
    from ..decomposition import RSSPCA


def decompose(
    data: Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the results go.")
    ],
    components: Annotated[
        int, typer.Option("--components", "-n", min=1, help="How many components to find.")
    ] = 16,
    eta1: Annotated[
        float | None, typer.Option(min=0, help="The weight of sparsity. The default is to search.")
    ] = None,
    eta2: Annotated[
        float | None,
        typer.Option(min=0, help="The weight of smoothness. The default is to search."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A parameter, such as p=2."),
    ] = None,
    size: Size = None,
    mode: ModeOption = Mode.auto,
    aspect: AspectOption = Aspect.stretch,
    pattern: Pattern = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find robust, sparse and smooth components with RSSPCA.

    Writes model.ssn, scores.csv and pictures. The images need no labels.

    \b
    Examples:
      subspacenet decompose faces/ -o eigenfaces/
      subspacenet decompose faces/ -o eigenfaces/ -n 30 --eta1 0.001 --eta2 1
    """
    _check_folder(output)
    import numpy as np

    from .. import datasets
    from ..decomposition import RSSPCA, RSSPCACV

    if eta1 is None or eta2 is None:
        eta1s, eta2s = (None if eta is None else [eta] for eta in (eta1, eta2))
        model: RSSPCA = RSSPCACV(components, eta1s=eta1s, eta2s=eta2s)
    else:
        model = RSSPCA(components, eta1, eta2)
    model.set_params(n_jobs=jobs, verbose=interactive()).set_params(**parse_settings(settings))
    source = datasets.scan(data, pattern=pattern, **reading(size, mode, aspect, jobs))
    images, labels = source[:], source.labels
    model.set_params(channel_axis=-1 if images.ndim == 4 else None)
    # Recognition can be scored only with two classes, and two images in one of them.
    model.fit(images, labels if labels is not None and 1 < len(set(labels)) < len(labels) else None)
    model.set_params(verbose=False)

    output.mkdir(exist_ok=True)
    model.save(output / "model.ssn")
    _write_scores(output / "scores.csv", source, np.asarray(model.transform(images)))
    _draw(output, model, images)
    print_facts(describe(model), as_json)


def _check_folder(folder: Path) -> None:
    if folder.is_file():
        raise NotADirectoryError(f"Cannot write to {folder}: it is a file, and not a folder.")
    check_writable(folder / "model.ssn" if folder.is_dir() else folder)


def _write_scores(path: Path, source: "ImageSource", scores: "Array") -> None:
    header = ["image", "label", *(f"component_{n + 1}" for n in range(scores.shape[1]))]
    labels = [None] * len(scores) if source.labels is None else source.labels.tolist()
    rows = zip(map(str, source.names), labels, *scores.T.tolist(), strict=True)
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, [header, *rows])


def _draw(folder: Path, model: "RSSPCA", images: "Array") -> None:
    from .. import plots
    from ..decomposition import RSSPCACV

    plots.save(plots.components(model), folder / "components.png")
    plots.save(plots.reconstructions(model, images), folder / "reconstructions.png")
    surface = folder / "eta-surface.png"
    if isinstance(model, RSSPCACV):
        plots.save(plots.eta_surface(model), surface)
    else:
        surface.unlink(missing_ok=True)  # An earlier run's would pass for this model's.
