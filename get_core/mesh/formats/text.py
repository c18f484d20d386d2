"""Text files as blocks of lines, and lines as tables of numbers."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.validate import truncated

_BLOCK = 1 << 22
_BATCH = 100_000
_MOST_PADDING = 4096
_DECIMAL_COMMA = re.compile(r"(?<!\S)([-+]?\d+),(\d+(?:[eE][-+]?\d+)?)(?!\S)")

PADDING = b"\0\x1a \t\r\n"
"""What programs leave after a text: the NUL that ends a C string, DOS's Ctrl-Z, and space."""
PADDING_NOTE = "passed over NUL or Ctrl-Z bytes at the end of the file"


def text_blocks(path: Path, progress: Progress, notes: list[str], start: int = 0) -> Iterator[str]:
    """Whole lines, a few megabytes at a time, without comments and with continued lines joined.

    Padding at the end is left out and decimal commas become points; `notes` is told of both.
    """
    size, done = max(path.stat().st_size, 1), start
    # Only comments and names hold anything but ASCII, so their encoding does not matter.
    with path.open("rb") as raw, io.TextIOWrapper(raw, "utf-8-sig", errors="replace") as file:
        raw.seek(start)
        while block := file.read(_BLOCK):
            block += file.readline()
            while block.rstrip().endswith("\\") and (line := file.readline()):
                block += line
            done += len(block)
            progress("Reading", min(done / size, 1.0))
            if "\0" in block or "\x1a" in block:
                block = _without_padding(block + file.read(_BLOCK) + file.readline(), notes)
            block = re.sub(r"\\[ \t]*\n\s*(?=[-+.\d])", " ", re.sub(r"#.*", "", block))
            yield with_decimal_points(block, notes)


def with_decimal_points(text: str, notes: list[str]) -> str:
    """Numbers such as 1,5 as 1.5, which `notes` is told of."""
    if "," not in text or not _DECIMAL_COMMA.search(text):
        return text
    notes.append("read commas as decimal points")
    return _DECIMAL_COMMA.sub(r"\1.\2", text)


def text_lines(path: Path, progress: Progress, notes: list[str], start: int = 0) -> Iterator[str]:
    """The lines that hold anything, stripped, from the byte `start` on."""
    for block in text_blocks(path, progress, notes, start):
        yield from filter(None, map(str.strip, block.split("\n")))


def _without_padding(block: str, notes: list[str]) -> str:
    text = block.rstrip(PADDING.decode())
    # A stray NUL in a comment hides nothing, but a run of them may have replaced whole lines.
    if "\0\0" in text or "\0" in re.sub(r"#.*", "", text):
        raise InputError("holds binary or UTF-16 data; save it as UTF-8 text")
    padding = block[len(text) :]
    zeros = padding.count("\0")
    # A copy that was interrupted is often filled up with zeros, from the middle of a line on.
    if zeros > _MOST_PADDING or padding.startswith("\0\0"):
        raise InputError("is truncated: it ends in a run of NUL bytes")
    if padding.strip():
        notes.append(PADDING_NOTE)
    return text + "\n" if "\n" in padding else text


def unpadded(data: bytes, notes: list[str]) -> bytes:
    """JSON or XML without the padding after it, which `notes` is told of."""
    text = data.rstrip(PADDING)
    if data.startswith(b"\xff\xfe") or len(text) == len(data.rstrip()):
        return data  # the last character of UTF-16 text has a zero byte of its own
    notes.append(PADDING_NOTE)
    return text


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

    def left(self) -> np.ndarray:
        """How many numbers of each line have not been read."""
        return self._end - self._at

    def _require(self, holds: np.ndarray) -> None:
        if not holds.all():
            raise unreadable(self._what, self._lines[int(holds.argmin())])


def unreadable(what: str, line: str) -> InputError:
    """The error for one line that does not hold what it should."""
    return InputError(f"is truncated or damaged: cannot read the {what} {line.strip()[:60]!r}")
