"""Reads a CSV file of paths and labels, as spreadsheets save it."""

import csv
import re
import unicodedata
from collections import Counter
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._input.arrays import Array
from ._listing import Unlabelled
from ._strays import IMAGE_NAME
from ._trees import File

TABLE_NAME = re.compile(r"\.(csv|tsv|txt)$", re.IGNORECASE)
_PATH_TITLE = re.compile(r"(file|image|img)?[ _-]?(path|name)?", re.IGNORECASE)
_LABEL_TITLES = ("label", "labels", "class", "category", "target", "person", "subject", "y")
_GROUP_TITLES = ("group", "groups")


class _Row(NamedTuple):
    line: int
    cells: dict[int, str]
    """The cells that are not blank, by column."""


def read_table(path: Path) -> tuple[list[File], Array | Unlabelled, Array | None]:
    """Return the files, their labels, and their groups if the table has those."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise ValueError('its text is not UTF-8. Save it as "CSV UTF-8"') from None
    # A title above the table misleads csv.Sniffer. The right delimiter sets the paths apart.
    delimiter = max(",;\t|", key=lambda delimiter: _clean_splits(_rows(text, delimiter)))
    # Unless the reader is strict, a stray quote swallows the rows after it.
    column, titles, rows = _find_table(_rows(text, delimiter, strict=True))
    files = [_file(path.parent, row, column) for row in rows]
    grouping = next((i for i, title in titles.items() if title.lower() in _GROUP_TITLES), None)
    labels = _labels(path, rows, titles, column)
    # Beside the paths alone, a column of that name is the label.
    if grouping is None or len(titles) < 3:
        return files, labels, None
    return files, labels, np.array([row.cells.get(grouping, "") for row in rows])


def _rows(text: str, delimiter: str, strict: bool = False) -> list[_Row]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows, line = [], 1
    try:
        for cells in reader:
            if filled := {i: cell.strip() for i, cell in enumerate(cells) if cell.strip()}:
                rows.append(_Row(line, filled))
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"line {line} has a misplaced quote ({error})") from error
    return rows


def _image_columns(row: _Row) -> list[int]:
    return [i for i, cell in row.cells.items() if IMAGE_NAME.search(cell.rpartition("/")[2])]


def _clean_splits(rows: list[_Row]) -> tuple[int, int]:
    """The number of rows with a path, and of those among them that have another cell too."""
    listed = [row for row in rows if _image_columns(row)]
    return len(listed), sum(len(row.cells) > 1 for row in listed)


def _find_table(rows: list[_Row]) -> tuple[int, dict[int, str], list[_Row]]:
    """Return the column of paths, the header's cells if there is one, and the rows of data."""
    rows = [row for row in rows if _image_columns(row) or not row.cells.get(0, "").startswith("#")]
    counts = Counter(column for row in rows for column in _image_columns(row))
    if not counts:
        raise ValueError("no column holds paths of images, such as faces/anna/1.png")
    columns = [column for column, count in counts.items() if count == max(counts.values())]
    start = next(i for i, row in enumerate(rows) if columns[0] in _image_columns(row))
    # A mistyped path in the first rows must not pass for a header.
    while start and _resembles(rows[start - 1], rows[start], columns[0]):
        start -= 1
    titles = _header(rows[:start], width=len(rows[start].cells))
    if len(columns) > 1:
        columns = [column for column in columns if _PATH_TITLE.fullmatch(titles.get(column, "?"))]
    if len(columns) != 1:
        raise ValueError('several columns hold paths of images. Give one the header "path"')
    return columns[0], titles, [row for row in rows[start:] if row.cells != titles]


def _header(above: list[_Row], width: int) -> dict[int, str]:
    """Titles may stand above the header, and a row of units or remarks below it."""
    wide = [row.cells for row in above if len(row.cells) >= min(2, width)]
    named = [cells for cells in wide if any(c.lower() in _LABEL_TITLES for c in cells.values())]
    return (named or wide or [{}])[-1]


def _resembles(row: _Row, data: _Row, column: int) -> bool:
    return row.cells.keys() == data.cells.keys() and bool(re.search(r"[./\\]", row.cells[column]))


def _file(folder: Path, row: _Row, column: int) -> File:
    if column not in row.cells:
        raise ValueError(f"line {row.line} has no path")
    written = row.cells[column]
    name = written.replace("\\", "/")
    # The disk and the table may spell an accent differently.
    for spelling in (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))):
        if (folder / spelling).is_file():
            return File.on_disk(folder / spelling, spelling)
    raise ValueError(f"line {row.line} lists {written!r}, which is not a file in {folder}")


def _labels(path: Path, rows: list[_Row], titles: dict[int, str], paths: int) -> Array | Unlabelled:
    columns = {column for row in rows for column in row.cells} - {paths}
    if titles:
        for row in rows:
            if max(row.cells) > max(titles):
                raise ValueError(f"line {row.line} has more cells than the header")
        named = {title.lower(): column for column, title in titles.items() if column != paths}
        known = [named[title] for title in _LABEL_TITLES if title in named]
        columns = set(known[:1]) or columns & titles.keys()
        if len(columns) > 1:
            columns -= {named.get(title, -1) for title in _GROUP_TITLES}
    if len(columns) != 1:
        return Unlabelled(f'{path} needs a column with the header "label"')
    column = columns.pop()
    for row in rows:
        if column not in row.cells:
            return Unlabelled(f"line {row.line} of {path} has no label")
    labels = [unicodedata.normalize("NFC", row.cells[column]) for row in rows]
    # A column of whole numbers often comes back from another program with 12 written as 12.0.
    if all(re.fullmatch(r"-?\d+(\.0+)?", label) for label in labels):
        labels = [label.partition(".")[0] for label in labels]
    return np.array(labels)
