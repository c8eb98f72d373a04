"""Arguments and options that several commands share. Importing this must stay quick."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from .._input.arrays import Array
    from ..classifier import SubspaceNetClassifier
    from ..datasets import ImageSource
    from ..networks import SubspaceNet


class Mode(StrEnum):
    auto = "auto"
    grey = "grey"
    colour = "colour"


class Aspect(StrEnum):
    stretch = "stretch"
    crop = "crop"


Data = Annotated[
    Path, typer.Argument(metavar="DATA", help="A folder, archive, .mat, .npz, IDX or CSV file.")
]
Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Image files, folders or data files.")
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model.")]
Size = Annotated[
    str | None,
    typer.Option(
        metavar="HEIGHTxWIDTH", help="Resize the images, as in 112x92, or keep them: original."
    ),
]
ModeOption = Annotated[Mode, typer.Option("--mode", help="Read the images as grey or colour.")]
AspectOption = Annotated[
    Aspect, typer.Option("--aspect", help="How an image of other proportions is made to fit.")
]
Pattern = Annotated[
    str | None,
    typer.Option(
        metavar="REGEX", help="Take each label from this pattern's group in the file name."
    ),
]
Region = Annotated[
    str | None,
    typer.Option(
        metavar="TOP,LEFT,HEIGHT,WIDTH", help="Look only at this box, in the images' own pixels."
    ),
]
Network = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A fixed network, such as PCANet or SR2D2PCANet."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A parameter, such as n_filters=8,8."),
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", help="Threads. The default is all cores.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print the result as CSV.")]


def parse_region(region: str | None) -> tuple[int, ...] | None:
    if region is None:
        return None
    numbers = region.split(",")
    if len(numbers) != 4 or not all(number.strip().isdecimal() for number in numbers):
        raise typer.BadParameter(f"--region must look like 40,60,200,300, not {region!r}.")
    return tuple(map(int, numbers))


def parse_size(size: str | None) -> tuple[int, int] | None:
    if size is None:
        return None
    sides = size.lower().split("x")
    if len(sides) > 2 or not all(side.strip().isdecimal() for side in sides):
        raise typer.BadParameter(f"--size must look like 112x92, not {size!r}.")
    return int(sides[0]), int(sides[-1])


def reading(size: str | None, mode: Mode, aspect: Aspect, jobs: int | None) -> dict[str, Any]:
    """These options, as `datasets.load` and `datasets.scan` take them."""
    sides = size if size == "original" else parse_size(size)
    return {"size": sides, "mode": mode.value, "aspect": aspect.value, "n_jobs": jobs}


def size_for(model: "SubspaceNetClassifier", size: str | None) -> str | None:
    """A region counts the files' own pixels, so they must not be shrunk by default."""
    return size or (None if model.region is None else "original")


def load_data(
    data: Path, size: str | None, mode: Mode, aspect: Aspect, pattern: str | None, jobs: int | None
) -> "tuple[Array, Array]":
    from .. import datasets
    from ._output import interactive

    options = reading(size, mode, aspect, jobs)
    return datasets.load(data, pattern=pattern, verbose=interactive(), **options)


def scan_for(
    paths: list[Path], shape: tuple[int, ...], aspect: str, jobs: int | None
) -> "ImageSource":
    """The images, prepared for a model as its training images were."""
    from .. import datasets
    from .._sources import scanning_for

    return datasets.scan(paths, **scanning_for(shape, aspect), n_jobs=jobs)


def parse_settings(settings: Sequence[str] | None) -> dict[str, Any]:
    from ast import literal_eval

    values = {}
    for setting in settings or []:
        name, equals, text = setting.partition("=")
        if not equals:
            raise typer.BadParameter(f"--set needs NAME=VALUE, not {setting!r}.")
        try:
            values[name.strip()] = literal_eval(text)
        except (ValueError, SyntaxError):
            values[name.strip()] = text  # A bare word, such as balanced.
    return values


def make_network(name: str, settings: dict[str, Any]) -> "SubspaceNet":
    from .. import networks

    known = {known.lower(): known for known in networks.__all__}
    if name.lower() not in known:
        raise typer.BadParameter(f"--network must be one of {', '.join(known.values())}.")
    network: SubspaceNet = getattr(networks, known[name.lower()])().set_params(**settings)
    return network


def make_classifier(
    network: str | None,
    settings: Sequence[str] | None,
    region: str | None,
    aspect: Aspect,
    jobs: int | None,
) -> "SubspaceNetClassifier":
    """A setting goes to the classifier if it has that parameter, or else to the network."""
    from ..classifier import SubspaceNetClassifier

    model = SubspaceNetClassifier(region=parse_region(region), aspect=aspect.value, n_jobs=jobs)
    values = parse_settings(settings)
    model.set_params(**{name: values.pop(name) for name in model.get_params() if name in values})
    if network is not None:
        model.network = make_network(network, values)
    elif values:
        raise typer.BadParameter(f"{', '.join(values)} can be set only with --network.")
    return model
