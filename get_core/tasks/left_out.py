"""The file's elements on a floor or a separate object that is no part of the working mesh."""

import numpy as np
from jaxtyping import Bool

from get_core.geometry import Geometry
from get_core.mesh.polygons import element_areas
from get_core.tasks.words import percent

_GREY = np.uint8(128)


def left_out(geometry: Geometry, on: str) -> Bool[np.ndarray, " elements"]:
    """For the "vertices" or the "faces". The "mesh" as a whole never is."""
    mesh, vertices = geometry.mesh, geometry.surface.left_out
    if geometry.inputs and geometry.inputs.spec.reads == "mesh":  # It reads the whole file.
        vertices = np.zeros(mesh.vertex_count, bool)
    if on == "vertices":
        return vertices
    if on == "mesh":
        return np.zeros(1, bool)
    if not vertices.any():
        return np.zeros(mesh.face_count, bool)
    return np.logical_or.reduceat(vertices[mesh.corners], mesh.face_offsets[:-1])


def greyed(colours: np.ndarray, unseen: Bool[np.ndarray, " elements"]) -> np.ndarray:
    return np.where(unseen[:, None], _GREY, colours)


def left_out_share(geometry: Geometry, on: str, known: Bool[np.ndarray, " elements"]) -> float:
    """Of the area of the `known` elements."""
    if not (unseen := left_out(geometry, on) & known).any():
        return 0.0
    return float(np.average(unseen, weights=(element_areas(geometry.mesh, on) + 1e-300) * known))


def left_out_warnings(geometry: Geometry) -> list[str]:
    if not (vertices := left_out(geometry, "vertices")).any():
        return []
    share = left_out_share(geometry, "vertices", np.ones_like(vertices))
    return [
        f"{vertices.sum():,} vertices ({percent(share)} of the area) get no result, as they lie "
        "on a floor or on small separate objects that the model did not see. For a result on such "
        "an object, open it on its own."
    ]
