"""The compiled loops over a grid. Lengths are in cells, so point (i, j, k) lies at i, j, k."""

import numpy as np

from get_core._support.jit import jit
from get_core.mesh.project import closest_point

OPEN, FRONT, BACK = 0, 1, 2
"""What a ray meets: nothing, or one side of a triangle."""


@jit(nogil=True, error_model="numpy")
def measure(
    vertices: np.ndarray, faces: np.ndarray, reach: float, distance: np.ndarray, side: np.ndarray
) -> None:
    """Within `reach` of a triangle, lower `distance` to it and note each point's `side`."""
    point = np.empty((1, 3))
    low, high = np.empty(3, np.int64), np.empty(3, np.int64)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for axis in range(3):
            along = vertices[a, axis], vertices[b, axis], vertices[c, axis]
            low[axis] = max(int(np.ceil(min(along) - reach)), 0)
            high[axis] = min(int(max(along) + reach) + 1, distance.shape[axis])
        x, y, z = vertices[a, 0], vertices[a, 1], vertices[a, 2]
        ux, uy, uz = vertices[b, 0] - x, vertices[b, 1] - y, vertices[b, 2] - z
        vx, vy, vz = vertices[c, 0] - x, vertices[c, 1] - y, vertices[c, 2] - z
        nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        size = np.sqrt(nx * nx + ny * ny + nz * nz)
        for i in range(low[0], high[0]):
            for j in range(low[1], high[1]):
                for k in range(low[2], high[2]):
                    height = (nx * (i - x) + ny * (j - y) + nz * (k - z)) / size
                    if not abs(height) < distance[i, j, k]:
                        continue
                    point[0, 0], point[0, 1], point[0, 2] = i, j, k
                    found = np.sqrt(max(closest_point(point, 0, vertices, faces, face)[0], 0.0))
                    # Of triangles that share the nearest edge, the one that faces the point wins.
                    found -= 1e-4 * abs(height)
                    if found < distance[i, j, k]:
                        distance[i, j, k] = found
                        side[i, j, k] = FRONT if height > 0 else BACK


@jit(nogil=True)
def look(
    wall: np.ndarray, step: tuple[int, int, int], escapes: np.ndarray, backs: np.ndarray
) -> None:
    """Follow a ray from every point in steps of `step`, and count how it ends.

    `wall` is FRONT or BACK where a ray stops, and OPEN elsewhere and all round the grid's faces.
    """
    seen = wall.copy()
    rows, columns, layers = wall.shape
    for row in range(1, rows - 1):
        i = rows - 1 - row if step[0] > 0 else row
        for column in range(1, columns - 1):
            j = columns - 1 - column if step[1] > 0 else column
            for layer in range(1, layers - 1):
                k = layers - 1 - layer if step[2] > 0 else layer
                if wall[i, j, k] == OPEN:
                    end = seen[i + step[0], j + step[1], k + step[2]]
                    seen[i, j, k] = end
                    escapes[i, j, k] += end == OPEN
                    backs[i, j, k] += end == BACK
