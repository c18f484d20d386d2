"""Text files as blocks of lines, and lines as tables of numbers."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from get_core.errors import InputError
from get_core.progress import Progress

_BLOCK = 1 << 22


def text_blocks(path: Path, progress: Progress) -> Iterator[str]:
    """Whole lines, a few megabytes at a time, without comments and with continued lines joined."""
    size, done = max(path.stat().st_size, 1), 0
    # Only comments and names hold anything but ASCII, so their encoding does not matter.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while block := file.read(_BLOCK):
            if "\0" in block:
                raise InputError("holds binary or UTF-16 data; save it as UTF-8 text")
            block += file.readline()
            while block.rstrip().endswith("\\") and (line := file.readline()):
                block += line
            done += len(block)
            progress("Reading", min(done / size, 1.0))
            yield re.sub(r"\\[ \t]*\n(?=[ \t]*[-+.\d])", " ", re.sub(r"#.*", "", block))


def number_table(lines: Sequence[str], columns: Sequence[int], what: str) -> np.ndarray:
    """Some columns of lines of numbers. Other columns, such as colours, may vary."""
    if not lines:
        return np.empty((0, len(columns)))
    try:
        return np.loadtxt(lines, usecols=columns, ndmin=2, comments=None)
    except ValueError as error:
        first, end = 0, len(lines)
        while end - first > 1:
            middle = (first + end) // 2
            try:
                np.loadtxt(lines[first:middle], usecols=columns, comments=None)
                first = middle
            except ValueError:
                end = middle
        raise unreadable(what, lines[first]) from error


def integer_rows(lines: Sequence[str], what: str) -> tuple[np.ndarray, np.ndarray]:
    """All the integers on some lines, and how many each line has."""
    sizes = np.array([len(line.split()) for line in lines], dtype=np.int64)
    try:
        return np.array(" ".join(lines).split(), dtype=np.int64), sizes
    except (ValueError, OverflowError) as error:
        integers = re.compile(r"(\s*[-+]?\d{1,18}\b)*\s*")
        bad = next((line for line in lines if not integers.fullmatch(line)), lines[0])
        raise unreadable(what, bad) from error


def unreadable(what: str, line: str) -> InputError:
    """The error for one line that does not hold what it should."""
    return InputError(f"is truncated or damaged: cannot read the {what} {line.strip()[:60]!r}")
