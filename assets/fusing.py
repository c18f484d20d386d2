"""The outer surface of a closed mesh that touches or crosses itself."""

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.measure import marching_cubes

from get_core._support.jit import jit


def fused(vertices: np.ndarray, faces: np.ndarray, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """Fill a grid of cubes of side `cell`, blur it and mesh it again. Narrower gaps close."""
    origin = vertices.min(0) - 4 * cell
    points = (vertices - origin) / cell
    crossings = np.zeros((points.max(0) + 5).astype(int), np.int8)
    _count_crossings(points[faces], crossings)
    inside = (crossings.cumsum(2) > 0).astype(np.float32)
    points, faces, _, _ = marching_cubes(gaussian_filter(inside, 0.9), 0.45)
    return origin + cell * points.astype(float), faces[:, ::-1].copy()


@jit
def _count_crossings(triangles: np.ndarray, grid: np.ndarray) -> None:
    """Add 1 where a ray along z enters the surface, and −1 where it leaves."""
    for corners in triangles:
        a, u, v = corners[0], corners[1] - corners[0], corners[2] - corners[0]
        area = u[0] * v[1] - v[0] * u[1]
        if area == 0:
            continue
        for x in range(int(corners[:, 0].min()), int(corners[:, 0].max()) + 1):
            for y in range(int(corners[:, 1].min()), int(corners[:, 1].max()) + 1):
                p = ((x - a[0]) * v[1] - v[0] * (y - a[1])) / area
                q = (u[0] * (y - a[1]) - (x - a[0]) * u[1]) / area
                if p >= 0 and q >= 0 and p + q <= 1:
                    grid[x, y, int(a[2] + p * u[2] + q * v[2]) + 1] += 1 if area < 0 else -1
