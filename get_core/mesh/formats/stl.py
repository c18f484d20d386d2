"""STL, text and binary: three vertices per triangle, in the file's order."""

import re
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.text import PADDING, number_table, text_blocks
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh, check_size, truncated

_HEADER = 84
_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_VERTEX = re.compile(r"\n[ \t]*(vertex(?!\S).*)")


def read_stl(path: Path, progress: Progress) -> Mesh:
    """All the solids of the file, one after another."""
    with path.open("rb") as file:
        start = file.read(1024)
    notes: list[str] = []
    # Many binary files start with "solid" too, but their count of triangles has a zero byte.
    if b"\0" not in start.rstrip(PADDING) and b"solid" in start[:_HEADER].lower():
        vertices = _read_text(path, progress, notes)
    elif b"solid" in start.replace(b"\0", b"").lower() and b"f\0a\0c\0e\0t" in start.lower():
        raise InputError("holds UTF-16 data; save it as UTF-8 text")
    elif len(start) < _HEADER:
        raise InputError("is truncated, or not an STL file: it ends within its header")
    else:
        vertices = _read_binary(path, int.from_bytes(start[_HEADER - 4 : _HEADER], "little"))
    sizes = np.full(len(vertices) // 3, 3)
    return build_mesh(vertices, np.arange(len(vertices)), sizes, notes=notes)


def _read_binary(path: Path, count: int) -> np.ndarray:
    check_size(0, count)
    held = (path.stat().st_size - _HEADER) // _TRIANGLE.itemsize
    if held < count:
        raise truncated(count, "triangles")
    triangles = np.fromfile(path, _TRIANGLE, held, offset=_HEADER)["corners"]
    # Some exporters pad the file with zeros.
    if triangles[count:].view(np.uint32).any():
        raise InputError(f"is damaged: it holds {held:,} triangles, its header claims {count:,}")
    return triangles[:count].reshape(-1, 3)


def _read_text(path: Path, progress: Progress, notes: list[str]) -> np.ndarray:
    vertices, facets, last = [np.empty((0, 3))], 0, ""
    for block in text_blocks(path, progress, notes):
        block = "\n" + block.lower()
        vertices.append(number_table(_VERTEX.findall(block), (1, 2, 3), "vertex"))
        facets += block.count("endfacet")
        last = block.rstrip().rpartition("\n")[2].strip() or last
        check_size(0, facets)
    if not re.match(r"end\s*solid", last):
        raise InputError("is truncated: it does not end with 'endsolid'")
    if (count := sum(map(len, vertices))) != 3 * facets:
        raise InputError(f"is damaged: it has {count:,} vertices for {facets:,} triangles")
    return np.concatenate(vertices)
