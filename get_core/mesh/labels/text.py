"""Label files of text: a column, a row, a table, or named parts with their faces."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh.labels.arrays import from_names
from get_core.mesh.labels.headings import element_of, is_label
from get_core.mesh.labels.tables import NUMERIC, Line, Row, read_table, split_cells, whole_number
from get_core.mesh.labels.types import UNLABELLED, Labels, NotLabelsError, Stored, folded
from get_core.mesh.missing import BLANKS, MISSING

_NAME = re.compile(r"^# name of label (\d{1,9}): (.*\S)", re.MULTILINE)
_SPREADSHEET_NA = re.compile(r'(?<![^\s,;"])#N/A(?= *(?:[\t,;"]|$))', re.MULTILINE)
"""A cell, although it starts like a comment."""


def as_text(labels: Labels) -> str:
    """One number a line. Names go into comments, which other programs pass over."""
    names = (" ".join(name.split()) for name in labels.names or ())
    comments = [f"# name of label {label}: {name}" for label, name in enumerate(names)]
    return "".join(f"{line}\n" for line in [*comments, *labels.values.tolist()])


def read_text(path: Path, *, sparse: bool = False) -> Stored:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("holds binary or UTF-16 data; save it as UTF-8 text")
    is_table = path.suffix.lower() in (".csv", ".tsv")
    stripped = _without_comments(_SPREADSHEET_NA.sub("NA", text).split("\n"), path.suffix.lower())
    # A spreadsheet writes an empty row as its separators.
    lines = [(number, line) for number, line in enumerate(stripped, 1) if line.strip(",;\t")]
    if not lines:
        raise NotLabelsError("is empty")
    if names := _names_among_blanks(lines):
        return names
    rows = split_cells(lines)
    if not is_table and _lists_parts(lines, rows):
        return _read_labelled(lines)
    return _with_names(read_table(rows, sparse=sparse), text)


def _with_names(stored: Stored, text: str) -> Stored:
    """Those that `as_text` has written."""
    names = {int(label): name for label, name in _NAME.findall(text)}
    if not names or stored.names:
        return stored
    wanted = {*range(len(names)), *np.unique(stored.values).tolist()} - {UNLABELLED}
    if missing := wanted - set(names):
        raise InputError(f"names its labels in comments, but not the label {min(missing)}")
    return replace(stored, names=tuple(names[label] for label in range(len(names))))


def _names_among_blanks(lines: list[Line]) -> Stored | None:
    """A column of names and −1 or NA, which needs no header."""
    cells = [line.strip('"') for _, line in lines]
    heading = cells.pop(0) if is_label(cells[0]) else ""
    has_gaps = not {"-1", *MISSING}.isdisjoint(cells)
    if not has_gaps or any(NUMERIC.fullmatch(x) for x in cells if x not in BLANKS):
        return None
    return from_names(cells, element_of(heading))


def _without_comments(lines: list[str], suffix: str) -> list[str]:
    """Within a row of CSV, a # is text, as in `tooth #2`."""
    whole = [line.strip(" " if suffix == ".tsv" else None) for line in lines]
    if suffix in (".csv", ".tsv"):
        kept = ["" if line.lstrip().startswith("#") else line for line in whole]
    else:
        kept = [line.partition("#")[0].strip() for line in whole]
    first = next((at for at, line in enumerate(kept) if line), 0)
    if first and len(kept) > first + 1 and kept[first + 1] and NUMERIC.fullmatch(kept[first]):
        # numpy.savetxt writes its header as a comment.
        comment = whole[first - 1].removeprefix("#").strip()
        (_, header), (_, cells) = split_cells([(first, comment), (first + 1, kept[first])])
        if len(header) == len(cells) > 1 and any(map(is_label, header)):
            kept[first - 1] = comment
    return kept


def _lists_parts(lines: list[Line], rows: list[Row]) -> bool:
    """Both a list of parts and a table may start with a line of words, and go on with numbers."""
    if NUMERIC.fullmatch(lines[0][1]):
        return False
    numeric = [bool(NUMERIC.fullmatch(line)) for _, line in lines]
    if not any(numeric):
        return False
    first = numeric.index(True)
    header, only_numbers_follow = rows[first - 1][1], all(numeric[first:])
    says_label = any(map(is_label, header))
    fits_header = len(header) in (1, len(rows[first][1]))
    if says_label and fits_header and only_numbers_follow:
        return False
    widths = {len(cells) for _, cells in rows[first : first + 2]}
    in_columns = numeric[first : first + 2] == [True, True] and (
        widths == {len(header)} or widths == {len(header) + 1}
    )
    return not (in_columns and (says_label or only_numbers_follow))


def _read_labelled(lines: list[Line]) -> Stored:
    """Labeled PSB: a part's name on one line, then its faces, counted from 1."""
    names: dict[str, tuple[int, str]] = {}
    faces: list[int] = []
    parts: list[int] = []
    for number, line in lines:
        if not NUMERIC.fullmatch(line):
            part, _ = names.setdefault(folded(line), (len(names), line))
            continue
        listed = [whole_number(word, number) for word in line.split()]
        faces += listed
        parts += [part] * len(listed)
    if len(faces) - len(set(faces)) > 1 + len(faces) // 4:
        raise NotLabelsError(
            f"line {lines[0][0]}: {lines[0][1][:30]!r} is neither a part, as the faces under it "
            "repeat, nor a header with a column named 'label'"
        )
    spelt = tuple(name for _, name in names.values())
    return Stored(np.array(parts), "faces", spelt, np.array(faces))
