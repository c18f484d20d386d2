"""Find the labels in rows of cells, with or without a header."""

import csv
import re
from dataclasses import replace

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh.labels.arrays import from_names
from get_core.mesh.labels.headings import choose_label, element_of, is_index, is_label
from get_core.mesh.labels.types import UNLABELLED, Element, NotLabelsError, Stored
from get_core.mesh.missing import BLANKS, MISSING

Line = tuple[int, str]
"""A line's number in the file, and its text."""
Row = tuple[int, list[str]]

_MISSING = rf"(?<![^\s,;])(?:{'|'.join(map(re.escape, MISSING))})(?![^\s,;])"
# A comma, semicolon or decimal point makes a line numeric, and so an error rather than a name.
NUMERIC = re.compile(rf"(?:[-+.,;\d\s]|(?<=[\d.])[eE]|{_MISSING})+|(?i:inf)")
_TITLE_ROWS = 20
"""How far down a header is looked for."""


def split_cells(lines: list[Line]) -> list[Row]:
    """The last line decides the separator, as a title may hold anything."""
    last = lines[-1][1]
    if len(lines) == 1:
        return [(lines[0][0], re.findall(r'[^\s,;"]+', last))]
    separator = next((mark for mark in ";\t," if mark in last), None)
    if separator is None:
        return _split_at_spaces(lines)
    rows: list[Row] = []
    headed = 1  # Under a header, an empty cell is a blank and not a stray separator.
    for number, line in lines:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise NotLabelsError(f"line {number}: {error}") from error
        while len(cells) > headed and not cells[-1].strip():
            cells.pop()
        if not rows or (len(rows) < _TITLE_ROWS and any(map(is_label, cells))):
            headed = max(headed, len(cells))
        rows.append((number, [cell.strip() for cell in cells]))
    return rows


def _split_at_spaces(lines: list[Line]) -> list[Row]:
    """In a single column, a space is part of a name such as `upper arm`."""
    start, *more = lines[-1][1].replace('"', "").split() or [""]
    single = not more or (is_label(lines[0][1]) and not NUMERIC.fullmatch(start))
    rows = []
    for number, quoted in lines:
        line = quoted.replace('"', "").strip()
        rows.append((number, [line] if single and not NUMERIC.fullmatch(line) else line.split()))
    return rows


def whole_number(word: str, line: int) -> int:
    # numpy.savetxt writes the label 3 as 3.000000000000000000e+00.
    try:
        value = float(word)
    except ValueError:
        value = np.nan
    if not value.is_integer() or abs(value) >= 2**53:
        raise InputError(f"line {line}: {word[:30]!r} is not a whole number")
    return int(value)


def read_table(rows: list[Row], *, sparse: bool = False) -> Stored:
    """If `sparse`, a column of elements' numbers may leave any out."""
    header, rows = _split_header(rows)
    if len(rows) == 1 and len(header) <= 1:
        rows = [(rows[0][0], [cell]) for cell in rows[0][1]]
    columns = _columns(header, rows)
    named = any(map(is_label, columns))
    if not named and (empty := next(filter(is_label, header), None)):
        raise NotLabelsError(f"its column {empty[:30]!r} is empty")
    index = next(filter(is_index, columns), None)
    if sparse or index == "":  # Pandas puts its own row numbers before those of the elements.
        index = next((x for x in columns if is_index(x) and element_of(x)), index)
    others = [heading for heading in columns if heading != index]
    chosen = others[0] if len(others) == 1 else choose_label(columns, "column")
    cells, lines = columns[chosen], [number for number, _ in rows]
    on = element_of(chosen) or element_of(index or "")
    if sparse and index is not None:
        numbers = np.array(list(map(whole_number, columns[index], lines)))
        return replace(_from_cells(cells, lines, on, named=named, sparse=True), numbers=numbers)
    if index is not None:
        order = _order(columns[index], index)
        cells, lines = [cells[i] for i in order], [lines[i] for i in order]
    stored = _from_cells(cells, lines, on, named=named, sparse=False)
    if header and not named and len(set(cells)) == len(cells):
        raise NotLabelsError(f"its column {chosen[:30]!r} repeats no value, so it holds no labels")
    return stored


def _from_cells(
    cells: list[str], lines: list[int], on: Element | None, *, named: bool, sparse: bool
) -> Stored:
    """Only a column that is `named` as one of labels may hold names."""
    if named and not any(NUMERIC.fullmatch(cell) for cell in cells if cell not in BLANKS):
        return from_names(cells, on, sparse=sparse)
    try:
        values = [
            UNLABELLED if cell in BLANKS else whole_number(cell, line)
            for cell, line in zip(cells, lines, strict=True)
        ]
    except InputError as error:
        if not named:
            raise NotLabelsError(str(error)) from error
        raise InputError(
            f"{error}; labels are all whole numbers or all names, with -1, NA or a blank for none"
        ) from error
    return Stored(np.array(values, dtype=np.int64), on)


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows under it. Titles above it are passed over."""
    top = rows[:_TITLE_ROWS]
    for at, ((_, cells), (_, below)) in enumerate(zip(top, rows[1:], strict=False)):
        one_row = len(cells) == 1 and at + 2 == len(rows)
        if any(map(is_label, cells)) and (one_row or len(below) - len(cells) in (0, 1)):
            return cells, rows[at + 1 :]
    for at, (_, cells) in enumerate(top):
        # Pandas heads a table that has no names with ",0".
        if cells != ["", "0"] and any(cells) and all(NUMERIC.fullmatch(x) for x in cells if x):
            return (rows[at - 1][1] if at else []), rows[at:]
    first = " ".join(rows[0][1])[:30]
    raise NotLabelsError(
        f"line {rows[0][0]}: {first!r} is neither a whole number nor a header over a column "
        "named 'label'"
    )


def _columns(header: list[str], rows: list[Row]) -> dict[str, list[str]]:
    """The cells under each heading. With no header there is one column, or numbers and labels."""
    first, width = rows[0][0], len(rows[0][1])
    for number, cells in rows:
        if len(cells) != width:
            raise InputError(f"line {number} has {len(cells)} values, but line {first} has {width}")
    columns = [[cells[at] for _, cells in rows] for at in range(width)]
    if not header:
        columns = list(filter(any, columns))
        if len(columns) > 2:
            raise NotLabelsError(
                f"line {first} has {width} values, so it is unclear which is the label; add a "
                "header that names its column 'label'"
            )
        header = ["", "value"][-len(columns) :]
    elif len(header) == width - 1:
        header = ["", *header]
    elif len(header) != width:
        raise NotLabelsError(f"line {first} has {width} values, but its header has {len(header)}")
    filled = [(name, cells) for name, cells in zip(header, columns, strict=True) if any(cells)]
    if len(dict(filled)) < len(filled):
        raise NotLabelsError("its header repeats a name, so it is unclear which column is which")
    return dict(filled)


def _order(numbers: list[str], heading: str) -> list[int]:
    """The rows in the order of their elements, as a table may have been sorted by label."""
    try:
        values = np.array(numbers, dtype=float)
    except ValueError:
        values = np.full(len(numbers), np.nan)
    order = np.argsort(values)
    if not any((values[order] == np.arange(len(values)) + start).all() for start in (0, 1)):
        column = f"column {heading[:30]!r}" if heading else "first column"
        raise NotLabelsError(
            f"its {column} does not number every element once, from 0 or from 1; give each a row, "
            "with -1 for no label, or fill in a table of a few with get-core spread"
        )
    return order.tolist()
