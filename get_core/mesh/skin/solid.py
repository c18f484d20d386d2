"""The solid that some triangles bound, on a grid. Lengths are in cells.

The triangles may cross, have holes or face either way, so inside is told by looking: a point is
inside if next to none of its 26 rays escape, or if most of them end on the backs of triangles.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import ndimage

from get_core.mesh.bisect import bisect
from get_core.mesh.skin.loops import OPEN, look, measure

THICKNESS = 0.87
"""How far the solid reaches beyond a triangle. At half a cell's diagonal, no ray slips through."""
REACH = 2.0
"""Distances are measured up to here."""
_STEPS = [step for step in product((-1, 0, 1), repeat=3) if any(step)]
_MOST_BRIDGES = 32


@dataclass(frozen=True, eq=False)
class Solid:
    field: np.ndarray
    """Under THICKNESS inside the solid; near its surface, the distance to the triangles."""
    side: np.ndarray
    """FRONT or BACK of the nearest triangle, and OPEN where none is within REACH."""
    exposed: np.ndarray
    """Whether a point can be seen from outside, whichever way the triangles face."""


def fill(corners: np.ndarray, shape: tuple[int, ...], gap: float, *, thin: bool = False) -> Solid:
    """One solid with no cavities. Parts of it that lie within `gap` are bridged.

    A `thin` one fills only the space that the triangles seal off, and so keeps every pit.
    """
    vertices = bisect(corners, 12)[0].reshape(-1, 3)
    distance, side = np.full(shape, REACH, dtype=np.float32), np.zeros(shape, dtype=np.uint8)
    measure(vertices, np.arange(len(vertices)).reshape(-1, 3), REACH, distance, side)
    near = distance < THICKNESS
    wall = np.where(near, side, np.uint8(OPEN))
    escapes, backs = np.zeros_like(side), np.zeros_like(side)
    for step in _STEPS:
        look(wall, step, escapes, backs)
    exposed = escapes > 1
    hidden = ~exposed | ((backs >= 8) & (2 * backs > 3 * escapes))
    inside = near.copy() if thin else np.pad(hidden[1:-1, 1:-1, 1:-1], 1) | near
    _bridge(inside, gap)
    field = ndimage.gaussian_filter(np.where(inside & ~near, np.float32(0), distance), 0.5)
    regions = ndimage.label(field > THICKNESS)[0]
    field[(regions != regions[0, 0, 0]) & (regions > 0)] = 0
    return Solid(field, side, exposed)


def _bridge(inside: np.ndarray, gap: float) -> None:
    """Join each separate part to the rest where they are nearest, and nowhere else."""
    margin = int(gap) + 2
    for _ in range(_MOST_BRIDGES):
        parts, count = ndimage.label(inside)
        sizes = np.bincount(parts.ravel())[1:]
        # Crumbs are left to be dropped as debris.
        minor = [x for x in np.argsort(-sizes)[1:] if sizes[x] > sizes.sum() / 2000]
        boxes = ndimage.find_objects(parts, count)
        for index in minor:
            box = tuple(slice(max(x.start - margin, 0), x.stop + margin) for x in boxes[index])
            own = parts[box] == index + 1
            others = inside[box] & ~own
            if not others.any():
                continue
            way = ndimage.distance_transform_edt(~own) + ndimage.distance_transform_edt(~others)
            if way.min() <= margin:
                inside[box] |= way <= way.min() + 2
                break
        else:
            return
