"""Write a mesh, with colours, labels and other values, as binary PLY or as VTP."""

import os
from dataclasses import dataclass, field
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np
from jaxtyping import Float, Int, UInt8

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.outputs import Role
from get_core.mesh.missing import whole_labels
from get_core.mesh.types import Mesh

WRITTEN = (".ply", ".vtp")
"""The formats that carry arrays."""
PREDICTED = "comment predicted by get-core"
"""The line of the header by which a prediction is known."""
EXPORTED = "parts written by get-core"
"""The same for a mesh that was written with labels of any kind, and is no new example."""
_TYPE_NAMES = {"u1": "uchar", "<i4": "int", "<f4": "float", "<f8": "double"}

_Column = tuple[str, str, np.ndarray]
"""A property's name, its NumPy type and its values."""


@dataclass(frozen=True, eq=False)
class MeshArrays:
    """What a written mesh carries, with a row for each of its vertices or faces."""

    on: Literal["vertices", "faces"]
    colours: UInt8[np.ndarray, "elements 3"] | None = None
    labels: Int[np.ndarray, " elements"] | None = None
    values: dict[str, Float[np.ndarray, "elements columns"]] = field(default_factory=dict)
    vectors: frozenset[str] = frozenset()
    """The names of the `values` that are vectors in space."""

    def columns(self) -> dict[str, np.ndarray]:
        """The values as single columns, under names that PLY and text allow: `velocity_x`."""
        columns: dict[str, np.ndarray] = {}
        for name, rows in self.values.items():
            word = "_".join(name.encode("ascii", "backslashreplace").decode().split())
            tails = "xyz" if name in self.vectors else range(rows.shape[1])
            words = [f"{word}_{tail}" for tail in tails] if rows.shape[1] > 1 else [word]
            columns |= zip(words, rows.T, strict=True)
        return columns


def mesh_bytes(suffix: str, mesh: Mesh, arrays: MeshArrays, role: Role) -> bytes:
    """A `.ply` or `.vtp` of the mesh's own vertices and polygons, in order."""
    mark = {"prediction": PREDICTED, "export": f"comment {EXPORTED}", "truth": ""}[role]
    if suffix == ".vtp":
        return _vtp(mesh, arrays, mark)
    element, count = ("vertex", mesh.vertex_count)
    if arrays.on == "faces":
        element, count = "face", mesh.face_count
    own = _extras(element, count, arrays.colours, arrays.labels, arrays.columns())
    return _ply(mesh, *((own, []) if arrays.on == "vertices" else ([], own)), mark)


def check_writable(path: Path) -> None:
    if path.suffix.lower() == ".vtp" and find_spec("vtkmodules") is None:
        raise InputError(f"{path}: writing VTP needs the `formats` extra; see docs/formats.md")


def write_ply(
    path: str | os.PathLike[str],
    mesh: Mesh,
    *,
    vertex_colours: np.ndarray | None = None,
    face_colours: np.ndarray | None = None,
    vertex_labels: np.ndarray | None = None,
    face_labels: np.ndarray | None = None,
    vertex_values: dict[str, np.ndarray] | None = None,
    face_values: dict[str, np.ndarray] | None = None,
    predicted: bool = False,
) -> None:
    """Save a mesh of your own, with its vertices and polygons in order, as binary PLY.

    Coordinates are doubles, unless single precision holds every one of them exactly.

    Args:
        path: The file, which is replaced if it exists.
        mesh: What to write.
        vertex_colours: Three bytes for each vertex.
        face_colours: The same for each face.
        vertex_labels: An integer for each vertex, stored as the property `label`.
        face_labels: The same for each face.
        vertex_values: More properties by name, each with a number for each vertex.
        face_values: The same for each face.
        predicted: Marks the properties as a model's output, which is never read as truth.
    """
    on_vertices = _extras("vertex", mesh.vertex_count, vertex_colours, vertex_labels, vertex_values)
    on_faces = _extras("face", mesh.face_count, face_colours, face_labels, face_values)
    content = _ply(mesh, on_vertices, on_faces, PREDICTED * predicted)
    with atomic_write(path) as file:
        file.write(content)


