"""Writing files whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if the block succeeds."""
    check_writable(path)
    target = Path(path).resolve()
    temporary = target.with_name(f".{token_hex(6)}{target.suffix}")
    try:
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def check_writable(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or that is an input."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist.")
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder.")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"Cannot write {path}: its folder is read-only.")
    for source in (Path(source).resolve() for source in inputs):
        # Any file in an input folder may be data, except an earlier model.
        inside = source in target.parents and target.exists() and target.suffix != ".ssn"
        if inside or source == target:
            raise ValueError(f"Cannot write {path}: that would replace the input.")
