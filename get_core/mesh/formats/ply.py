"""Stanford PLY, text and binary.

plyfile interprets the header. It reads text and lists a value at a time, which is too slow for a
scan, so NumPy reads the body wherever it is text or has rows of one length.
"""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
from plyfile import PlyData, PlyElement, PlyListProperty, PlyParseError

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.text import Rows, batches, text_lines
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh, check_size, truncated
from get_core.mesh.write import PREDICTED

_END = re.compile(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r|\Z)")
_LONGEST_HEADER = 1 << 20
_BATCH = 50_000
_KEYWORDS = ("format", "element", "property")
_TYPE = re.compile(r"u?(char|short|int(8|16|32)?)|float(32|64)?|double")
_CORNERS = ("vertex_indices", "vertex_index")

_Table = dict[str, tuple[np.ndarray, ...]]
"""By property: its values, followed for a list by the length of each."""


def read_ply(path: Path, progress: Progress) -> Mesh:
    """The `vertex` and `face` elements, with their other scalar properties as arrays."""
    notes: list[str] = []
    header, counts, offset = _read_header(path, notes)
    check_size(counts.get("vertex", 0), counts.get("face", 0))
    if counts.get("tristrips") and not counts.get("face"):
        raise InputError("holds triangle strips, which are not supported; save it with faces")
    if header.text:
        tables = dict(_read_text(path, header, counts, progress, notes))
    else:
        tables = dict(_read_binary(path.read_bytes(), offset, header, counts, progress))
    vertex, face = tables.get("vertex", {}), tables.get("face")
    if any(len(vertex.get(axis, ())) != 1 for axis in "xyz"):
        raise InputError("has no vertices with the properties x, y and z")
    points = np.column_stack([vertex[axis][0] for axis in "xyz"])
    if face is None:
        return build_mesh(points, np.empty(0), np.empty(0))
    for name in _CORNERS:
        if len(face.get(name, ())) == 2:
            corners, sizes = face[name]
            mesh = build_mesh(
                points,
                corners,
                sizes,
                notes=notes,
                vertex_arrays=_arrays(header["vertex"], vertex, but=("x", "y", "z")),
                face_arrays=_arrays(header["face"], face),
            )
            with path.open("rb") as file:
                return replace(mesh, predicted=PREDICTED.encode() in file.read(100))
    raise InputError(f"has faces with no list named {' or '.join(_CORNERS)}")


def _arrays(element: PlyElement, table: _Table, but: tuple[str, ...] = ()) -> dict[str, np.ndarray]:
    """The scalar properties, each of the type that the header gives it if its values fit that."""
    arrays = {}
    for item in element.properties:
        if _is_list(item) or item.name in but:
            continue
        (values,) = table[item.name]
        with np.errstate(all="ignore"):
            typed = values.astype(item.dtype("="))
        fits = typed.dtype.kind == "f" or (typed == values).all()
        arrays[item.name] = typed if fits else values
    return arrays


def _read_header(path: Path, notes: list[str]) -> tuple[PlyData, dict[str, int], int]:
    """The elements without their rows, how many rows each claims, and where the rows start."""
    with path.open("rb") as file:
        start = file.read(_LONGEST_HEADER)
    text = start[: end.start()] if (end := _END.search(start)) else start
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError("holds UTF-16 data; save it as UTF-8 text")
    rows = [line.decode("utf-8-sig", "replace").split() for line in text.splitlines()]
    rows = [row for row in rows if row and not row[0].startswith(("comment", "obj_info", "#"))]
    if not rows or rows[0][0].lower() != "ply":
        raise InputError("is not a PLY file: it does not start with 'ply'")
    if end is None:
        raise InputError("is truncated: it ends within its header")
    if any(map(_is_stray, rows[1:])):
        rows = rows[:1] + [row for row in rows[1:] if not _is_stray(row)]
        notes.append("passed over stray text in the header")
    claimed = []
    try:
        for row in rows:
            if row[0] == "element" and len(row) == 3:
                claimed.append(int(row[2]))
                row[2] = "0"
        # plyfile wants ASCII without stray spaces, and would allocate whatever a header claims.
        plain = "\n".join(["ply", *map(" ".join, rows[1:]), "end_header\n"])
        header = PlyData.read(io.BytesIO(plain.encode("ascii", "replace")), mmap=False)
        counts = {element.name: count for element, count in zip(header, claimed, strict=True)}
    except (PlyParseError, ValueError) as error:
        raise InputError(f"has a damaged header ({getattr(error, 'message', error)})") from error
    if any(counts[item.name] < 0 or (counts[item.name] and not item.properties) for item in header):
        raise InputError("has a damaged header (an element of negative size or with no property)")
    return header, counts, end.end()


