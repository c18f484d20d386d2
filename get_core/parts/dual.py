"""The dual graph of a mesh: a node for each face, and a link across each shared edge.

Parts are sets of faces, so that a border can run exactly along a crease. Lengths are in the units
of the working surface, on which the largest object has unit area.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from get_core.mesh import Mesh, Surface, triangulate
from get_core.mesh.topology import (
    area_vectors,
    centroids,
    connected,
    edge_ends,
    find_edges,
    following,
    group_rows,
    lengths,
)

_TINY = 1e-12
_CREASE_WIDTHS = (0.002, 0.01)
"""Between huge faces a crease is still sharp, and between tiny ones noise is no crease."""


@dataclass(frozen=True, eq=False)
class Dual:
    area: Float[np.ndarray, " faces"]
    centre: Float[np.ndarray, "faces 3"]
    links: Int[np.ndarray, "2 links"]
    length: Float[np.ndarray, " links"]
    """Of the shared edge."""
    gap: Float[np.ndarray, " links"]
    """From one centre to the other, by way of the edge's middle."""
    concavity: Float[np.ndarray, " links"]
    """The curvature across the edge: positive in a valley, and negative on a ridge."""

    def __len__(self) -> int:
        return len(self.area)

    def matrix(self, weights: Float[np.ndarray, " links"]) -> csr_array:
        """Faces × faces, and symmetric."""
        places = self.links.ravel(), self.links[::-1].ravel()
        return csr_array((np.tile(weights, 2), places), shape=(len(self), len(self)))

    def within(self, groups: Int[np.ndarray, " faces"]) -> "Dual":
        """Without the links from one group to another."""
        kept = np.equal(*groups[self.links])
        per_link = (x[kept] for x in (self.length, self.gap, self.concavity))
        return Dual(self.area, self.centre, self.links[:, kept], *per_link)

    def regions(self, labels: Int[np.ndarray, " faces"]) -> Int[np.ndarray, " faces"]:
        """Number the connected regions that have one label each."""
        return connected(len(self), *self.within(labels).links)


def surface_dual(surface: Surface) -> Dual:
    """Of the working triangles."""
    vertices, faces = surface.vertices, surface.faces
    return _dual(vertices, faces, np.arange(len(faces)), area_vectors(vertices, faces))


def file_dual(mesh: Mesh, surface: Surface) -> Dual:
    """Of the file's own faces. They may be wound any way, as the surface tells the outside."""
    triangles, face = triangulate(mesh)
    normals = np.repeat(area_vectors(surface.vertices, surface.faces), 3, axis=0)
    outward = surface.to_file @ sum_rows(surface.faces.ravel(), normals, len(surface.vertices))
    joined = welded(mesh, surface)[triangles]
    return _dual(placed(mesh, surface), joined, face, outward[triangles].sum(1))


def placed(mesh: Mesh, surface: Surface) -> Float[np.ndarray, "vertices 3"]:
    """The file's vertices in the surface's coordinates."""
    return (mesh.vertices - surface.centre) * surface.scale


def welded(mesh: Mesh, surface: Surface) -> Int[np.ndarray, " vertices"]:
    """For each of the file's vertices, the one that stands for all at its place."""
    if surface.skinned or surface.coarsened:
        return group_rows(np.ascontiguousarray(mesh.vertices + 0.0).view(np.int64))
    return surface.file_vertex[surface.to_file.indices[surface.to_file.indptr[:-1]]]


def sum_rows(group: Int[np.ndarray, " rows"], rows: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows in each of `count` groups."""
    return one_hot(group, count).T @ rows


def one_hot(labels: Int[np.ndarray, " rows"], count: int) -> csr_array:
    """Rows × labels. A row whose label is −1 is empty."""
    known = labels >= 0
    entries = np.ones(known.sum()), labels[known], np.r_[0, np.cumsum(known)]
    return csr_array(entries, shape=(len(labels), count))


def winners(votes: csr_array) -> Int[np.ndarray, " rows"]:
    """The column with the most votes in each row, or −1 in an empty one."""
    votes.sort_indices()
    sizes, chosen = np.diff(votes.indptr), np.full(votes.shape[0], -1)
    if votes.nnz:
        most = np.maximum.reduceat(votes.data, votes.indptr[:-1][sizes > 0])
        # Within rounding it is a tie, and the lowest column takes it.
        best = np.flatnonzero(votes.data >= np.repeat(most, sizes[sizes > 0]) * (1 - 1e-6))[::-1]
        chosen[np.repeat(np.arange(len(sizes)), sizes)[best]] = votes.indices[best]
    return chosen


def _dual(points: np.ndarray, triangles: np.ndarray, face: np.ndarray, outward: np.ndarray) -> Dual:
    """Each triangle is part of a `face`, and its outside lies towards `outward`."""
    normals, middles = area_vectors(points, triangles), centroids(points, triangles)
    sizes, count = lengths(normals) + _TINY**2, face[-1] + 1
    area = np.bincount(face, sizes)
    centre = sum_rows(face, middles * sizes[:, None], count) / area[:, None]

    # Where more than two faces share an edge, each is linked to the next.
    edges = find_edges(triangles)
    later = np.setdiff1d(np.arange(len(edges.halves)), edges.start, assume_unique=True)
    halves = edges.halves[np.stack([later - 1, later])]
    halves = halves[:, face[halves[0] // 3] != face[halves[1] // 3]]
    tail, head = points[edge_ends(triangles, halves[0]).T]
    length, links = lengths(head - tail) + _TINY, face[halves // 3]
    gap = lengths(centre[links] - (tail + head) / 2).sum(0) + _TINY

    along = (head - tail) / length[:, None]
    wings = points[triangles.ravel()[following(following(halves))]] - tail
    wings -= (wings * along).sum(2, keepdims=True) * along
    wings /= lengths(wings)[..., None] + _TINY**2
    angle = np.arctan2(lengths(np.cross(*wings)), -(wings[0] * wings[1]).sum(1))
    facing = normals * (np.sign((normals * outward).sum(1)) / sizes)[:, None]
    side = np.sign((facing[halves // 3] * wings[::-1]).sum((0, 2)))
    return Dual(area, centre, links, length, gap, side * angle / gap.clip(*_CREASE_WIDTHS))
