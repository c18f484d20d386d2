"""The previewer's process: reads one mesh, without torch and without compiling anything.

In comes a pickled path, and out goes a pickled `Preview`, or what is wrong with the file. See
`viewer.worker.previewer`.
"""

import os
import pickle
import sys

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh import Mesh, load_mesh, triangulate
from get_core.mesh.topology import areas
from viewer.results import Preview

MOST_TRIANGLES = 100_000
"""More would make the window slow without a GPU."""


def preview_of(mesh: Mesh) -> Preview | None:
    """None if it has no area."""
    points, faces = _used(mesh.vertices, triangulate(mesh)[0])
    low, high = points.min(axis=0), points.max(axis=0)
    centre, extent = low / 2 + high / 2, (high / 2 - low / 2).max()
    points = (points - centre) / (extent or 1)
    if not (area := areas(points, faces).sum()) > 0:
        return None
    points /= np.sqrt(area)
    radius = float(np.linalg.norm(points, axis=1).max())
    cell = 2 / np.sqrt(MOST_TRIANGLES)
    while len(faces) > MOST_TRIANGLES:
        (points, faces), cell = _merged(points, faces, cell), 1.4 * cell
    sides = faces * len(points) + np.roll(faces, 1, axis=1)
    oriented = len(np.unique(sides)) > 0.98 * sides.size
    return Preview(points, faces, centre, 1 / (extent * np.sqrt(area)), radius, oriented)


def _used(points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    used = np.bincount(faces.ravel(), minlength=len(points)) > 0
    return points[used], (np.cumsum(used) - 1)[faces]


def _merged(points: np.ndarray, faces: np.ndarray, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """With the points in each cell of a grid made one."""
    cells = ((points - points.min(axis=0)) / cell).astype(np.int64)
    group = np.unique(cells @ [1 << 42, 1 << 21, 1], return_inverse=True)[1]
    means = np.column_stack([np.bincount(group, x) for x in points.T]) / np.bincount(group)[:, None]
    faces = group[faces]
    return _used(means, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])


if __name__ == "__main__":
    # Whatever a library prints must not land in the answer.
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        try:
            pickle.dump(preview_of(load_mesh(pickle.load(sys.stdin.buffer))), answer)
        except InputError as error:
            pickle.dump(str(error), answer)
    os._exit(0)  # The window waits for the end, and tidying up takes a tenth of a second.
