"""Connectivity of triangles.

Half-edge `h` runs from corner `h` of the flattened faces to the next corner of triangle `h // 3`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

_PIECE = 8192


@dataclass(frozen=True)
class MeshEdges:
    """Half-edges grouped by edge: edge `e` has `halves[start[e]:start[e] + count[e]]`."""

    halves: np.ndarray
    start: np.ndarray
    count: np.ndarray

    def pairs(self) -> Int[np.ndarray, "edges 2"]:
        """The half-edges of each edge that has exactly two."""
        return self.halves[self.start[self.count == 2, None] + np.arange(2)]

    def border(self) -> Int[np.ndarray, " halves"]:
        """The half-edges that are alone on their edge."""
        return self.halves[self.start[self.count == 1]]


def find_edges(faces: Int[np.ndarray, "triangles 3"]) -> MeshEdges:
    """Group the half-edges that join the same two vertices."""
    tail, head = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    lower = np.minimum(tail, head)
    key = lower << 32 | np.maximum(tail, head)
    # A plain sort is far faster than an argsort, and leaves the stable one little to do.
    halves = np.sort(lower << 32 | np.arange(len(key))) & 0xFFFFFFFF
    halves = halves[np.argsort(key[halves], kind="stable")]
    start = np.flatnonzero(np.diff(key[halves], prepend=-1))
    return MeshEdges(halves, start, np.diff(start, append=len(key)))


def following(half: np.ndarray) -> np.ndarray:
    """The next half-edge of the same triangle, which is also the corner where `half` ends."""
    return half + np.where(half % 3 == 2, -2, 1)


def link_graph(count: int, first: np.ndarray, second: np.ndarray) -> csr_array:
    """A graph on `count` nodes, weighted by how often each of `first` is linked to a `second`."""
    links = (first.ravel().astype(np.int32), second.ravel().astype(np.int32))
    return csr_array((np.ones(first.size), links), shape=(count, count))


def connected(count: int, first: np.ndarray, second: np.ndarray) -> Int[np.ndarray, " count"]:
    """Number the groups that links join, in order of their first nodes."""
    graph = link_graph(count, first, second)
    return connected_components(graph, directed=False)[1].astype(np.int64)


def group_rows(rows: Int[np.ndarray, "rows columns"]) -> Int[np.ndarray, " rows"]:
    """For each row, the number of the first row that equals it."""
    # Sorting one hash per row is several times faster than sorting the rows.
    key = np.zeros(len(rows), dtype=np.uint64)
    for column in rows.T:
        key = (key + column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(29)
    order = np.argsort(key)
    fresh = np.zeros(len(rows), dtype=bool)
    fresh[:1] = True
    for column in rows.T:
        fresh[1:] |= np.diff(column[order]) != 0
    first = np.empty(len(rows), dtype=np.int64)
    first[order] = np.minimum.reduceat(order, np.flatnonzero(fresh))[np.cumsum(fresh) - 1]
    return first


def first_of_group(group: Int[np.ndarray, " nodes"]) -> Int[np.ndarray, " groups"]:
    """The lowest node of each group, for groups numbered from 0 without gaps."""
    first = np.full(group.max(initial=-1) + 1, len(group))
    np.minimum.at(first, group, np.arange(len(group)))
    return first


def edge_ends(
    faces: np.ndarray, halves: Int[np.ndarray, "*halves"]
) -> Int[np.ndarray, "*halves 2"]:
    """The vertices that half-edges run from and to."""
    return faces.ravel()[np.stack([halves, following(halves)], axis=-1)]


def lengths(vectors: Float[np.ndarray, "*count axes"]) -> Float[np.ndarray, "*count"]:
    """The length of each vector."""
    return np.asarray(np.sqrt(np.einsum("...x,...x->...", vectors, vectors)))


def edge_lengths(vertices: np.ndarray, faces: np.ndarray) -> Float[np.ndarray, "triangles 3"]:
    """Each half-edge's length."""
    return _per_triangle(
        vertices, faces, lambda a, b, c: lengths(np.array([b - a, c - b, a - c])).T
    )


def area_vectors(vertices: np.ndarray, faces: np.ndarray) -> Float[np.ndarray, "triangles 3"]:
    """Each triangle's normal, as long as its area."""
    return _per_triangle(vertices, faces, lambda a, b, c: np.cross(b - a, c - a) / 2)


def areas(vertices: np.ndarray, faces: np.ndarray) -> Float[np.ndarray, " triangles"]:
    """Each triangle's area."""
    return lengths(area_vectors(vertices, faces))


def centroids(vertices: np.ndarray, faces: np.ndarray) -> Float[np.ndarray, "triangles 3"]:
    """Each triangle's centroid."""
    return _per_triangle(vertices, faces, lambda a, b, c: (a + b + c) / 3)


def _per_triangle(
    vertices: np.ndarray, faces: np.ndarray, function: Callable[..., np.ndarray]
) -> Float[np.ndarray, "triangles 3"]:
    """Apply a function of the three corners, in pieces that stay in the processor's cache."""
    result = np.empty((len(faces), 3))
    for start in range(0, len(faces), _PIECE):
        piece = slice(start, start + _PIECE)
        result[piece] = function(*vertices.take(faces[piece].T, axis=0))
    return result
