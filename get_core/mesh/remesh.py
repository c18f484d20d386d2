"""Finer, deformed and renumbered copies of a surface."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array

from get_core.mesh.types import Mesh


def subdivide(
    vertices: np.ndarray, faces: np.ndarray, smooth: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Split each triangle in four. With `smooth` 1, new vertices bulge as the normals suggest.

    The old vertices keep their numbers and places, so thin parts keep their girth (Phong
    tessellation).
    """
    ends = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=2), axis=2)
    keys, middle = np.unique(ends[..., 0] * len(vertices) + ends[..., 1], return_inverse=True)
    a, b = np.divmod(keys, len(vertices))
    normals, half = vertex_normals(vertices, faces), (vertices[b] - vertices[a]) / 2
    bulge = sum(
        sign * normals[end] * (half * normals[end]).sum(1, keepdims=True)
        for sign, end in ((-1, a), (1, b))
    )
    middle = middle.reshape(-1, 3) + len(vertices)
    corners = np.stack([faces, middle, np.roll(middle, 1, axis=1)], axis=2).reshape(-1, 3)
    new = vertices[a] + half + smooth * bulge / 4
    return np.vstack([vertices, new]), np.vstack([corners, middle])


def vertex_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    a, b, c = vertices[faces.T]
    incidence = (faces.ravel(), np.repeat(np.arange(len(faces)), 3))
    sums = coo_array((np.ones(faces.size), incidence)) @ np.cross(b - a, c - a)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-300)


def deform(
    vertices: np.ndarray, faces: np.ndarray, strength: float, rng: np.random.Generator
) -> np.ndarray:
    """Fatten or thin, warp and stretch a surface of unit area, smoothly and at random."""

    def waves(frequency: float, columns: int) -> np.ndarray:
        phase = vertices @ rng.normal(0, frequency, (3, 6)) + rng.uniform(0, 2 * np.pi, 6)
        return np.sin(phase) @ rng.normal(0, 3**-0.5, (6, columns))

    # Thinning is held back: a thin part would turn inside out.
    swell = np.maximum(0.004 * strength * (waves(6, 1) + rng.normal()), -0.005)
    moved = vertices + swell * vertex_normals(vertices, faces) + 0.025 * strength * waves(3, 3)
    return moved @ (np.eye(3) + rng.normal(0, 0.07 * strength, (3, 3)))


def renumber(mesh: Mesh, rng: np.random.Generator) -> tuple[Mesh, np.ndarray]:
    """The mesh with its vertices and faces shuffled, and the new number of each old vertex."""
    place, faces = rng.permutation(mesh.vertex_count), rng.permutation(mesh.face_count)
    sizes = np.diff(mesh.face_offsets)[faces]
    offsets = np.r_[0, np.cumsum(sizes)]
    corners = np.arange(offsets[-1]) + np.repeat(mesh.face_offsets[faces] - offsets[:-1], sizes)
    old = np.argsort(place)
    shuffled = replace(
        mesh,
        vertices=mesh.vertices[old],
        corners=place[mesh.corners[corners]],
        face_offsets=offsets,
        path=None,
        vertex_arrays={name: values[old] for name, values in mesh.vertex_arrays.items()},
        face_arrays={name: values[faces] for name, values in mesh.face_arrays.items()},
    )
    return shuffled, place
