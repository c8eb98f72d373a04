"""What a study finds, and the files that record it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ... import plots
from ..._io.files import replacing
from ..._io.text import write_csv


class Row(NamedTuple):
    """One cell of a table. `ours` and `spread` are the mean and deviation over the repeats."""

    method: str
    setting: int | str
    ours: float | None
    spread: float | None
    repeats: int
    paper: float | None
    remark: str


def summarise(
    method: str, setting: int | str, values: Sequence[float], paper: float | None, remark: str = ""
) -> Row:
    """Average the repeats that the engine did not refuse."""
    kept = np.array(values)[~np.isnan(values)]
    if len(kept) < len(values):
        remark = f"{len(values) - len(kept)} of {len(values)} refused"
    ours = float(kept.mean()) if len(kept) > 0 else None
    spread = float(kept.std(ddof=1)) if len(kept) > 1 else None
    return Row(method, setting, ours, spread, len(kept), paper, remark)


@dataclass(frozen=True)
class Report:
    """A table, the choices behind it, and further plots and tables by their file names' ends."""

    title: str
    rows: list[Row]
    notes: list[str]
    figures: Mapping[str, Figure] = field(default_factory=dict)
    tables: Mapping[str, Sequence[Sequence[object]]] = field(default_factory=dict)

    def grid(self) -> list[list[str]]:
        """The table as the papers lay it out, header first. A cell is "ours (paper's)"."""
        cells = {(row.method, row.setting): _cell(row) for row in self.rows}
        methods, settings = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        body = [[str(m), *(cells.get((m, s), "") for s in settings)] for m in methods]
        return [["", *map(str, settings)], *body]

    def save(self, folder: Path, stem: str) -> None:
        """Write the tables as CSV, the plots as PNG and the notes as text."""
        for end, table in {"": [Row._fields, *self.rows], **self.tables}.items():
            _write_table(folder / f"{stem}{end}.csv", table)
        for end, figure in self.figures.items():
            plots.save(figure, folder / f"{stem}{end}.png")
        with replacing(folder / f"{stem}.txt") as path:
            path.write_text("\n".join([self.title, *self.notes, ""]), encoding="utf-8")


def _write_table(target: Path, table: Iterable[Sequence[object]]) -> None:
    with replacing(target) as path, path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, table)


def _cell(row: Row) -> str:
    ours = "" if row.ours is None else _number(row.ours)
    paper = "" if row.paper is None else f"({_number(row.paper)})"
    return " ".join(filter(None, [ours, paper, row.remark]))


def _number(value: float) -> str:
    return f"{value:.3f}" if value < 100 else f"{value:.0f}"
