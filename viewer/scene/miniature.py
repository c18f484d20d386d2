"""A small picture of a mesh, drawn without OpenGL, that can be coloured many times over."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array

_FINE = 2
"""It is drawn this much finer than the picture, which smooths its outline."""
_LIGHT = np.array([-0.3, 0.4, 0.866])


@dataclass(frozen=True, eq=False)
class Miniature:
    """Its arrays have a row for each pixel that shows the mesh."""

    size: tuple[int, int]
    """Width and height."""
    places: np.ndarray
    """Of each vertex, in pixels across and down."""
    pixels: np.ndarray
    """Counted along the picture's rows."""
    blend: csr_array
    """Pixels × vertices: interpolates values at the vertices."""
    light: np.ndarray
    opacity: np.ndarray

    def image(self, colours: np.ndarray) -> np.ndarray:
        """Rows × columns × RGBA, from a colour for each of `pixels`."""
        image = np.zeros((self.size[0] * self.size[1], 4), np.float32)
        image[self.pixels] = np.c_[colours * self.light[:, None], self.opacity]
        return image.reshape(*self.size[::-1], 4)

    def vertex_at(self, across: float, down: float) -> int:
        """The vertex in sight that is nearest to a place in the picture."""
        # A flat mesh that is seen on edge has none.
        seen = np.unique(self.blend.indices) if self.blend.nnz else np.arange(len(self.places))
        return int(seen[np.linalg.norm(self.places[seen] - [across, down], axis=1).argmin()])


def miniature(points: np.ndarray, faces: np.ndarray, size: tuple[int, int]) -> Miniature:
    """The points' coordinates are right, up and towards the eye. They are fitted into `size`."""
    low, high = points[:, :2].min(0), points[:, :2].max(0)
    zoom = (np.subtract(size, 2) / (high - low).clip(min=1e-9)).min()
    places = np.divide(size, 2) + zoom * (points[:, :2] - (low + high) / 2) * [1, -1]
    face, x, y, weights = _fragments(_FINE * places[faces])
    depth, fine = (weights * points[faces[face], 2]).sum(1), y * _FINE * size[0] + x
    nearest_first = np.argsort(-depth)
    front = nearest_first[np.unique(fine[nearest_first], return_index=True)[1]]
    corners, coarse = faces[face[front]], y[front] // _FINE * size[0] + x[front] // _FINE
    pixels, pixel, count = np.unique(coarse, return_inverse=True, return_counts=True)
    entries = (weights[front] / count[pixel, None]).ravel(), (pixel.repeat(3), corners.ravel())
    blend = coo_array(entries, (len(pixels), len(points))).tocsr()
    first, second, third = points[corners].swapaxes(0, 1)
    normals = np.cross(second - first, third - first)
    light = 0.6 + 0.4 * np.abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=1)
    light = np.bincount(pixel, light) / count
    return Miniature(size, places, pixels, blend, light, count / _FINE**2)


def _fragments(triangles: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each pixel centre in each flat triangle: its number, x, y, and barycentric weights."""
    corners = np.concatenate([triangles - 0.5, np.ones((len(triangles), 3, 1))], axis=2)
    shown = np.flatnonzero(np.abs(np.linalg.det(corners)) > 1e-9)
    heights = corners[shown, :, 1]
    face, y = _spans(heights.min(1), heights.max(1))
    # Along a row each weight is slope · x + offset, and the triangle is where none is negative.
    inverse = np.linalg.inv(corners[shown])[face]
    slope, offset = inverse[:, 0], y[:, None] * inverse[:, 1] + inverse[:, 2]
    zero = -offset / np.where(slope == 0, 1, slope)
    left = np.where(slope > 1e-9, zero, -np.inf).max(1)
    row, x = _spans(left, np.where(slope < -1e-9, zero, np.inf).min(1))
    return shown[face[row]], x, y[row], x[:, None] * slope[row] + offset[row]


def _spans(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of a span, and a whole number inside it, for all such pairs."""
    first = np.ceil(low - 1e-6).astype(int)
    counts = (np.floor(high + 1e-6).astype(int) - first + 1).clip(0)
    span = np.repeat(np.arange(len(counts)), counts)
    return span, first[span] + np.arange(len(span)) - (counts.cumsum() - counts)[span]
