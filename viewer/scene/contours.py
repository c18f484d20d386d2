"""Level sets of functions that are linear on each triangle, as line segments."""

import numpy as np


def zero_set(values: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Where `values` (triangles × 3) vanish, as segments × 2 rows interpolated from `corners`."""
    above = values > 0
    crossing = above != np.roll(above, -1, axis=1)
    face, start = np.nonzero(crossing)
    end = (start + 1) % 3
    share = (values[face, start] / (values[face, start] - values[face, end]))[:, None]
    points = (1 - share) * corners[face, start] + share * corners[face, end]
    return points.reshape(-1, 2, corners.shape[2])


def polar_grid(
    vertices: np.ndarray, faces: np.ndarray, log_map: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray]:
    """The disc's rim, and its two inner rings and eight spokes, pulled back by the log map."""
    near = np.abs(log_map) < radius
    faces = faces[near[faces].any(axis=1)]
    flat, corners = log_map[faces], vertices[faces]
    rings = [zero_set(np.abs(flat) - radius * share, corners) for share in (1, 2 / 3, 1 / 3)]
    # The map jumps at the cut locus, and a spoke must not be drawn along the jump.
    jump = np.abs(flat - np.roll(flat, 1, axis=1)).max(axis=1)
    size = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    whole = jump < 3 * size
    with_distance = np.concatenate([corners, np.abs(flat)[..., None]], axis=2)[whole]
    turns = np.exp(-1j * np.pi * np.arange(4) / 4)
    spokes = np.concatenate([zero_set((flat[whole] * x).imag, with_distance) for x in turns])
    spokes = spokes[spokes[..., 3].mean(axis=1) < radius, :, :3]
    return rings[0], np.concatenate([*rings[1:], spokes])
