"""A folder's classes.txt, and which of its lines names which label."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core.data.layouts import SPLITS
from get_core.mesh.labels.find import LABEL_FOLDERS
from get_core.mesh.labels.read import has_label_suffix, read_stored

_MOST_NEIGHBOURS = 12
_NUMBERED = re.compile(r"(-?\d{1,9})[\s,;:=]+(.+?)(?:(?:\s+\d+){4})?")
"""`3 frontal`. FreeSurfer's tables go on with a colour."""
_BACKGROUND = re.compile(
    r"\W*|_*(unknown|unlabell?ed|unassigned|unclassified|background|none|void)_*", re.IGNORECASE
)
"""By custom, such a class has the number 0."""


def class_names(root: Path, numbers: list[int], ignore: int | None = None) -> dict[int, str]:
    """The names of all the labels that occur in a folder, which are sorted. Empty for none."""
    path = root / "classes.txt"
    if not (lines := _lines(path)):
        return {}
    table = _numbered(lines)
    names = _by_line(lines, numbers, ignore, from_zero=_counts_from_zero(root))
    # Where the order of the lines says the same as their numbers, those are part of the names.
    agree = names and all(number in _numbered([line]) for number, line in names.items())
    if table.keys() >= set(numbers) and not agree:
        return {number: table[number] for number in numbers}
    if not names:
        raise InputError(
            f"{path}: names {len(lines)} classes, but the labels have {len(numbers)}, so it is "
            f"unclear which is which; start each line with its label, as in '{numbers[0]} head'"
        )
    return names


def _by_line(
    lines: list[str], numbers: list[int], ignore: int | None, *, from_zero: bool
) -> dict[int, str]:
    """Empty if it is unclear which line is for which label."""
    if len(lines) == len(numbers) + 1 and ignore is not None and not from_zero:
        lines = np.delete(np.array(lines, object), np.searchsorted(numbers, ignore)).tolist()
    # Labels that count from 0 name their lines, even if a class has not been used yet.
    if (from_zero or numbers[0] == 0) and numbers[-1] < len(lines):
        return {number: lines[number] for number in numbers}
    if len(lines) == len(numbers):
        return dict(zip(numbers, lines, strict=True))
    if numbers[0] > 0 and numbers[-1] == len(lines):
        return {number: lines[number - 1] for number in numbers}
    if numbers[0] > 0 and numbers[-1] < len(lines) and _BACKGROUND.fullmatch(lines[0]):
        return {number: lines[number] for number in numbers}
    return {}


def _numbered(lines: list[str]) -> dict[int, str]:
    """Empty unless each line but the comments starts with a number of its own."""
    found = [_NUMBERED.fullmatch(line) for line in lines if not line.startswith("#")]
    table = {int(match[1]): match[2] for match in found if match}
    return table if len(table) == len(found) else {}


def names_for_file(path: Path, values: np.ndarray) -> dict[int, str]:
    """The names of one label file's numbers. Empty if its folder has no classes.txt that fits."""
    used = np.unique(values[values >= 0]).tolist()
    if not used or (root := root_with_names(path)) is None:
        return {}
    with suppress(InputError, OSError):
        count, seen = len(_lines(root / "classes.txt")), set(used)
        # A file that lacks some classes may not show how the folder numbers them.
        if len(used) < count and used[-1] >= len(used) and not _counts_from_zero(root):
            seen = _with_neighbours(path, used, count)
        names = class_names(root, sorted(seen))
        return {label: names[label] for label in used if label in names}
    return {}


def _lines(path: Path) -> list[str]:
    """Empty if there is no such file, or it has only numbers."""
    if not path.is_file():
        return []
    text = path.read_text("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError(f"{path}: holds binary or UTF-16 data; save it as UTF-8 text")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return [] if all(line.isdecimal() for line in lines) else lines


def _counts_from_zero(root: Path) -> bool:
    """Whether the viewer's Label has noted so. The labels show it only once 0 is in use."""
    with suppress(OSError, ValueError, RecursionError, AttributeError):
        return json.loads((root / ".get-labels/classes.json").read_bytes()).get("by_line") is True
    return False


def root_with_names(path: Path) -> Path | None:
    """Where a file's classes.txt is: beside it or, from train/ or labels/, in a folder above."""
    for folder in Path(os.path.abspath(path)).parents:
        if os.path.isfile(folder / "classes.txt"):
            return folder
        name = folder.name.casefold()
        if not (name.startswith(SPLITS) or name in LABEL_FOLDERS):
            break
    return None


def _with_neighbours(path: Path, used: Collection[int], count: int) -> set[int]:
    """Up to `count` labels, from this file and those beside it."""
    seen = set(used)
    for values in islice(_neighbours(path), _MOST_NEIGHBOURS):
        more = seen | set(np.unique(values[values >= 0]).tolist())
        if len(more) == count:
            return more
        seen = more if len(more) < count else seen
    return seen


def _neighbours(path: Path) -> Iterator[np.ndarray]:
    for file in sorted(path.parent.iterdir()):
        if has_label_suffix(file) and file.name != path.name and file.is_file():
            with suppress(InputError, OSError):
                if not ((stored := read_stored(file)).names or stored.predicted):
                    yield stored.values
