"""subspacenet show"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ._facts import describe, print_facts
from ._options import Aspect, Json, ModelFile, scan_for

if TYPE_CHECKING:
    from .._input.arrays import Array


class Picture(StrEnum):
    """Each is the name of a function in `plots`."""

    filters = "filters"
    responses = "responses"
    codes = "codes"
    components = "components"
    reconstructions = "reconstructions"
    eta_surface = "eta-surface"


_OF_AN_IMAGE = (Picture.responses, Picture.codes, Picture.reconstructions)


def show(
    model_file: ModelFile,
    image: Annotated[
        Path | None, typer.Argument(metavar="IMAGE", help="An image to put through the model.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Draw to this PNG, PDF or SVG file.")
    ] = None,
    draw: Annotated[
        Picture | None,
        typer.Option(
            metavar="PICTURE",
            help="filters, components or eta-surface; with IMAGE, responses, codes or "
            "reconstructions. The default is the first that suits the model.",
        ),
    ] = None,
    aspect: Annotated[
        Aspect, typer.Option(help="How IMAGE is made to fit. A classifier uses its own rule.")
    ] = Aspect.stretch,
    as_json: Json = False,
) -> None:
    """Describe a saved model, and draw it.

    \b
    Examples:
      subspacenet show faces.ssn
      subspacenet show faces.ssn -o filters.png
      subspacenet show faces.ssn photo.jpg --draw codes -o codes.png
    """
    if output is None and (image or draw):
        raise typer.BadParameter("Name the picture's file with -o.")
    from .._load import load
    from ..matching import Matcher

    model = load(model_file)
    if isinstance(model, Matcher):
        model = model.network_
    if output is not None:
        from .. import plots

        plots.check_path(output, filter(None, (model_file, image)))
        picture = _choose(model, draw, with_image=image is not None)
        inputs = []
        if image is not None:
            batch = _read(image, model, aspect.value)
            inputs = [batch if picture is Picture.reconstructions else batch[0]]
        plots.save(getattr(plots, picture.name)(model, *inputs), output)
    print_facts(describe(model), as_json)


def _choose(model: Any, wanted: Picture | None, with_image: bool) -> Picture:
    from ..decomposition import RSSPCA, RSSPCACV

    if isinstance(model, RSSPCA):
        offered = [Picture.components, Picture.reconstructions]
        offered += [Picture.eta_surface] if isinstance(model, RSSPCACV) else []
    else:
        offered = [Picture.filters, Picture.responses, Picture.codes]
    picture = wanted or next(p for p in offered if (p in _OF_AN_IMAGE) == with_image)
    if picture not in offered:
        raise ValueError(f"{type(model).__name__} has no {picture}. Draw {', '.join(offered)}.")
    if (picture in _OF_AN_IMAGE) != with_image:
        raise ValueError(f"--draw {picture} {'takes no' if with_image else 'needs an'} IMAGE.")
    return picture


def _read(path: Path, model: Any, aspect: str) -> "Array":
    """Return a batch of one image, in the size and layout that the model was fitted to."""
    import numpy as np

    from .._input.arrays import channels_last
    from ..classifier import SubspaceNetClassifier
    from ..decomposition import RSSPCA

    shape, axis = model.input_shape_, model.channel_axis
    if isinstance(model, RSSPCA):
        shape = channels_last(model.mean_.reshape(1, *shape), axis).shape[1:]
    elif isinstance(model, SubspaceNetClassifier):
        aspect = model.aspect
        if axis is None and model.network is not None:
            axis = model.network.channel_axis
    if len(shape) != 3 or shape[0] == 1 or shape[2] not in (1, 3):
        raise ValueError(
            "This model was not fitted to grey or colour images, so it takes no IMAGE."
        )
    source = scan_for([path], shape, aspect, None)
    if len(source) != 1:
        raise ValueError(f"{path} holds {len(source)} images. Give one.")
    return source[:1] if axis is None else np.moveaxis(source[:1].reshape(1, *shape), -1, axis)
