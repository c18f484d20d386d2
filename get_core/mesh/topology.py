"""Connectivity of triangles.

Half-edge `h` runs from corner `h` of the flattened faces to the next corner of triangle `h // 3`.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


@dataclass(frozen=True)
class Edges:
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


def find_edges(faces: Int[np.ndarray, "triangles 3"]) -> Edges:
    """Group the half-edges that join the same two vertices."""
    tail, head = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    key = np.minimum(tail, head) * (faces.max(initial=0) + 1) + np.maximum(tail, head)
    halves = np.argsort(key, kind="stable")
    start = np.flatnonzero(np.diff(key[halves], prepend=-1))
    return Edges(halves, start, np.diff(start, append=len(key)))


def following(half: np.ndarray) -> np.ndarray:
    """The next half-edge of the same triangle, which is also the corner where `half` ends."""
    return half + np.where(half % 3 == 2, -2, 1)


def link_graph(count: int, first: np.ndarray, second: np.ndarray) -> coo_array:
    """A graph on `count` nodes with a link from each of `first` to its `second`."""
    links = (first.ravel().astype(np.int32), second.ravel().astype(np.int32))
    return coo_array((np.ones(first.size), links), shape=(count, count))


def connected(count: int, first: np.ndarray, second: np.ndarray) -> Int[np.ndarray, " count"]:
    """Number the groups that links join, in order of their first nodes."""
    graph = link_graph(count, first, second)
    return connected_components(graph, directed=False)[1].astype(np.int64)


def area_vectors(vertices: np.ndarray, faces: np.ndarray) -> Float[np.ndarray, "triangles 3"]:
    """Each triangle's normal, as long as its area."""
    first = vertices[faces[:, 0]]
    return np.cross(vertices[faces[:, 1]] - first, vertices[faces[:, 2]] - first) / 2


def areas(vertices: np.ndarray, faces: np.ndarray) -> Float[np.ndarray, " triangles"]:
    """Each triangle's area."""
    return np.linalg.norm(area_vectors(vertices, faces), axis=1)
