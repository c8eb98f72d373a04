"""Printing results for people, programs and spreadsheets. Users' text stays text in each."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from .._io.text import printable, write_csv


def interactive() -> bool:
    """Whether someone is watching, and so whether to show progress bars."""
    return sys.stderr.isatty()


def watching_long_job(shape: Sequence[int]) -> bool:
    """Whether to show a bar while rows are printed. On a terminal the rows show progress."""
    return interactive() and not sys.stdout.isatty() and shape[0] > 100


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2))


def print_rows(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    as_json: bool = False,
    as_csv: bool = False,
) -> None:
    """Print rows as they arrive: an aligned table, a JSON list of objects, or CSV."""
    remaining = iter(rows)
    first = list(islice(remaining, 200))  # Bad input usually shows before anything is printed.
    every = chain(first, remaining)
    if as_json:
        print("[", end="")
        for number, row in enumerate(every):
            print(
                "," * (number > 0),
                json.dumps(dict(zip(header, row, strict=True))),
                sep="\n  ",
                end="",
            )
        print("\n]")
    elif as_csv:
        write_csv(sys.stdout, chain([header], every))
    else:
        widths = [
            max(len(_cell(value)) for value in column)
            for column in zip(header, *first, strict=True)
        ]
        for row in chain([header], every):
            print("  ".join(map(str.ljust, map(_cell, row), widths)).rstrip())


def _cell(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else printable("" if value is None else value)
