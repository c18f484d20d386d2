"""Evenly meshed shapes of known curvature, with Y up."""

from collections.abc import Callable

import numpy as np
import trimesh
from scipy.spatial import Delaunay

Shape = tuple[np.ndarray, np.ndarray]

_ROW_HEIGHT = np.sqrt(3) / 2


def sphere() -> Shape:
    """The unit sphere."""
    mesh = trimesh.creation.icosphere(subdivisions=4)
    return mesh.vertices, mesh.faces


def torus(major: float = 1.0, minor: float = 0.4, rows: int = 38) -> Shape:
    """A ring that lies flat."""
    angles = np.linspace(0, 2 * np.pi, rows, endpoint=False)
    profile = np.column_stack([major + minor * np.cos(angles), minor * np.sin(angles)])
    return _revolve(profile, 2 * np.pi * minor / rows / _ROW_HEIGHT, closed=True)


def cone(height: float = 1.8, edge: float = 0.06) -> Shape:
    """A cone closed by its base: flat everywhere but at the tip and the rim."""
    row = edge * _ROW_HEIGHT
    base = np.linspace([0, 0], [1, 0], round(1 / row), endpoint=False)
    side = np.linspace([1, 0], [0, height], round(np.hypot(1, height) / row) + 1)
    return _revolve(np.vstack([base, side]), edge, closed=False)


def saddle(rings: int = 29, bend: float = 0.5) -> Shape:
    """The open surface y = bend · (x² − z²) over the unit disc, facing up."""
    # A ring of radius r is stretched along its radius by √(1 + 2 (bend · r)²) on average.
    fine = np.linspace(0, 1, 1000)
    length = np.cumsum(np.sqrt(1 + 2 * (bend * fine) ** 2))
    radii = np.interp(np.linspace(length[0], length[-1], rings + 1), length, fine)
    x, z = np.vstack([_circle(max(6 * i, 1), 0) * radius for i, radius in enumerate(radii)]).T
    faces = Delaunay(np.column_stack([z, x])).simplices
    return np.column_stack([x, bend * (x**2 - z**2), z]), faces


def _circle(count: int, shift: float) -> np.ndarray:
    angles = 2 * np.pi * (np.arange(count) + shift) / count
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _revolve(profile: np.ndarray, edge: float, *, closed: bool) -> Shape:
    """Turn (radius, height) points about Y, with as many vertices as each ring has room for."""
    counts = [max(round(2 * np.pi * r / edge), 5) if r > 0 else 1 for r in profile[:, 0]]
    starts = np.cumsum([0, *counts])
    vertices = [
        np.insert(radius * _circle(counts[i], i % 2 / 2), 1, height, axis=1)
        for i, (radius, height) in enumerate(profile)
    ]
    faces = []
    for low in range(len(profile) - (not closed)):
        rings = (low, (low + 1) % len(profile))
        # Walk round both rings at once, always along the edge whose middle comes first.
        steps = sorted(
            ((step + 0.5 + ring % 2 / 2) / counts[ring], side)
            for side, ring in enumerate(rings)
            for step in range(counts[ring] if counts[ring] > 1 else 0)
        )
        at = [starts[ring] for ring in rings]
        for _, side in steps:
            start, count = starts[rings[side]], counts[rings[side]]
            ahead = start + (at[side] - start + 1) % count
            faces.append((at[0], ahead, at[1]))
            at[side] = ahead
    return np.vstack(vertices), np.array(faces)


SHAPES: dict[str, Callable[[], Shape]] = {
    "sphere": sphere,
    "torus": torus,
    "cone": cone,
    "saddle": saddle,
}
