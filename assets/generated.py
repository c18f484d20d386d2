"""A random closed shape with labelled parts, from a seed. `flow` and `parts` learn from these."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from solids import Part, nearest_part, union_mesh

from get_core._support.progress import silent
from get_core.mesh.coarsen import coarsen
from get_core.mesh.remesh import vertex_normals
from get_core.mesh.topology import areas, connected


class Shape(NamedTuple):
    name: str
    vertices: np.ndarray
    faces: np.ndarray
    parts: np.ndarray
    """A number for each vertex."""


def generate(family: Callable[[Generator], list[Part]], seed: int, *, rough: bool = True) -> Shape:
    rng = np.random.default_rng(seed)
    parts = family(rng)
    vertices, faces = _largest_piece(*union_mesh(parts))
    count = rng.integers(900, 2000) if rng.random() < 0.12 else rng.integers(3000, 5001)
    coarse = coarsen(vertices, faces, np.zeros((0, 2), int), count, silent)
    vertices, faces = vertices[coarse.kept], coarse.faces
    labels = nearest_part(parts, vertices)
    if rough:
        vertices = _roughened(vertices, faces, rng)
    return Shape(f"{family.__name__}-{seed:04}", vertices, faces, labels)


def _largest_piece(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    piece = connected(len(vertices), faces, np.roll(faces, 1, axis=1))[faces[:, 0]]
    faces = faces[piece == np.bincount(piece, areas(vertices, faces)).argmax()]
    used, faces = np.unique(faces, return_inverse=True)
    return vertices[used], faces.reshape(-1, 3)


def _roughened(vertices: np.ndarray, faces: np.ndarray, rng: Generator) -> np.ndarray:
    """Warp space at three scales, which keeps thin parts from turning inside out."""

    def waves(frequency: float, columns: int) -> np.ndarray:
        phase = vertices @ rng.normal(0, frequency, (3, 12)) + rng.uniform(0, 2 * np.pi, 12)
        return np.sin(phase) @ rng.normal(0, 6**-0.5, (12, columns))

    for frequency in (2, 9, 30):
        vertices = vertices + waves(frequency, 3) * 0.13 * rng.random() ** 2 / frequency
    grain = 0.001 * rng.random() ** 2 * rng.normal(size=(len(vertices), 1))
    stretch = np.exp(rng.normal(0, 0.1, 3))
    return (vertices + grain * vertex_normals(vertices, faces)) * stretch
