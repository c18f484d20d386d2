"""Wavefront OBJ.

Mesh libraries split OBJ vertices at texture seams and regroup faces by material, which loses the
file's order. Only `v` and `f` lines matter here, so they go straight to NumPy's parser.
"""

import re
from pathlib import Path

import numpy as np

from get_core._support.progress import Progress
from get_core.mesh.formats.colours import colour_arrays, line_colours
from get_core.mesh.formats.text import number_rows, number_table, text_blocks, unreadable
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh, check_size

# Starting at the line break, rather than at "^", lets the search skip ahead.
_VERTEX = re.compile(r"\n[ \t]*(v(?!\S).*)")
_FACE = re.compile(r"\n[ \t]*f(?!\S)(.*)")
_EITHER = re.compile(r"\n[ \t]*([vf])(?!\S)")
_TEXTURE_AND_NORMAL = re.compile(r"/\S*")


def read_obj(path: Path, progress: Progress) -> Mesh:
    """One vertex per `v` line, which may end in a colour, and one face per `f` line."""
    vertices, corners, sizes = [np.empty((0, 3))], [np.empty(0, int)], [np.empty(0, int)]
    vertex_count = face_count = 0
    notes: list[str] = []
    colours, block = [], ""
    for block in text_blocks(path, progress, notes):
        block = "\n" + _TEXTURE_AND_NORMAL.sub("", block)
        lines = _VERTEX.findall(block)
        points = number_table(lines, (1, 2, 3), "vertex")
        colours.append(line_colours(lines, 4, notes))
        numbers, counts = number_rows(_FACE.findall(block), "face")
        indices = numbers - 1
        if (numbers < 0).any():
            # A negative number counts back from the latest vertex.
            is_vertex = np.array(_EITHER.findall(block)) == "v"
            seen = np.repeat(vertex_count + np.cumsum(is_vertex)[~is_vertex], counts)
            indices = np.where(numbers < 0, seen + numbers, indices)
        vertices.append(points)
        corners.append(indices)
        sizes.append(counts)
        vertex_count += len(points)
        face_count += len(counts)
        check_size(vertex_count, face_count)
    # With no counts to go by, a short face that lacks its line end is the only sign of a cut.
    last_line = block[block.rfind("\n") :]
    if _FACE.match(last_line) and len(last_line.split()) < 4:
        raise unreadable("face", last_line)
    arrays = colour_arrays(colours, notes)
    return build_mesh(
        np.concatenate(vertices),
        np.concatenate(corners),
        np.concatenate(sizes),
        notes=notes,
        vertex_arrays=arrays,
    )
