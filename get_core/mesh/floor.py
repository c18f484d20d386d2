"""Recognise a floor or a plinth: a piece with a flat top, on which all the rest stands."""

import numpy as np
from jaxtyping import Bool, Int

from get_core.mesh.repair import Draft, Manifold
from get_core.mesh.topology import area_vectors, lengths

_CANDIDATES = 8
"""Only the largest components are tried."""
_LEVEL = np.cos(np.radians(5))
# The top's area, as a share of the piece's own area and of the rest's. A shoe's sole has less.
_TOP_OF_PIECE, _TOP_OF_REST = 0.05, 0.04
_SLACK = 0.03
"""How far the rest may sink into the top or hover over it, as a share of its height."""


def find_floor(draft: Draft, manifold: Manifold) -> Int[np.ndarray, " points"] | None:
    """The draft's points that make up a floor or a plinth, if there is one."""
    if not manifold.component.any() and len(draft.debris) == 0:
        return None
    faces = np.concatenate([manifold.point[manifold.faces], draft.debris])
    piece = np.r_[manifold.component[manifold.faces[:, 0]], np.full(len(draft.debris), -1)]
    vectors = area_vectors(draft.points, faces)
    piece_area = np.bincount(piece + 1, lengths(vectors))[1:]
    for index in np.argsort(-piece_area)[:_CANDIDATES]:
        own = piece == index
        if _carries(draft.points, faces, vectors, own):
            return np.unique(faces[own])
    return None


def _carries(
    points: np.ndarray, faces: np.ndarray, vectors: np.ndarray, own: Bool[np.ndarray, " triangles"]
) -> bool:
    """Whether the triangles that are not `own` stand on a flat side of those that are."""
    area = lengths(vectors)
    normal = vectors / np.maximum(area, 1e-300)[:, None]
    rest_area = area[~own].sum()
    # A detailed floor under a few stray triangles is the subject itself.
    if rest_area == 0 or 20 * np.count_nonzero(~own) < np.count_nonzero(own):
        return False
    rest = points[faces[~own]]
    middle = area[~own] @ rest.mean(axis=1) / rest_area
    corners = points[faces[own]]
    for up in _flat_directions(normal[own], area[own]):
        up = up * np.sign(up @ (middle - corners[0, 0]))
        summit, heights = (corners @ up).max(), rest @ up
        slack = _SLACK * np.ptp(heights)
        level = np.abs(normal[own] @ up) > _LEVEL
        top = level & ((corners @ up).min(axis=1) > summit - slack)
        top_area = area[own][top].sum()
        if abs(heights.min() - summit) >= slack:
            continue
        if top_area < max(_TOP_OF_PIECE * area[own].sum(), _TOP_OF_REST * rest_area):
            continue
        # A table's top and a robot's square head carry the rest too, but that is built of
        # upright and level faces, as they are.
        slope = np.abs(normal[~own] @ up)
        squared = area[~own][(slope > 0.9995) | (slope < 0.03)].sum() > rest_area / 2
        if not squared or top_area > 4 * rest_area:
            return True
    return False


def _flat_directions(normal: np.ndarray, area: np.ndarray) -> list[np.ndarray]:
    """Up to three directions, whichever way they point, that the most area faces."""
    trial = normal[np.searchsorted(np.cumsum(area), (np.arange(64) + 0.5) / 64 * area.sum())]
    facing = np.array([area[np.abs(normal @ x) > _LEVEL].sum() for x in trial])
    found: list[np.ndarray] = []
    while len(found) < 3 and facing.max() > _TOP_OF_PIECE * area.sum():
        alignment = normal @ trial[facing.argmax()]
        mean = (area * np.sign(alignment) * (np.abs(alignment) > _LEVEL)) @ normal
        found.append(mean / lengths(mean))
        facing[np.abs(trial @ trial[facing.argmax()]) > _LEVEL] = 0
    return found
