"""The file's own triangles in the working mesh's units, for where the two differ."""

import numpy as np

from get_core.geometry import Geometry
from get_core.mesh import triangulate
from viewer.results import Canvas, Triangles

MOST_VERTICES = 200_000
"""Colouring more than these at every click would make the window slow."""


def under_skin(geometry: Geometry) -> Canvas | None:
    """All that the model saw. None if there is no skin, or if the file is too large to draw."""
    if not geometry.surface.skinned:
        return None
    file_vertex, file_face, part = _part(geometry, ~geometry.surface.left_out)
    if len(file_vertex) > MOST_VERTICES:
        return None
    lift = geometry.surface.to_file[file_vertex] @ geometry.sampled.lift
    return Canvas(part.vertices, part.faces, file_vertex, lift, file_face)


def floor(geometry: Geometry) -> Triangles | None:
    """What was set aside. None if nothing was, or if it is too large to draw."""
    return _drawable(geometry, _aside(geometry))


def separate_objects(geometry: Geometry) -> Triangles | None:
    """The same for all else that was left out."""
    return _drawable(geometry, geometry.surface.left_out & ~_aside(geometry))


def _drawable(geometry: Geometry, among: np.ndarray) -> Triangles | None:
    return _part(geometry, among)[2] if 0 < np.count_nonzero(among) <= MOST_VERTICES else None


def _aside(geometry: Geometry) -> np.ndarray:
    """Whether each of the file's vertices belongs to a floor."""
    aside = np.zeros(geometry.mesh.vertex_count, dtype=bool)
    for repair in geometry.surface.repairs:
        if repair.kind == "floor":
            aside[repair.vertices] = True
    return aside


def _part(geometry: Geometry, among: np.ndarray) -> tuple[np.ndarray, np.ndarray, Triangles]:
    """The triangles `among` these vertices: their vertices and faces in the file, and a mesh."""
    mesh, surface = geometry.mesh, geometry.surface
    triangles, face = triangulate(mesh)
    kept = among[triangles].all(axis=1)
    triangles = triangles[kept]
    used = np.zeros(mesh.vertex_count, dtype=bool)
    used[triangles] = True
    vertices = (mesh.vertices[used] - surface.centre) * surface.scale
    return np.flatnonzero(used), face[kept], Triangles(vertices, (np.cumsum(used) - 1)[triangles])
