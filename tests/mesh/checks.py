"""What every surface must satisfy."""

import numpy as np
import potpourri3d
import trimesh


def assert_sound(mesh, surface):
    vertices, faces = surface.vertices, surface.faces
    area = trimesh.triangles.area(vertices[faces])
    assert area.min() > 0
    _, owner = np.unique(surface.object_centre, axis=0, return_inverse=True)
    np.testing.assert_allclose(np.bincount(owner[surface.component[faces[:, 0]]], area).max(), 1)
    np.testing.assert_allclose(area @ vertices[faces].mean(axis=1), 0, atol=1e-6)
    np.testing.assert_array_equal(np.unique(faces), np.arange(len(vertices)))
    assert (surface.component[faces] == surface.component[faces[:, :1]]).all()
    assert len(np.unique(surface.component)) == surface.component.max() + 1 <= 256
    assert surface.to_file.shape == (mesh.vertex_count, len(vertices))
    assert surface.to_file.data.min() >= 0
    np.testing.assert_allclose(surface.to_file.sum(axis=1), 1)
    assert surface.file_vertex.shape == (len(vertices),)
    assert surface.file_vertex.max() < mesh.vertex_count
    for repair in surface.repairs:
        assert ((repair.vertices >= 0) & (repair.vertices < mesh.vertex_count)).all()
    # The solver raises on anything but an oriented manifold.
    frames = potpourri3d.MeshVectorHeatSolver(vertices, faces).get_tangent_frames()
    assert np.shape(frames) == (3, len(vertices), 3)
    assert np.isfinite(frames).all()


def as_trimesh(surface):
    return trimesh.Trimesh(surface.vertices, surface.faces, process=False)


def misplacement(mesh, surface):
    """How far from each file vertex the surface's own positions land when carried to the file."""
    placed = (mesh.vertices - surface.centre) * surface.scale
    return np.linalg.norm(surface.to_file @ surface.vertices - placed, axis=1)


def polygons(mesh):
    return [face.tolist() for face in np.split(mesh.corners, mesh.face_offsets[1:-1])]
