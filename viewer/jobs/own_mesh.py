"""The file's own triangles in the working mesh's units, for where the two differ."""

import numpy as np

from get_core.geometry import Geometry
from get_core.mesh import triangulate
from viewer.results import Canvas, Triangles

MOST_TRIANGLES = 400_000
"""Colouring more than these at every click would make the window slow."""


def under_skin(geometry: Geometry) -> Canvas | None:
    """All but the floor. None if there is no skin, or if the file is too large to draw."""
    if not geometry.surface.skinned:
        return None
    triangles, on_floor = _triangles(geometry)
    if np.count_nonzero(~on_floor) > MOST_TRIANGLES:
        return None
    file_vertex, part = _part(geometry, triangles[~on_floor])
    lift = geometry.surface.to_file[file_vertex] @ geometry.sampled.lift
    return Canvas(part.vertices, part.faces, file_vertex, lift)


def floor(geometry: Geometry) -> Triangles | None:
    """What was set aside. None if nothing was, or if it is too large to draw."""
    if not any(repair.kind == "floor" for repair in geometry.surface.repairs):
        return None
    triangles, on_floor = _triangles(geometry)
    if np.count_nonzero(on_floor) > MOST_TRIANGLES:
        return None
    return _part(geometry, triangles[on_floor])[1]


def _triangles(geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """The file's triangles, and whether each belongs to a floor."""
    aside = np.zeros(geometry.mesh.vertex_count, dtype=bool)
    for repair in geometry.surface.repairs:
        if repair.kind == "floor":
            aside[repair.vertices] = True
    triangles, _ = triangulate(geometry.mesh)
    return triangles, aside[triangles].all(axis=1)


def _part(geometry: Geometry, triangles: np.ndarray) -> tuple[np.ndarray, Triangles]:
    """The file's vertices that these triangles use, and the triangles as a mesh of their own."""
    file_vertex, corners = np.unique(triangles, return_inverse=True)
    surface = geometry.surface
    vertices = (geometry.mesh.vertices[file_vertex] - surface.centre) * surface.scale
    return file_vertex, Triangles(vertices, corners.reshape(-1, 3))
