"""Give a tangent plane to vertices where the surface folds flat onto itself."""

import numpy as np
from jaxtyping import Float, Int

from get_core.mesh.topology import lengths

_NUDGE = 1e-5


def unfold(
    vertices: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "triangles 3"]
) -> Float[np.ndarray, "vertices 3"]:
    """Move, by a hair, each vertex whose angle-weighted normal vanishes or runs along an edge."""
    corners = vertices[faces]
    ahead = corners[:, [1, 2, 0]] - corners
    side = lengths(ahead)
    ahead /= side[..., None]
    behind = -ahead[:, [2, 0, 1]]
    across = np.cross(ahead, behind)
    sine = lengths(across)
    weighted = across * (np.arctan2(sine, (ahead * behind).sum(axis=-1)) / sine)[..., None]
    normal = np.column_stack([np.bincount(faces.ravel(), x) for x in weighted.reshape(-1, 3).T])
    folded = lengths(np.cross(normal[faces], ahead)) < 1e-9
    if not folded.any():
        return vertices
    room = np.full(len(vertices), np.inf)
    np.minimum.at(room, faces, (side * sine).min(axis=1, keepdims=True))
    # Neighbours move too, for the two layers of a fold may have them in the same places.
    stuck = np.unique(faces[folded.any(axis=1)])
    moved = vertices.copy()
    moved[stuck] += (
        _NUDGE * room[stuck, None] * np.random.default_rng(0).normal(size=(len(stuck), 3))
    )
    return moved
