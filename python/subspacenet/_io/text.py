"""Keeps users' labels and file names from acting as terminal codes or spreadsheet formulas."""

import csv
import re
from collections.abc import Iterable
from typing import IO


def printable(value: object) -> str:
    """The text with control characters spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def write_csv(file: IO[str], rows: Iterable[Iterable[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    is_formula = text.lstrip().startswith(tuple("=+-@")) and not re.fullmatch(r"-[\d.]+", text)
    return f"'{text}" if is_formula else text