def _is_stray(words: list[str]) -> bool:
    """Whether a header line is a comment without its keyword, and not a misspelt declaration."""
    like_keyword = get_close_matches(words[0].lower(), _KEYWORDS, cutoff=0.75)
    like_property = len(words) > 1 and _TYPE.fullmatch(words[-2])
    return not like_keyword and not like_property


def _read_text(
    path: Path, header: PlyData, counts: dict[str, int], progress: Progress, notes: list[str]
) -> Iterator[tuple[str, _Table]]:
    lines = text_lines(path, progress, notes)
    for line in lines:
        if line == "end_header":
            break
    for element in header:
        parts: list[_Table] = []
        surplus: set[int] = set()
        for batch in batches(lines, counts[element.name], f"{element.name} rows"):
            rows = Rows(batch, element.name)
            parts.append(
                {
                    item.name: rows.lists() if _is_list(item) else (rows.scalars(),)
                    for item in element.properties
                }
            )
            surplus.update(np.unique(rows.left()).tolist())
        # Some faces may have a colour and others none, but uneven vertex rows are broken ones.
        if element.name == "vertex" and len(surplus) > 1:
            raise InputError("is damaged: some vertex rows have more values than others")
        if any(surplus):
            notes.append(f"passed over {element.name} values that the header does not declare")
        if parts:
            yield element.name, _joined(parts)
    if extra := sum(1 for _ in lines):
        raise InputError(f"is damaged: it has {extra:,} more lines than its header claims")


def _read_binary(
    data: bytes, offset: int, header: PlyData, counts: dict[str, int], progress: Progress
) -> Iterator[tuple[str, _Table]]:
    for element in header:
        parts, count = [], counts[element.name]
        for start in range(0, count, _BATCH):
            progress("Reading", offset / len(data))
            batch = (data, offset, element, header.byte_order, min(_BATCH, count - start))
            try:
                table, offset = _even_rows(*batch) or _uneven_rows(*batch)
            except (PlyParseError, ValueError) as error:
                raise truncated(count, f"{element.name} rows") from error
            parts.append(table)
        if parts:
            yield element.name, _joined(parts)


def _even_rows(
    data: bytes, offset: int, element: PlyElement, order: str, count: int
) -> tuple[_Table, int] | None:
    """Rows and where they end, if each list is as long in every row as in the first."""
    fields: list[tuple] = []
    for item in element.properties:
        if not _is_list(item):
            fields.append((item.name, item.dtype(order)))
            continue
        length_type, value_type = item.list_dtype(order)
        length = int(np.frombuffer(data, length_type, 1, offset + np.dtype(fields).itemsize)[0])
        fields += [(f"{item.name} length", length_type), (item.name, value_type, (length,))]
    end = offset + count * np.dtype(fields).itemsize
    if end > len(data):
        return None
    rows = np.frombuffer(data, fields, count, offset)
    table: _Table = {item.name: (rows[item.name].ravel(),) for item in element.properties}
    for item in filter(_is_list, element.properties):
        lengths = rows[f"{item.name} length"].astype(np.int64)
        if (lengths != lengths[0]).any():
            return None
        table[item.name] += (lengths,)
    return table, end


def _uneven_rows(
    data: bytes, offset: int, element: PlyElement, order: str, count: int
) -> tuple[_Table, int]:
    """Rows of any lengths and where they end, by handing them to plyfile as a file of their own."""
    endian = "big" if order == ">" else "little"
    lines = ["ply", f"format binary_{endian}_endian 1.0", f"element rows {count}"]
    header = "\n".join([*lines, *map(str, element.properties), "end_header\n"]).encode()
    stream = io.BytesIO(header + memoryview(data)[offset:])
    with warnings.catch_warnings(action="ignore"):
        rows = PlyData.read(stream, mmap=False)["rows"]
    table: _Table = {item.name: (rows[item.name],) for item in element.properties}
    for item in filter(_is_list, element.properties):
        lists = rows[item.name]
        table[item.name] = (np.concatenate(lists), np.array([len(row) for row in lists]))
    return table, offset + stream.tell() - len(header)


def _is_list(item: object) -> bool:
    return isinstance(item, PlyListProperty)


def _joined(parts: list[_Table]) -> _Table:
    return {
        name: tuple(map(np.concatenate, zip(*(part[name] for part in parts), strict=True)))
        for name in parts[0]
    }
