"""Stanford PLY, text and binary."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.cloudcompare import with_users_names
from get_core.mesh.formats.ply_header import Element, Header, read_header
from get_core.mesh.formats.ragged import runs
from get_core.mesh.formats.text import Rows, batches, text_lines
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh, check_size, truncated
from get_core.mesh.write import PREDICTED

_BATCH = 50_000
_CORNERS = ("vertex_indices", "vertex_index")

_Table = dict[str, tuple[np.ndarray, ...]]
"""By property: its values, followed for a list by the length of each."""


def read_ply(path: Path, progress: Progress) -> Mesh:
    """The `vertex` and `face` elements, with their other scalar properties as arrays."""
    notes: list[str] = []
    header = read_header(path, notes)
    check_size(header.count("vertex"), header.count("face"))
    if header.count("tristrips") and not header.count("face"):
        raise InputError("holds triangle strips, which are not supported; save it with faces")
    if header.is_text:
        tables = dict(_read_text(path, header, progress, notes))
    else:
        tables = dict(_read_binary(path.read_bytes(), header, progress))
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
                vertex_arrays=_arrays(header.elements["vertex"], vertex, but=("x", "y", "z")),
                face_arrays=_arrays(header.elements["face"], face),
            )
            with path.open("rb") as file:
                return replace(
                    mesh,
                    vertex_arrays=with_users_names(mesh.vertex_arrays),
                    face_arrays=with_users_names(mesh.face_arrays),
                    predicted=PREDICTED.encode() in file.read(100),
                )
    raise InputError(f"has faces with no list named {' or '.join(_CORNERS)}")


def _arrays(element: Element, table: _Table, but: tuple[str, ...] = ()) -> dict[str, np.ndarray]:
    """The scalar properties, each of the type that the header gives it if its values fit that."""
    arrays = {}
    for item in element.properties:
        if item.length_type or item.name in but:
            continue
        (values,) = table[item.name]
        with np.errstate(all="ignore"):
            typed = values.astype(np.dtype(item.value_type).newbyteorder("="))
        fits = typed.dtype.kind == "f" or (typed == values).all()
        arrays[item.name] = typed if fits else values
    return arrays


def _read_text(
    path: Path, header: Header, progress: Progress, notes: list[str]
) -> Iterator[tuple[str, _Table]]:
    lines = text_lines(path, progress, notes, header.size)
    for element in header.elements.values():
        parts: list[_Table] = []
        surplus: set[int] = set()
        for batch in batches(lines, element.count, f"{element.name} rows"):
            rows = Rows(batch, element.name)
            parts.append(
                {
                    item.name: rows.lists() if item.length_type else (rows.scalars(),)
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


def _read_binary(data: bytes, header: Header, progress: Progress) -> Iterator[tuple[str, _Table]]:
    offset = header.size
    for element in header.elements.values():
        parts = []
        for start in range(0, element.count, _BATCH):
            progress("Reading", offset / len(data))
            batch = (data, offset, element, min(_BATCH, element.count - start))
            try:
                table, offset = _even_rows(*batch) or _uneven_rows(*batch)
            except (ValueError, OverflowError, struct.error) as error:
                raise truncated(element.count, f"{element.name} rows") from error
            parts.append(table)
        if parts:
            yield element.name, _joined(parts)


def _even_rows(data: bytes, offset: int, element: Element, count: int) -> tuple[_Table, int] | None:
    """Rows and where they end, if each list is as long in every row as in the first."""
    fields: list[tuple] = []
    for item in element.properties:
        shape: tuple[int, ...] = ()
        if item.length_type:
            (length,) = struct.unpack_from(
                item.length_type, data, offset + np.dtype(fields).itemsize
            )
            shape = (int(length),)
            fields.append((f"{item.name} length", item.length_type))
        fields.append((item.name, item.value_type, shape))
    end = offset + count * np.dtype(fields).itemsize
    if end > len(data):
        return None
    rows = np.frombuffer(data, fields, count, offset)
    table: _Table = {item.name: (rows[item.name].ravel(),) for item in element.properties}
    for item in element.properties:
        if item.length_type:
            lengths = rows[f"{item.name} length"].astype(np.int64)
            if (lengths != lengths[0]).any():
                return None
            table[item.name] += (lengths,)
    return table, end


def _uneven_rows(data: bytes, offset: int, element: Element, count: int) -> tuple[_Table, int]:
    """Rows of any lengths and where they end. Only the lengths are read one at a time."""
    layout = [
        (x.length_type, struct.calcsize(x.length_type), x.value_size) for x in element.properties
    ]
    spans = []
    for _ in range(count):
        for length_type, length_size, value_size in layout:
            length = int(struct.unpack_from(length_type, data, offset)[0]) if length_type else 1
            spans.append((offset + length_size, length))
            offset += length_size + length * value_size
            if length < 0 or offset > len(data):
                raise ValueError("a row runs out of the file")
    table: _Table = {}
    by_property = np.reshape(spans, (count, len(layout), 2)).transpose(1, 2, 0)
    for item, (starts, lengths) in zip(element.properties, by_property, strict=True):
        row, nth = runs(lengths)
        at_each_byte = np.ndarray(len(data) - item.value_size + 1, item.value_type, data, 0, (1,))
        values = at_each_byte[starts[row] + nth * item.value_size]
        table[item.name] = (values, lengths) if item.length_type else (values,)
    return table, offset


def _joined(parts: list[_Table]) -> _Table:
    return {
        name: tuple(map(np.concatenate, zip(*(part[name] for part in parts), strict=True)))
        for name in parts[0]
    }
