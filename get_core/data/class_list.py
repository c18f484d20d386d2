"""A folder's classes.txt, and which of its lines names which label."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core.data.layouts import SPLITS
from get_core.mesh.labels.find import LABEL_FOLDERS
from get_core.mesh.labels.read import LABEL_SUFFIXES, read_stored

_MOST_NEIGHBOURS = 12


def class_names(root: Path, numbers: list[int], ignore: int | None = None) -> dict[int, str]:
    """The names of all the labels that occur in a folder, which are sorted. Empty for none."""
    path = root / "classes.txt"
    if not (lines := _lines(path)):
        return {}
    by_line = _counts_from_zero(root)
    if len(lines) == len(numbers) + 1 and ignore is not None and not by_line:
        del lines[np.searchsorted(numbers, ignore)]
    # Labels that count from 0 name their lines, even if a class has not been used yet.
    if (by_line or numbers[0] == 0) and numbers[-1] < len(lines):
        return {number: lines[number] for number in numbers}
    if len(lines) != len(numbers):
        raise InputError(f"{path}: names {len(lines)} classes, but the labels have {len(numbers)}")
    return dict(zip(numbers, lines, strict=True))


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
        if file.suffix.lower() in LABEL_SUFFIXES and file.name != path.name and file.is_file():
            with suppress(InputError, OSError):
                if not ((stored := read_stored(file)).names or stored.predicted):
                    yield stored.values
