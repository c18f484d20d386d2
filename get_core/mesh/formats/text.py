"""Text files as blocks of lines, and lines as tables of numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from get_core.errors import InputError
from get_core.mesh.validate import truncated
from get_core.progress import Progress

_BLOCK = 1 << 22
_BATCH = 100_000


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
            yield re.sub(r"\\[ \t]*\n\s*(?=[-+.\d])", " ", re.sub(r"#.*", "", block))


def text_lines(path: Path, progress: Progress) -> Iterator[str]:
    """The lines that hold anything, stripped."""
    for block in text_blocks(path, progress):
        yield from filter(None, map(str.strip, block.split("\n")))


def batches(lines: Iterator[str], count: int, what: str) -> Iterator[list[str]]:
    """The next `count` lines, a manageable number at a time."""
    for start in range(0, count, _BATCH):
        wanted = min(_BATCH, count - start)
        batch = list(islice(lines, wanted))
        if len(batch) < wanted:
            raise truncated(count, what)
        yield batch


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


def number_rows(lines: Sequence[str], what: str) -> tuple[np.ndarray, np.ndarray]:
    """All the numbers on some lines, and how many each line has."""
    sizes = np.array([len(line.split()) for line in lines], dtype=np.int64)
    try:
        return np.array(" ".join(lines).split(), dtype=np.float64), sizes
    except ValueError as error:
        numbers = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
        bad = next(line for line in lines if not all(map(numbers.fullmatch, line.split())))
        raise unreadable(what, bad) from error


class Rows:
    """Lines of numbers that are read from left to right, all at once."""

    def __init__(self, lines: Sequence[str], what: str) -> None:
        self._lines, self._what = lines, what
        self._numbers, sizes = number_rows(lines, what)
        self._end = np.cumsum(sizes)
        self._at = self._end - sizes

    def scalars(self) -> np.ndarray:
        """The next number of each line."""
        self._require(self._at < self._end)
        self._at += 1
        return self._numbers[self._at - 1]

    def lists(self) -> tuple[np.ndarray, np.ndarray]:
        """The next list of each line, which starts with its length: all items, and the lengths."""
        claimed = self.scalars()
        self._require((claimed >= 0) & (claimed <= self._end - self._at))
        self._require(claimed == np.round(claimed))
        sizes = claimed.astype(np.int64)
        self._at += sizes
        items = np.repeat(self._at - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        return self._numbers[items], sizes

    def finish(self) -> None:
        """Check that no line has numbers left."""
        self._require(self._at == self._end)

    def _require(self, holds: np.ndarray) -> None:
        if not holds.all():
            raise unreadable(self._what, self._lines[int(holds.argmin())])


def unreadable(what: str, line: str) -> InputError:
    """The error for one line that does not hold what it should."""
    return InputError(f"is truncated or damaged: cannot read the {what} {line.strip()[:60]!r}")
