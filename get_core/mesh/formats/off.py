"""Geomview OFF, as text, with or without colours and normals."""

import re
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.colours import colour_arrays, line_colours
from get_core.mesh.formats.text import Rows, batches, number_table, text_lines, unreadable
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh, check_size

# The keyword is optional, and ModelNet's files have the counts glued to it.
_KEYWORD = re.compile(r"((ST)?C?N?OFF)?\s*", re.IGNORECASE)
_COUNTS = re.compile(r"(\d{1,18})\s+(\d{1,18})(?:\s+(\d{1,18}))?")


def read_off(path: Path, progress: Progress) -> Mesh:
    """One vertex or polygon per line. Mesh libraries would split the polygons."""
    with path.open("rb") as file:
        if re.match(rb"\s*\w*OFF\s+BINARY", file.read(64)):
            raise InputError("is binary OFF, which is not supported; save it as text OFF or PLY")
    notes: list[str] = []
    lines = text_lines(path, progress, notes)
    first = next(lines, "")
    header = _KEYWORD.sub("", first, count=1)
    keyword = first.removesuffix(header).upper()
    if not header:
        while (header := next(lines, ""))[:1].isalpha():
            notes.append("passed over stray text in the header")
    if not (counts := _COUNTS.fullmatch(header)):
        raise unreadable("OFF header", header)
    vertex_count, face_count, edge_count = map(int, counts.groups("0"))
    check_size(vertex_count, face_count)
    vertices, corners, sizes = [np.empty((0, 3))], [np.empty(0)], [np.empty(0, int)]
    colours = []
    for batch in batches(lines, vertex_count, "vertices"):
        vertices.append(number_table(batch, (0, 1, 2), "vertex"))
        if "C" in keyword:  # The colour lies between the normal and the texture coordinates.
            column, after = 6 if "N" in keyword else 3, 2 if "ST" in keyword else 0
            colours.append(line_colours(batch, column, notes, after))
    for batch in batches(lines, face_count, "faces"):
        items, lengths = Rows(batch, "face").lists()
        corners.append(items)
        sizes.append(lengths)
    if (extra := sum(1 for _ in lines)) not in (0, edge_count):
        raise InputError(f"is damaged: it has {extra:,} more lines than its header claims")
    arrays = colour_arrays(colours, notes)
    return build_mesh(
        np.concatenate(vertices),
        np.concatenate(corners),
        np.concatenate(sizes),
        notes=notes,
        vertex_arrays=arrays,
    )
