import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from get_core.mesh import as_mesh, face_average, triangulate
from get_core.mesh.topology import area_vectors

OUTLINES = {
    "dart": ([(0, 0), (2, 1), (0, 2), (1, 1)], 1),
    "U": ([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7),
    "corners in line": ([(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (0, 2)], 4),
    "bridged hole": (
        [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)],
        8,
    ),
}


@pytest.mark.parametrize("name", OUTLINES)
def test_triangles_tile_a_polygon_from_any_first_corner(name):
    outline, area = OUTLINES[name]
    size, turn = len(outline), Rotation.from_rotvec([1, 2, 3])
    vertices = turn.apply(np.pad(outline, ((0, 0), (0, 1))))
    triangles, face = triangulate(
        as_mesh((vertices, [np.roll(range(size), k) for k in range(size)]))
    )
    signed = area_vectors(vertices, triangles) @ turn.apply([0, 0, 1])
    assert signed.min() > 1e-9
    np.testing.assert_allclose(np.bincount(face, signed), area)


def test_mixed_polygons_stay_in_order():
    angle = np.arange(5.0)
    faces = [[0, 1, 2, 3], [4, 0, 1], [0, 1, 2, 3, 4], [2, 3, 4]]
    mesh = as_mesh((np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]), faces))
    triangles, face = triangulate(mesh)
    assert face.tolist() == [0, 0, 1, 2, 2, 2, 3]
    assert [set(triangles[face == i].ravel()) for i in range(4)] == [set(f) for f in faces]
    np.testing.assert_allclose(face_average(mesh) @ angle, [np.mean(f) for f in faces])