def _ply(mesh: Mesh, on_vertices: list[_Column], on_faces: list[_Column], mark: str) -> bytes:
    with np.errstate(over="ignore"):
        real = "<f4" if (mesh.vertices.astype(np.float32) == mesh.vertices).all() else "<f8"
    on_vertices = [(x, real, mesh.vertices[:, i]) for i, x in enumerate("xyz")] + on_vertices
    sizes = np.diff(mesh.face_offsets)
    size_type = "u1" if sizes.max() < 256 else "<i4"
    header = [
        "ply",
        "format binary_little_endian 1.0",
        *([mark] if mark else []),
        f"element vertex {mesh.vertex_count}",
        *(f"property {_TYPE_NAMES[kind]} {name}" for name, kind, _ in on_vertices),
        f"element face {mesh.face_count}",
        f"property list {_TYPE_NAMES[size_type]} int vertex_indices",
        *(f"property {_TYPE_NAMES[kind]} {name}" for name, kind, _ in on_faces),
        "end_header\n",
    ]
    fixed = _rows([("size", size_type, sizes), *on_faces])
    before = np.dtype(size_type).itemsize
    runs = np.column_stack(np.broadcast_arrays(before, 4 * sizes, fixed.shape[1] - before))
    is_corner = np.repeat(np.tile([False, True, False], len(sizes)), runs.ravel())
    faces = np.empty(len(is_corner), dtype=np.uint8)
    faces[is_corner] = mesh.corners.astype("<i4").view(np.uint8)
    faces[~is_corner] = fixed.ravel()
    return b"".join(["\n".join(header).encode(), _rows(on_vertices).tobytes(), faces.tobytes()])


def _vtp(mesh: Mesh, arrays: MeshArrays, mark: str) -> bytes:
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
    from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

    def converted(values: np.ndarray) -> Any:
        return numpy_to_vtk(np.ascontiguousarray(values), deep=True)

    surface, points, polygons = vtkPolyData(), vtkPoints(), vtkCellArray()
    points.SetData(converted(mesh.vertices))
    polygons.SetData(*(converted(x.astype(np.int64)) for x in (mesh.face_offsets, mesh.corners)))
    surface.SetPoints(points)
    surface.SetPolys(polygons)
    table = surface.GetPointData() if arrays.on == "vertices" else surface.GetCellData()
    for name, values in (
        {"label": arrays.labels, "colour": arrays.colours} | arrays.values
    ).items():
        if values is not None:
            array = converted(values)
            array.SetName(escape(name))  # VTK puts names into the XML as they are.
            table.AddArray(array)
    writer = vtkXMLPolyDataWriter()
    writer.SetInputData(surface)
    writer.WriteToOutputStringOn()
    writer.Write()
    content = writer.GetOutputString()
    if mark:
        content = content.replace("<VTKFile", f"<!-- {mark} -->\n<VTKFile", 1)
    return content.encode()


def _extras(
    element: str,
    count: int,
    colours: np.ndarray | None,
    labels: np.ndarray | None,
    values: dict[str, np.ndarray] | None,
) -> list[_Column]:
    columns: list[_Column] = []
    if colours is not None:
        colours = _checked(f"{element}_colours", colours, (count, 3), "u1")
        columns += [(name, "u1", colours[:, i]) for i, name in enumerate(("red", "green", "blue"))]
    if labels is not None:
        known = whole_labels(labels) if np.ma.isMaskedArray(labels) else labels
        columns.append(("label", "<i4", _checked(f"{element}_labels", known, (count,), "<i4")))
    return columns + [
        (name, "<f8", np.ma.filled(np.ma.asarray(x, float), np.nan))
        for name, x in (values or {}).items()
    ]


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
