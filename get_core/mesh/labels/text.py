"""Label files of text: a column, a row, a table, or named parts with their faces."""

from pathlib import Path

import numpy as np

from get_core.errors import InputError
from get_core.mesh.labels.headings import is_label
from get_core.mesh.labels.tables import NUMERIC, Line, Row, read_table, split_cells, whole_number
from get_core.mesh.labels.types import NotLabelsError, Stored


def read_text(path: Path) -> Stored:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("holds binary or UTF-16 data; save it as UTF-8 text")
    is_table = path.suffix.lower() in (".csv", ".tsv")
    stripped = _without_comments(text.split("\n"), is_table)
    # A spreadsheet writes an empty row as its separators.
    lines = [(number, line) for number, line in enumerate(stripped, 1) if line.strip(",;")]
    if not lines:
        raise NotLabelsError("is empty")
    rows = split_cells(lines)
    if not is_table and _lists_parts(lines, rows):
        return _read_parts(lines)
    return read_table(rows)


def _without_comments(lines: list[str], is_table: bool) -> list[str]:
    """Within a row of CSV, a # is text, as in `tooth #2`."""
    whole = [line.strip() for line in lines]
    if is_table:
        kept = ["" if line.startswith("#") else line for line in whole]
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


def _read_parts(lines: list[Line]) -> Stored:
    """Labeled PSB: a part's name on one line, then its faces, counted from 1."""
    names: dict[str, int] = {}
    faces: list[int] = []
    parts: list[int] = []
    for number, line in lines:
        if not NUMERIC.fullmatch(line):
            part = names.setdefault(line, len(names))
            continue
        listed = [whole_number(word, number) for word in line.split()]
        faces += listed
        parts += [part] * len(listed)
    if len(faces) - len(set(faces)) > 1 + len(faces) // 4:
        raise NotLabelsError(
            f"line {lines[0][0]}: {lines[0][1][:30]!r} is neither a part, as the faces under it "
            "repeat, nor a header with a column named 'label'"
        )
    return Stored(np.array(parts), "faces", tuple(names), np.array(faces))
