"""Choose which of some wrong vertices to take the user to, and find from where it can be seen."""

import numpy as np

from viewer.jobs.store import Loaded
from viewer.workspaces.debug.results import EYES, Landing

_EYE_DISTANCE = 5.0
"""In radii of the mesh: about that of the camera when all is in view."""
_TRIED = 12
_OWN_TRIANGLES = 1e-5


def landing(loaded: Loaded, ranked: np.ndarray, wrong: np.ndarray | None = None) -> Landing:
    """The first of the file's `ranked` vertices that is in sight, or else the least hidden.

    With `wrong`, which has an entry for each vertex, those that it marks come first. Of them, the
    samples' vertices do, as the tools that look inside the network know only samples.
    """
    canvas, working = loaded.own or loaded.working, loaded.working.vertices
    drawn = np.full(loaded.geometry.mesh.vertex_count, -1)
    drawn[canvas.file_vertex] = np.arange(len(canvas.vertices))
    if wrong is not None and wrong[ranked].any():
        ranked = ranked[wrong[ranked]]
    shown = ranked[drawn[ranked] >= 0]
    groups = [shown]
    if wrong is not None:
        groups.insert(0, shown[np.isin(shown, loaded.geometry.sample_vertices)])
    # The first few may all lie in one hidden patch, so the rest are tried at intervals.
    tried = [x for group in groups for x in (*group[:_TRIED], *group[:: len(group) // _TRIED + 1])]

    middle = (working.min(0) + working.max(0)) / 2
    eyes = _EYE_DISTANCE * np.linalg.norm(working - middle, axis=1).max() * _all_round(EYES)
    corners, unseen = canvas.vertices[canvas.faces], loaded.geometry.surface.left_out[ranked[0]]
    best = Landing(int(ranked[0]), np.zeros(3), eyes[:0], bool(unseen))
    for vertex in dict.fromkeys(tried):
        point = canvas.vertices[drawn[vertex]]
        seeing = eyes[unblocked(corners - point, eyes + middle - point)]
        if len(seeing) > len(best.eyes):
            best = Landing(int(vertex), point - middle, seeing)
        if best.in_the_open:
            break
    return best


def unblocked(corners: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """Whether each ray from the origin misses all triangles but those that it starts on."""
    rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)
    centres = corners.mean(1)
    reach = np.square(corners - centres[:, None]).sum(2).max(1)
    # Only a ray that meets the ball round a triangle can meet the triangle.
    outside = np.square(centres).sum(1) - reach
    least = np.where(outside > 0, np.sqrt(np.abs(outside)), -np.inf)
    triangle, ray = np.nonzero(centres @ rays.T >= least[:, None])
    near = corners[triangle]
    spans = np.cross(near, np.roll(near, 1, axis=1))
    sides = np.einsum("tcx,tx->tc", spans, rays[ray])
    through = (sides >= 0).all(1) | (sides <= 0).all(1)
    with np.errstate(divide="ignore", invalid="ignore"):
        distance = (spans[:, 0] * near[:, 1]).sum(1) / sides.sum(1)
    return ~np.isin(np.arange(len(rays)), ray[through & (distance > _OWN_TRIANGLES)])


def _all_round(count: int) -> np.ndarray:
    """Unit vectors, evenly spread along a golden spiral."""
    height, turn = np.linspace(-1, 1, 2 * count + 1)[1::2], np.arange(count) * np.pi * (3 - 5**0.5)
    width = np.sqrt(1 - height**2)
    return np.c_[width * np.cos(turn), height, width * np.sin(turn)]
