import numpy as np
import pytest
import trimesh
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOPLY import vtkPLYReader

from get_core._support.errors import InputError
from get_core.mesh import as_mesh, load_mesh, write_ply
from tests.mesh.checks import polygons


@pytest.mark.parametrize("largest", [5, 300])
def test_polygons_doubles_colours_and_labels_come_back(tmp_path, largest):
    random = np.random.default_rng(0)
    faces = [[2, 1, 0], list(range(largest)), [4, 3, 2, 1]]
    mesh = as_mesh((1e6 + random.random((300, 3)), faces))
    colours = random.integers(0, 256, (300, 3), dtype=np.uint8)
    write_ply(
        tmp_path / "a.ply",
        mesh,
        vertex_colours=colours,
        face_colours=colours[:3],
        vertex_labels=np.arange(300),
        face_labels=np.array([7, -1, 3]),
    )
    again = load_mesh(tmp_path / "a.ply")
    np.testing.assert_array_equal(again.vertices, mesh.vertices)
    assert polygons(again) == faces
    np.testing.assert_array_equal(again.vertex_arrays["label"], np.arange(300))
    assert again.face_arrays["label"].tolist() == [7, -1, 3]
    np.testing.assert_array_equal(again.vertex_arrays["green"], colours[:, 1])
    np.testing.assert_array_equal(again.face_arrays["blue"], colours[:3, 2])
    if largest < 256:  # VTK keeps a polygon's size in one byte.
        reader = vtkPLYReader(file_name=str(tmp_path / "a.ply"))
        reader.Update()
        data = reader.GetOutput()
        corners = vtk_to_numpy(data.GetPolys().GetConnectivityArray())
        np.testing.assert_array_equal(corners, np.hstack(faces))
        np.testing.assert_array_equal(vtk_to_numpy(data.GetPointData().GetScalars()), colours)
        np.testing.assert_array_equal(vtk_to_numpy(data.GetCellData().GetScalars()), colours[:3])


def test_trimesh_sees_the_colours(tmp_path):
    box, colours = trimesh.creation.box(), np.arange(36, dtype=np.uint8).reshape(12, 3)
    write_ply(tmp_path / "a.ply", as_mesh(box), face_colours=colours, face_labels=np.arange(12))
    opened = trimesh.load_mesh(tmp_path / "a.ply", process=False)
    np.testing.assert_array_equal(opened.faces, box.faces)
    np.testing.assert_array_equal(opened.visual.face_colors[:, :3], colours)


@pytest.mark.parametrize("colours", [np.zeros((7, 3), int), np.zeros((8, 3)), np.full((8, 3), 256)])
def test_bad_colours_write_nothing(tmp_path, colours):
    with pytest.raises(InputError, match="vertex_colours must"):
        write_ply(tmp_path / "a.ply", as_mesh(trimesh.creation.box()), vertex_colours=colours)
    assert not list(tmp_path.iterdir())
