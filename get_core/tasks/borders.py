"""Carry labels from the file's faces to the vertices between them."""

import numpy as np
from jaxtyping import Float, Int

from get_core.geometry import Geometry
from get_core.mesh import triangulate
from get_core.parts.dual import one_hot, placed, welded
from get_core.parts.mapping import corner_shares

_FOLLOWING = 2.0
"""The power of a class's share of the faces round a vertex, as a factor of its chance there."""


def following_faces(
    geometry: Geometry,
    vertex_logits: Float[np.ndarray, "vertices classes"],
    face_classes: Int[np.ndarray, " faces"],
) -> Int[np.ndarray, " vertices"]:
    """Each vertex's likeliest class among those of the faces round it."""
    shares = shares_round_vertices(geometry, face_classes, vertex_logits.shape[1])
    return (vertex_logits + _FOLLOWING * np.log(shares + 1e-30)).argmax(1)


def shares_round_vertices(
    geometry: Geometry, face_classes: Int[np.ndarray, " faces"], count: int
) -> Float[np.ndarray, "vertices count"]:
    """On the file's own mesh, across its seams. A vertex that no face uses has no shares."""
    mesh, (triangles, face) = geometry.mesh, triangulate(geometry.mesh)
    weld = welded(mesh, geometry.surface)
    around = corner_shares(placed(mesh, geometry.surface), weld[triangles])
    return (around @ one_hot(face_classes[face], count))[weld].toarray()
