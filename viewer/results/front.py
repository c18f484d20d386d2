"""The side from which a mesh is best seen."""

from functools import lru_cache
from typing import Literal

import numpy as np

from viewer.results.preview import Preview
from viewer.results.scene import Scene
from viewer.state import UPRIGHT, Camera

_POINTS, _CELLS = 6000, 24
_YAWS, _PITCHES = (12, 40, 65, 115, 140, 168, 192, 220, 245, 295, 320, 348), (6, 22, 42)
_WORTH_TURNING = 1.2
"""How much larger an outline must be than that from the usual side, which most files face."""


@lru_cache(maxsize=4)
def home_camera(mesh: Scene | Preview, up: Literal["x", "y", "z"]) -> Camera:
    """It shows a large outline from a low angle, and an animal from its head's end."""
    points = _strewn(mesh.vertices, mesh.faces)
    points = (points - points.mean(0)) / (np.linalg.norm(np.ptp(points, axis=0)) or 1)
    height = points @ UPRIGHT[up][1]
    top = points[height >= np.quantile(height, 0.85)].mean(0)
    lean = top - (top @ UPRIGHT[up][1]) * UPRIGHT[up][1]

    def worth(camera: Camera) -> float:
        axes = camera.basis
        cells = np.floor(points @ axes[:2].T * 2 * _CELLS) @ [1, 8 * _CELLS]
        liking = 1 + 3 * lean @ axes[2] + 0.04 * axes[2] @ UPRIGHT[up][2] - camera.pitch / 300
        return len(np.unique(cells)) * liking

    usual = Camera(up=up)
    others = [Camera(yaw=float(x), pitch=float(y), up=up) for x in _YAWS for y in _PITCHES]
    best = max(others, key=worth)
    return best if worth(best) > _WORTH_TURNING * worth(usual) else usual


def usual_sample(scene: Scene, up: Literal["x", "y", "z"], *, flat: bool = False) -> int:
    """It faces the camera a little above the middle (a body's chest), and is kept by pooling.

    With `flat`, it matters more that the surface round it is even.
    """
    kept, axes = scene.coarse.sample, home_camera(scene, up).basis
    place = (scene.positions[kept] - scene.middle) @ axes.T / scene.radius
    off = np.linalg.norm(place[:, :2] - [0, 0.4], axis=1)
    if flat:
        normals, starts = scene.frames[:, 2], scene.fine.offsets
        mean = (
            np.add.reduceat(normals[scene.fine.neighbour], starts[:-1]) / np.diff(starts)[:, None]
        )
        off += 2 * (1 - (mean * normals).sum(1))[kept]
    return int(kept[np.argmax(0.4 * scene.frames[kept, 2] @ axes[2] + 0.2 * place[:, 2] - off)])


def _strewn(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    corners = vertices[faces]
    area = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1)
    face = np.searchsorted(area.cumsum(), (np.arange(_POINTS) + 0.5) / _POINTS * area.sum())
    weights = np.random.default_rng(0).dirichlet(np.ones(3), _POINTS)
    return np.einsum("pc,pcx->px", weights, corners[face])
