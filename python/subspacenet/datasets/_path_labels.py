"""Labels from the names of folders and files."""

import re
import unicodedata
from collections.abc import Sequence
from os.path import commonprefix

import numpy as np

from .._input.arrays import Array
from ._listing import Unlabelled
from ._refusals import UnreadableError
from ._trees import File

_KNOWN_NAMES = re.compile(
    r"(obj\d+)__\d+\."  # COIL
    r"|(?P<ar>[mw]-\d{3})-\d+\."
    r"|(subject\d+)(?:[._]|$)"  # Yale
    r"|(yaleB\d+)_P\d"
    r"|(s\d\d)_\d\d\.",  # Georgia Tech, cropped
    re.IGNORECASE,
)
_SPLIT = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?", re.IGNORECASE)


def compile_pattern(pattern: str | None) -> re.Pattern[str] | None:
    if pattern is None:
        return None
    try:
        compiled = re.compile(unicodedata.normalize("NFC", pattern))
    except re.error as error:
        raise ValueError(f"pattern {pattern!r} is not a regular expression: {error}.") from error
    if compiled.groups > 1 and "label" not in compiled.groupindex:
        raise ValueError(f"pattern {pattern!r} has several groups. Name one: (?P<label>...).")
    return compiled


def pattern_label(file: File, pattern: re.Pattern[str]) -> str:
    match = pattern.search("/".join(file.parts) if "/" in pattern.pattern else file.parts[-1])
    label = match and match[pattern.groupindex.get("label", pattern.groups)]
    if not label:
        raise UnreadableError(file.name, f"the pattern '{pattern.pattern}' finds no label in it")
    return label


def path_labels(files: Sequence[File], in_archive: bool = False) -> Array | Unlabelled:
    folders = [file.parts[:-1] for file in files]
    shared = len(commonprefix(folders))  # noqa: RUF071 (these are tuples of whole names)
    if any(len(folder) > shared for folder in folders):
        return _folder_labels(files, [folder[shared:] for folder in folders])
    known = [_known_label(file.parts[-1]) for file in files]
    if all(known):
        return np.array(known)
    # A lone folder is a class, unless it is the one that an archive was made from.
    if not any(known) and shared > in_archive:
        return np.array([folder[-1] for folder in folders])
    return Unlabelled(f"{files[known.index(None)].name} has no class folder or known kind of name")


def _known_label(name: str) -> str | None:
    match = _KNOWN_NAMES.match(name)
    if match is None:
        return None
    # Copies of AR spell one person both M-001 and m-001.
    return match["ar"].upper() if match["ar"] else next(filter(None, match.groups()))


def _folder_labels(files: Sequence[File], folders: list[tuple[str, ...]]) -> Array | Unlabelled:
    if () in folders:
        return Unlabelled(f"{files[folders.index(())].name} lies outside the class folders")
    classes = sorted({folder[0] for folder in folders})
    if all(map(_SPLIT.fullmatch, classes)):
        return Unlabelled(f"{', '.join(classes)} are splits and not classes, so load one of them")
    inner = sorted({folder[:2] for folder in folders if len(folder) > 1})
    if 1 < len({name for _, name in inner}) < len(inner):
        return Unlabelled(f"either level of folders, as in {'/'.join(inner[0])}, may be the class")
    return np.array([folder[0] for folder in folders])
