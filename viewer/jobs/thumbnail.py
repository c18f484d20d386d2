"""Small pictures of a mesh, drawn from points, as the worker has no OpenGL."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from get_core.mesh.topology import area_vectors, lengths

SIZE = 160
_POINTS = 50_000
_FINE = 2
"""Points are drawn this much finer than the picture, which smooths its edges."""
_SPLAT = 4
"""The side of a point, in those finer pixels."""


@dataclass(frozen=True, eq=False)
class Cloud:
    points: np.ndarray
    normals: np.ndarray
    colours: np.ndarray


def strew(vertices: np.ndarray, faces: np.ndarray, colours: np.ndarray) -> Cloud:
    """Points spread by area, each in the colour of its nearest corner."""
    normals = area_vectors(vertices, faces)
    area = lengths(normals)
    face = np.searchsorted(np.cumsum(area), (np.arange(_POINTS) + 0.5) / _POINTS * area.sum())
    weights = np.random.default_rng(0).dirichlet(np.ones(3), _POINTS)
    points = np.einsum("pc,pcx->px", weights, vertices[faces[face]])
    normals, nearest = normals[face] / area[face, None], faces[face, weights.argmax(1)]
    return Cloud(points.astype("f4"), normals.astype("f4"), colours[nearest].astype(np.uint8))


def thumbnail(
    cloud: Cloud, place: np.ndarray, normal: np.ndarray, up: np.ndarray
) -> tuple[np.ndarray, tuple[float, float]]:
    """The whole mesh in RGBA bytes, and how far across and down in it the place is."""
    return seen_from(cloud, _view(cloud, place, normal, up), place)


def seen_from(
    cloud: Cloud, basis: np.ndarray, place: np.ndarray
) -> tuple[np.ndarray, tuple[float, float]]:
    """The same, for a camera whose rows are right, up and towards the eye."""
    points, size = cloud.points @ basis.T, SIZE * _FINE
    low, high = points[:, :2].min(0), points[:, :2].max(0)

    def shares(flat: np.ndarray) -> np.ndarray:
        return 0.5 + 0.94 * (flat - (low + high) / 2) * [1, -1] / (high - low).max()

    corners = (size * shares(points[:, :2]) - _SPLAT / 2).round().astype(int).clip(0, size - _SPLAT)
    order = np.argsort(points[:, 2])
    pixels, front = corners[order] @ [1, size], np.full(size * size, -1)
    for offset in (y * size + x for y in range(_SPLAT) for x in range(_SPLAT)):
        np.maximum.at(front, pixels + offset, np.arange(len(order)))
    light = 0.45 + 0.55 * np.abs(cloud.normals @ (np.array([-0.3, 0.4, 0.866]) @ basis))
    shaded = np.c_[cloud.colours * light[:, None], np.full(len(light), 255)][order]
    fine = np.r_[shaded, np.zeros((1, 4))][front].reshape(SIZE, _FINE, SIZE, _FINE, 4).mean((1, 3))
    fine[..., :3] *= 255 / fine[..., 3:].clip(1)
    across, down = shares(basis[:2] @ place).tolist()
    return fine.clip(0, 255).astype(np.uint8), (across, down)


def _view(cloud: Cloud, place: np.ndarray, normal: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Rows right, up and towards the eye: the widest view in which the place can be seen."""
    points = cloud.points[:: _POINTS // 4000] - place
    views = Rotation.random(200, 0).apply(normal)
    views = np.r_[views[views @ normal > 0.25], normal[None]]
    along = points @ views.T
    hiding = (along > 0.02) & (np.square(points).sum(1)[:, None] - along**2 < 0.02**2)
    # The flatter the mesh is along the line of sight, the more of its outline shows.
    back = views[np.lexsort((along.std(0), hiding.any(0)))[0]]
    right = np.cross(up if abs(up @ back) < 0.95 else np.roll(up, 1), back)
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(back, right), back])
