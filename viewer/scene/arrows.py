"""Arrows as triangles."""

import numpy as np

from viewer.scene.picture import Arrows

_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3], [4, 5, 6]])


def arrow_mesh(arrows: Arrows, radius: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Vertices, faces and vertex colours. An outline is a wider arrow just underneath."""
    length = np.linalg.norm(arrows.vectors, axis=1, keepdims=True).clip(min=1e-12)
    ahead = arrows.vectors / length
    left = np.cross(arrows.normals, ahead)
    neck = length - np.minimum(6 * radius, 0.45 * length)
    layers = [(arrows.colour, 0.0)] + [(arrows.outline, 0.4 * radius)] * bool(arrows.outline)
    points, colours = [], []
    for colour, margin in layers:
        shaft, barb = radius + margin, 2.8 * radius + 2 * margin
        corners = [
            *((-margin, shaft), (-margin, -shaft), (neck, -shaft), (neck, shaft)),
            *((neck - margin, barb), (neck - margin, -barb), (length + 2.4 * margin, 0)),
        ]
        base = arrows.points - 0.5 * margin * arrows.normals
        points.append(np.stack([base + x * ahead + y * left for x, y in corners], axis=1))
        colours.append(np.broadcast_to(np.array(colour), points[-1].shape))
    vertices = np.concatenate(points).reshape(-1, 3)
    faces = (np.arange(0, len(vertices), 7)[:, None, None] + _TRIANGLES).reshape(-1, 3)
    return vertices, faces, np.concatenate(colours).reshape(-1, 3)
