"""Write a mesh, with colours, labels and other values, as binary PLY."""

import os

import numpy as np
from jaxtyping import Int, UInt8

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core.mesh.types import Mesh

PREDICTED = "comment predicted by get-core"
"""The line of the header by which an export is known."""
_TYPE_NAMES = {"u1": "uchar", "<i4": "int", "<f4": "float", "<f8": "double"}

_Column = tuple[str, str, np.ndarray]
"""A property's name, its NumPy type and its values."""


def write_ply(
    path: str | os.PathLike[str],
    mesh: Mesh,
    *,
    vertex_colours: UInt8[np.ndarray, "vertices 3"] | None = None,
    face_colours: UInt8[np.ndarray, "faces 3"] | None = None,
    vertex_labels: Int[np.ndarray, " vertices"] | None = None,
    face_labels: Int[np.ndarray, " faces"] | None = None,
    vertex_values: dict[str, np.ndarray] | None = None,
    face_values: dict[str, np.ndarray] | None = None,
    predicted: bool = False,
) -> None:
    """Write the mesh's own vertices and polygons, in order. Labels go in a `label` property.

    Coordinates are doubles, unless single precision holds every one of them exactly.
    """
    with np.errstate(over="ignore"):
        real = "<f4" if (mesh.vertices.astype(np.float32) == mesh.vertices).all() else "<f8"
    on_vertices = [(axis, real, mesh.vertices[:, i]) for i, axis in enumerate("xyz")]
    on_vertices += _extras("vertex", mesh.vertex_count, vertex_colours, vertex_labels)
    on_faces = _extras("face", mesh.face_count, face_colours, face_labels)
    on_vertices += [(name, "<f8", x) for name, x in (vertex_values or {}).items()]
    on_faces += [(name, "<f8", x) for name, x in (face_values or {}).items()]
    sizes = np.diff(mesh.face_offsets)
    size_type = "u1" if sizes.max() < 256 else "<i4"
    header = [
        "ply",
        "format binary_little_endian 1.0",
        *([PREDICTED] if predicted else []),
        f"element vertex {mesh.vertex_count}",
        *(f"property {_TYPE_NAMES[kind]} {name}" for name, kind, _ in on_vertices),
        f"element face {mesh.face_count}",
        f"property list {_TYPE_NAMES[size_type]} int vertex_indices",
        *(f"property {_TYPE_NAMES[kind]} {name}" for name, kind, _ in on_faces),
        "end_header\n",
    ]
    # plyfile writes lists one at a time, which takes half a minute for a scan.
    fixed = _rows([("size", size_type, sizes), *on_faces])
    before = np.dtype(size_type).itemsize
    runs = np.column_stack(np.broadcast_arrays(before, 4 * sizes, fixed.shape[1] - before))
    is_corner = np.repeat(np.tile([False, True, False], len(sizes)), runs.ravel())
    faces = np.empty(len(is_corner), dtype=np.uint8)
    faces[is_corner] = mesh.corners.astype("<i4").view(np.uint8)
    faces[~is_corner] = fixed.ravel()
    with atomic_write(path) as file:
        file.write("\n".join(header).encode())
        file.write(_rows(on_vertices).tobytes())
        file.write(faces.tobytes())


def _extras(
    element: str, count: int, colours: np.ndarray | None, labels: np.ndarray | None
) -> list[_Column]:
    columns: list[_Column] = []
    if colours is not None:
        colours = _checked(f"{element}_colours", colours, (count, 3), "u1")
        columns += [(name, "u1", colours[:, i]) for i, name in enumerate(("red", "green", "blue"))]
    if labels is not None:
        columns.append(("label", "<i4", _checked(f"{element}_labels", labels, (count,), "<i4")))
    return columns


def _checked(name: str, values: np.ndarray, shape: tuple[int, ...], kind: str) -> np.ndarray:
    values, limits = np.asarray(values), np.iinfo(kind)
    if values.shape != shape:
        raise InputError(f"{name} must have the shape {shape}, not {values.shape}")
    if values.dtype.kind not in "iu" or values.min() < limits.min or values.max() > limits.max:
        raise InputError(f"{name} must be integers from {limits.min} to {limits.max}")
    return values


def _rows(columns: list[_Column]) -> UInt8[np.ndarray, "rows bytes"]:
    table = np.empty(len(columns[0][2]), dtype=[(name, kind) for name, kind, _ in columns])
    for name, _, values in columns:
        table[name] = values
    return table.view(np.uint8).reshape(len(table), -1)
