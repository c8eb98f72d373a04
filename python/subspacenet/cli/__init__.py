"""The subspacenet command. Each command imports what it needs when it runs, to start quickly."""

import atexit
import gc
import sys
import warnings
from typing import Annotated

import typer

from .._io.text import printable
from .decompose import decompose
from .demo import demo
from .evaluate import evaluate
from .features import features
from .predict import predict
from .reproduce import reproduce
from .show import show
from .train import train

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (demo, train, predict, evaluate, features, decompose, show, reproduce):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from .. import __version__

        print(f"subspacenet {__version__}")
        raise typer.Exit


@app.callback()
def _describe(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Recognise images from a handful of examples, on a CPU, with no pretrained weights.

    \b
    Examples:
      subspacenet train faces/ -o faces.ssn
      subspacenet predict faces.ssn new-photos/
      subspacenet evaluate faces/ --shots 2
    """


def main() -> None:
    """Exits with 1 for bad input, 2 for bad usage and 130 for Ctrl-C."""
    # Searching the libraries for cycles, at import and at exit, is a quarter of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(message)}\n"
    try:
        app(prog_name="subspacenet")
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        sys.exit(f"Error: {printable(error) or 'There is not enough memory.'}")
