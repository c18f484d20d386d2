"""An even, coarser working mesh for a scan, and the map from the scan's vertices onto it.

Short edges are collapsed, shortest first. Unlike quadric decimation this spreads vertices evenly,
flat regions included, and keeps the topology. Every choice is made from geometry alone, so neither
pose nor numbering changes the result, and rounding errors change it only locally.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from get_core._support.progress import Progress
from get_core.mesh.collapse import collapse_edges
from get_core.mesh.pose import principal_axes
from get_core.mesh.project import interpolation
from get_core.mesh.topology import areas, lengths

# Each round collapses edges up to a power of this ratio, on a surface of unit area.
_STEP = 1.3
_LONGEST = 0.1


@dataclass(frozen=True, eq=False)
class Coarse:
    """Triangles over some of a fine mesh's vertices."""

    kept: Int[np.ndarray, " coarse"]
    faces: Int[np.ndarray, "triangles 3"]
    to_fine: csr_array
    """Fine vertices × coarse vertices: barycentric weights of the nearest point."""


def coarsen(
    vertices: Float[np.ndarray, "fine 3"],
    faces: Int[np.ndarray, "triangles 3"],
    border: Int[np.ndarray, "edges 2"],
    target: int,
    progress: Progress,
) -> Coarse:
    """Reduce an oriented manifold to `target` vertices, or as near as its topology allows."""
    progress("Coarsening", 0.0)
    centre, axes = principal_axes(vertices, faces)
    posed = (vertices - centre) @ axes / np.sqrt(areas(vertices, faces).sum())
    # Neighbours that are near in memory make a shuffled file as fast as any other.
    order = np.lexsort(np.floor(posed * 50).T)
    number = np.argsort(order)
    posed, faces = posed[order], number[faces]
    faces = faces[np.argsort(faces[:, 0])]
    on_border = np.zeros(len(posed), dtype=bool)
    on_border[number[border]] = True
    parent, luck = np.arange(len(posed)), np.empty(len(posed))
    left, rung = len(posed), -np.inf
    while left > target and _STEP**rung < _LONGEST:
        edges = np.column_stack([faces.ravel(), faces[:, [1, 2, 0]].ravel()])
        edges = edges[(edges[:, 0] < edges[:, 1]) | on_border[edges].all(axis=1)]
        alive = np.flatnonzero(parent == np.arange(len(parent)))
        luck[alive] = _luck(posed[alive])
        length = lengths(np.subtract(*posed.take(edges.T, axis=0)))
        length *= 1 + 0.05 * (luck[edges[:, 0]] + luck[edges[:, 1]])
        rung = max(rung + 1, np.ceil(np.log(np.quantile(length, 0.15)) / np.log(_STEP)))
        short = np.flatnonzero(length < _STEP**rung)
        queue = edges[short[np.argsort(length[short])]]
        left -= collapse_edges(
            posed, faces, on_border, luck, queue, parent, _STEP**rung, left - target
        )
        faces = faces[faces[:, 0] >= 0]
        progress("Coarsening", 0.8 * (len(posed) - left) / (len(posed) - target))
    while (parent[parent] != parent).any():
        parent = parent[parent]
    kept, faces, start = _canonical_order(posed, faces, parent)
    to_fine = interpolation(
        posed, start, posed[kept], faces, lambda done: progress("Coarsening", 0.8 + 0.2 * done)
    )
    return Coarse(order[kept], faces, to_fine[number])


def _luck(posed: np.ndarray) -> np.ndarray:
    """A number from −1 to 1 per vertex that breaks the ties of regular and symmetric meshes.

    It is a smooth function of position with a wavelength of a few edges, so rounding errors
    barely move it.
    """
    waves = np.array([[1.0, 0.37, -0.61], [-0.43, 1.13, 0.29], [0.53, -0.23, 0.89]])
    return np.sin(posed @ waves * 2 ** np.round(np.log2(len(posed)) / 2) + [1, 2, 3]).mean(axis=1)


def _canonical_order(
    posed: np.ndarray, faces: np.ndarray, parent: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number what is left by position: the kept vertices, their faces, and each vertex's heir."""
    kept = np.flatnonzero(parent == np.arange(len(parent)))
    kept = kept[np.argsort(posed[kept] @ [0.137, 0.291, 0.947])]
    number = np.empty(len(parent), dtype=np.int64)
    number[kept] = np.arange(len(kept))
    faces = number[faces]
    faces = np.take_along_axis(faces, (faces.argmin(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
    return kept, faces[np.lexsort(faces.T[::-1])], number[parent]
