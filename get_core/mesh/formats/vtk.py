"""VTK's legacy files and VTP, through VTK."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.guards import check_expansion, damaged, require
from get_core.mesh.formats.isolation import read_apart
from get_core.mesh.formats.ragged import runs
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh, check_size, counted

# VTK's numbers for kinds of cell.
_VERTEX, _LINE, _TRIANGLE, _STRIP, _POLYGON, _PIXEL, _QUAD = 1, 3, 5, 6, 7, 8, 9


def read_vtk(path: Path, progress: Progress) -> Mesh:
    """Polygonal data, or the flat cells of an unstructured grid, with all their arrays."""
    require("vtkmodules", "VTK")
    return read_apart(_read_legacy, path, "VTK")


def read_vtp(path: Path, progress: Progress) -> Mesh:
    """All the pieces, one after another, with their arrays."""
    require("vtkmodules", "VTP")
    return read_apart(_read_xml, path, "VTP")


def _read_legacy(path: Path) -> Mesh:
    from vtkmodules.vtkIOLegacy import vtkDataSetReader

    reader = vtkDataSetReader()
    reader.SetFileName(str(path))
    # Otherwise only the first array of each kind is read.
    for kind in ("Scalars", "ColorScalars", "Vectors", "Normals", "Tensors", "TCoords", "Fields"):
        getattr(reader, f"ReadAll{kind}On")()
    _run(reader.Update, "VTK")
    return _as_mesh(reader.GetOutput())


def _read_xml(path: Path) -> Mesh:
    from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(path))
    _run(reader.UpdateInformation, "VTP")
    check_expansion(_claimed_bytes(reader.GetXMLParser().GetRootElement()), path.stat().st_size)
    _run(reader.Update, "VTP")
    return _as_mesh(reader.GetOutput())


def _run(step: Callable[[], object], kind: str) -> None:
    """VTK raises nothing: it prints what is wrong, and returns whatever it has read."""
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow

    window = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(window)
    step()
    if output := window.GetOutput():
        # A message that quotes binary data comes as bytes.
        text = output.decode(errors="replace") if isinstance(output, bytes) else output
        # The first line names a place in VTK's source, and the second starts with an address.
        complaint = text.partition("\n")[2].partition("\n")[0]
        raise damaged(kind, complaint.split("): ", 1)[-1])


def _claimed_bytes(root: Any) -> Iterator[int]:
    """About how much memory each array will take, going by the header of a VTP file."""
    for piece in _elements(root.FindNestedElementWithName("PolyData")):
        points, *cells = (
            int(piece.GetAttribute(f"NumberOf{kind}") or 0)
            for kind in ("Points", "Verts", "Lines", "Strips", "Polys")
        )
        check_size(points, sum(cells))
        for group in _elements(piece):
            rows = points if group.GetName() in ("Points", "PointData") else sum(cells)
            for array in _elements(group):
                yield 4 * rows * int(array.GetAttribute("NumberOfComponents") or 1)


def _elements(parent: Any) -> list[Any]:
    return [parent.GetNestedElement(i) for i in range(parent.GetNumberOfNestedElements())]


def _as_mesh(data: Any) -> Mesh:
    from vtkmodules.util.numpy_support import vtk_to_numpy

    if not (data.IsA("vtkPolyData") or data.IsA("vtkUnstructuredGrid")):
        raise _volume()
    if data.GetNumberOfPoints() == 0:
        raise InputError("has no vertices")
    kinds, corners, sizes = _cells(data)
    is_face = np.isin(kinds, (_TRIANGLE, _STRIP, _POLYGON, _PIXEL, _QUAD))
    if (kinds > _QUAD).any() and not is_face.any():
        raise _volume()
    if (sizes[kinds == _PIXEL] != 4).any():
        raise damaged("VTK", "a pixel does not have four corners")
    notes = []
    if others := int((~is_face).sum()):
        notes.append(f"passed over {counted(others, 'cell', 'cells')} other than polygons")

    # A strip of n corners is n - 2 triangles, of which every second one is wound backwards.
    cell, nth_face = runs(np.where(kinds == _STRIP, np.maximum(sizes - 2, 0), is_face))
    face_sizes = np.where(kinds[cell] == _STRIP, 3, sizes[cell])
    face, nth_corner = runs(face_sizes)
    nth_corner = np.where(nth_face[face] % 2, 2 - nth_corner, nth_corner)
    # A pixel lists its corners row by row, and not round its border.
    in_pixel = (kinds[cell] == _PIXEL)[face]
    nth_corner[in_pixel] = np.take([0, 1, 3, 2], nth_corner[in_pixel])
    first = (np.cumsum(sizes) - sizes)[cell] + nth_face
    on_cells = _arrays(data.GetCellData(), len(kinds), notes)
    on_points = _arrays(data.GetPointData(), data.GetNumberOfPoints(), notes)
    return build_mesh(
        vtk_to_numpy(data.GetPoints().GetData()),
        corners[first[face] + nth_corner],
        face_sizes,
        notes=notes,
        vertex_arrays=on_points,
        face_arrays={name: values[cell] for name, values in on_cells.items()},
    )


def _cells(data: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's kind, all their corners, and each one's size, in the order of the cell arrays."""
    from vtkmodules.util.numpy_support import vtk_to_numpy

    if data.IsA("vtkPolyData"):
        groups = [data.GetVerts(), data.GetLines(), data.GetPolys(), data.GetStrips()]
        counts = [group.GetNumberOfCells() for group in groups]
        kinds = np.repeat([_VERTEX, _LINE, _POLYGON, _STRIP], counts)
    else:
        groups = [data.GetCells()]
        kinds = np.array([data.GetCellType(i) for i in range(data.GetNumberOfCells())], dtype=int)
    corners = np.concatenate([vtk_to_numpy(group.GetConnectivityArray()) for group in groups])
    sizes = np.concatenate([np.diff(vtk_to_numpy(group.GetOffsetsArray())) for group in groups])
    if (sizes < 0).any() or sizes.sum() != len(corners):
        raise InputError("is truncated or damaged: its cells' sizes do not match their corners")
    return kinds, corners, sizes


def _arrays(fields: Any, rows: int, notes: list[str]) -> dict[str, np.ndarray]:
    from vtkmodules.util.numpy_support import vtk_to_numpy

    arrays = {}
    for index in range(fields.GetNumberOfArrays()):
        array = fields.GetAbstractArray(index)
        name = str(array.GetName())
        if array.GetNumberOfTuples() != rows:
            notes.append(f"passed over the array {name!r}, which has the wrong length")
        elif array.IsNumeric() and not array.IsA("vtkBitArray"):
            arrays[name] = vtk_to_numpy(array).copy()
        else:
            arrays[name] = np.array([array.GetValue(row) for row in range(rows)])
    return arrays


def _volume() -> InputError:
    return InputError("holds a volume, a grid or curved cells; extract its surface first")
