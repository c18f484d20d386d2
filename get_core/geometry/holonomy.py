"""Parallel transport along a path through triangles, and the curvature that a loop encloses.

Both are exact on the polyhedron and neither uses the other, so Gauss-Bonnet checks them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse.csgraph import breadth_first_order
from scipy.spatial.transform import Rotation

from get_core._support.errors import InputError
from get_core.mesh.topology import area_vectors, edge_ends, find_edges, lengths, link_graph


@dataclass(frozen=True, eq=False)
class Route:
    """A polyline whose segment i lies in `faces[i]`. It leaves triangles by `crossed`."""

    points: Float[np.ndarray, "points 3"]
    faces: Int[np.ndarray, " segments"]
    crossed: Int[np.ndarray, " halves"]


class Polyhedron:
    """An oriented triangle mesh of one component."""

    def __init__(self, vertices: np.ndarray, faces: np.ndarray) -> None:
        self.vertices, self.faces = vertices, faces
        normals, edges = area_vectors(vertices, faces), find_edges(faces)
        self.normals = normals / lengths(normals)[:, None]
        self.areas = np.bincount(faces.ravel(), np.repeat(lengths(normals) / 3, 3))
        self.border = np.unique(edge_ends(faces, edges.border()))
        self._ends = edge_ends(faces, np.arange(faces.size))
        self._twin, pairs = np.full(faces.size, -1), edges.pairs()
        self._twin[pairs] = pairs[:, ::-1]

    def curvature(self) -> Float[np.ndarray, " vertices"]:
        """Each vertex's angle defect; zero on the border."""
        corners = self.vertices[self.faces]
        a, b = np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
        angles = np.arctan2(lengths(np.cross(a, b)), (a * b).sum(-1))
        defect = 2 * np.pi - np.bincount(self.faces.ravel(), angles.ravel())
        defect[self.border] = 0
        return defect

    def route(self, stops: Sequence[int]) -> Route:
        """Join the centroids of these triangles by upright plane cuts: on a sphere, great arcs."""
        legs = [self._leg(start, end) for start, end in pairwise(stops) if start != end]
        if not legs:
            raise InputError("a path needs two different points")
        return Route(
            np.vstack([legs[0].points[:1], *(leg.points[1:] for leg in legs)]),
            np.concatenate([leg.faces for leg in legs]),
            np.concatenate([leg.crossed for leg in legs]),
        )

    def carry(self, route: Route) -> Float[np.ndarray, "segments 2 3"]:
        """A frame on each segment, with e₁ at first along the path. It folds over each edge."""
        normals = self.normals[route.faces]
        axes = np.cross(normals[:-1], normals[1:])
        bend = np.arctan2(lengths(axes), (normals[:-1] * normals[1:]).sum(-1))
        ahead = route.points[1] - route.points[0]
        frames = [np.array([ahead, np.cross(normals[0], ahead)]) / lengths(ahead)]
        for fold in Rotation.from_rotvec(axes / np.sinc(bend / np.pi)[:, None]).as_matrix():
            frames.append(frames[-1] @ fold.T)
        return np.array(frames)

    def holonomy(self, loop: Route) -> float:
        """The counter-clockwise angle, from −π to π, that a vector gains round a closed route."""
        frames = self.carry(loop)
        return float(np.angle(frames[0] @ frames[-1, 0] @ [1, 1j]))

    def winding(self, loop: Route) -> Int[np.ndarray, " vertices"]:
        """How often a closed route goes counter-clockwise round each vertex.

        The outside is where the border is, or else the largest part.
        """
        # Leaving a triangle by a half-edge puts that half-edge's head on the left.
        rise = np.bincount(loop.crossed, minlength=self.faces.size)
        rise = rise - np.where(self._twin < 0, 0, rise[self._twin])
        tail, head = self._ends.T
        steps = {(tail[h], head[h]): rise[h] for h in np.flatnonzero(rise)}
        order, parent = breadth_first_order(link_graph(len(self.vertices), tail, head), 0)
        winding = np.zeros(len(self.vertices), int)
        for vertex in order[1:]:
            winding[vertex] = winding[parent[vertex]] + steps.get((parent[vertex], vertex), 0)
        if not np.array_equal(winding[head] - winding[tail], rise):
            raise InputError("this loop goes round a handle, so it has no inside")
        if len(self.border):
            return winding - winding[self.border[0]]
        winding -= winding.min()
        return winding - np.bincount(winding, self.areas).argmax()

    def _leg(self, start: int, end: int) -> Route:
        first, last = self.vertices[self.faces[[start, end]]].mean(axis=1)
        across = np.cross(last - first, self.normals[start] + self.normals[end])
        height = (self.vertices - first) @ across
        found = []
        for side in (height, -height):
            rising = (side[self._ends] > 0) @ [-1, 1] == 1
            if crossed := self._follow(rising.reshape(-1, 3), start, end):
                ends = self._ends[crossed]
                (low, high), (a, b) = side[ends].T, self.vertices[ends.T]
                points = np.vstack([first, a + (low / (low - high))[:, None] * (b - a), last])
                halves = np.array(crossed)
                found.append(Route(points, np.r_[halves // 3, end], halves))
        if not found:
            raise InputError("no straight cut joins two of these points; choose closer ones")
        return min(found, key=lambda route: lengths(np.diff(route.points, axis=0)).sum())

    def _follow(self, rising: np.ndarray, start: int, end: int) -> list[int]:
        """The half-edges by which a level set leaves each triangle; none if it misses `end`."""
        face, crossed = start, []
        while rising[face].any():
            crossed.append(3 * face + int(rising[face].argmax()))
            face = self._twin[crossed[-1]] // 3
            if face == end:
                return crossed
            if face in (start, -1):
                break
        return []
