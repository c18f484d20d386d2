"""The closed, labelled pieces that costumes and mascots are made of."""

import numpy as np
import trimesh
from rigging import Figure

_BALL = trimesh.creation.icosphere(2)
_AROUND = 20


def blob(centre: np.ndarray, radii: np.ndarray, label: int, roundness: float = 1.0) -> Figure:
    """An ellipsoid, which becomes a box as `roundness` falls to 0."""
    shape = np.sign(_BALL.vertices) * np.abs(_BALL.vertices) ** roundness
    return Figure(centre + radii * shape, _BALL.faces, np.full(len(shape), label))


def lathed(
    heights: np.ndarray, radii: np.ndarray, depth: float, label: int, roundness: float = 1.0
) -> Figure:
    """Rings about the Y axis at rising heights, `depth` times as deep as they are wide."""
    angle = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)
    ring = np.c_[np.cos(angle), np.sin(angle)]
    ring = np.sign(ring) * np.abs(ring) ** roundness * [1, depth]
    x, z = (radii[:, None, None] * ring).reshape(-1, 2).T
    vertices = np.r_[
        np.c_[x, heights.repeat(_AROUND), z], [[0, heights[0], 0], [0, heights[-1], 0]]
    ]
    own = np.arange(len(x)).reshape(-1, _AROUND)
    following, pole = np.roll(own, -1, axis=1), np.full(_AROUND, len(x))
    a, b = own[:-1].ravel(), following[:-1].ravel()
    faces = np.r_[
        np.c_[a, a + _AROUND, b],
        np.c_[b, a + _AROUND, b + _AROUND],
        np.c_[own[0], following[0], pole],
        np.c_[following[-1], own[-1], pole + 1],
    ]
    return Figure(vertices, faces, np.full(len(vertices), label))
