"""Which triangles lie under the pointer, on the side of the surface that is in sight."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from viewer.workspaces.label.results import PaintSurface


def hit(surface: PaintSurface, eye: np.ndarray, direction: np.ndarray) -> tuple[int, float] | None:
    """The first triangle along a unit direction, and how far away it is."""
    offset = surface.centres - eye
    aside = np.einsum("tx,tx->t", offset, offset) - np.square(offset @ direction)
    near = np.flatnonzero(aside <= np.square(surface.sizes) + 1e-9)
    corners = surface.corners[near] - eye
    # The ray is inside if it passes all three edges on one side. These are its barycentric weights.
    weights = np.cross(np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)) @ direction
    inside = ((weights >= 0).all(1) | (weights <= 0).all(1)) & weights.any(1)
    near, corners, weights = near[inside], corners[inside], weights[inside]
    distance = (weights * (corners @ direction)).sum(1) / weights.sum(1)
    if not (distance > 0).any():
        return None
    first = np.where(distance > 0, distance, np.inf).argmin()
    return int(near[first]), float(distance[first])


def dab(surface: PaintSurface, eye: np.ndarray, direction: np.ndarray, angle: float) -> np.ndarray:
    """The triangle that a ray hits, and those round it that look less than `angle` away.

    The dab grows from edge to edge, and stops where the surface folds out of sight. So it reaches
    neither the back of a thin sheet nor another piece, however the faces are wound.
    """
    if (found := hit(surface, eye, direction)) is None:
        return np.zeros(0, int)
    first, distance = found
    offset = surface.centres - (eye + distance * direction)
    within = np.einsum("tx,tx->t", offset, offset) < np.square(angle * distance)
    within[first] = True
    near = np.flatnonzero(within)
    halves = (3 * near[:, None] + np.arange(3)).ravel()
    halves = halves[within[surface.across[halves] // 3]]
    others = surface.across[halves]

    def corner(half: np.ndarray, step: int) -> np.ndarray:
        return surface.corners[half // 3, (half + step) % 3] - eye

    # On screen, two triangles lie on one side of their edge exactly where the surface folds.
    plane = np.cross(corner(halves, 0), corner(halves, 1))
    unfolded = (plane * corner(halves, 2)).sum(1) * (plane * corner(others, 2)).sum(1) < 0
    links = tuple(np.searchsorted(near, x[unfolded] // 3) for x in (halves, others))
    graph = csr_array((np.ones(unfolded.sum()), links), shape=(len(near), len(near)))
    return near[breadth_first_order(graph, np.searchsorted(near, first), False, False)]
