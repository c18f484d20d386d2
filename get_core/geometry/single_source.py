"""What one vertex sees of the whole surface, by potpourri3d: log map, transport and geodesics.

Tangent vectors are complex numbers in the given frames. potpourri3d's own frames differ from
those by a turn about the normal, so its results are converted through vectors in space.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import potpourri3d as pp3d
from jaxtyping import Complex, Float
from scipy.spatial import KDTree

from get_core._support.errors import InputError
from get_core.mesh import Surface


@dataclass(frozen=True, eq=False)
class Geodesic:
    """A shortest path, and the frame of its first vertex carried along it."""

    points: Float[np.ndarray, "points 3"]
    carried: Float[np.ndarray, "points 2 3"]
    """The start's e₁ and e₂ at each point. They keep their angle with the path."""
    turn: float
    """Turns coordinates at the start into coordinates at the end."""
    length: float


class _Piece:
    """One connected component, as potpourri3d needs. Each solver is factored on first use."""

    def __init__(self, surface: Surface, component: int) -> None:
        self.members = np.flatnonzero(surface.component == component)
        faces = surface.faces[surface.component[surface.faces[:, 0]] == component]
        self.vertices = surface.vertices[self.members]
        self.faces = np.searchsorted(self.members, faces)

    def local(self, vertex: int) -> int:
        return int(np.searchsorted(self.members, vertex))

    @cached_property
    def vector_heat(self) -> pp3d.MeshVectorHeatSolver:
        return pp3d.MeshVectorHeatSolver(self.vertices, self.faces)

    @cached_property
    def first_axes(self) -> np.ndarray:
        return self.vector_heat.get_tangent_frames()[0]

    @cached_property
    def heat(self) -> pp3d.MeshHeatMethodDistanceSolver:
        return pp3d.MeshHeatMethodDistanceSolver(self.vertices, self.faces)

    @cached_property
    def paths(self) -> pp3d.EdgeFlipGeodesicSolver:
        return pp3d.EdgeFlipGeodesicSolver(self.vertices, self.faces)

    @cached_property
    def tracer(self) -> pp3d.GeodesicTracer:
        return pp3d.GeodesicTracer(self.vertices, self.faces)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.vertices)


class SingleSource:
    """Reusable solvers for one surface. Fields are NaN on the other components."""

    def __init__(self, surface: Surface, frames: Float[np.ndarray, "vertices 3 3"]) -> None:
        self.surface, self.frames = surface, frames
        self._pieces: dict[int, _Piece] = {}

    def log_map(self, vertex: int) -> Complex[np.ndarray, " vertices"]:
        """Every vertex in this one's frame: the affine direction, and the heat method's length."""
        piece = self._piece(vertex)
        source = piece.local(vertex)
        direction = np.angle(piece.vector_heat.compute_log_map(source) @ [1, 1j])
        direction += self._angle(vertex, piece.first_axes[source])
        chord = np.linalg.norm(piece.vertices - piece.vertices[source], axis=1)
        distance = np.fmax(piece.heat.compute_distance(source), chord)
        distance[source] = 0
        return self._spread(piece, distance * np.exp(1j * direction))

    def transport(self, vertex: int) -> Complex[np.ndarray, " vertices"]:
        """This vertex's e₁ carried to every vertex by the Vector Heat Method, in their frames."""
        piece = self._piece(vertex)
        source = piece.local(vertex)
        carried = piece.vector_heat.transport_tangent_vector(source, [1.0, 0.0]) @ [1, 1j]
        offset = self._angle(piece.members, piece.first_axes)
        return self._spread(piece, np.exp(1j * (np.angle(carried) + offset - offset[source])))

    def walk(self, vertex: int, vector: complex) -> Float[np.ndarray, "points 3"]:
        """The exponential map: the straightest path that leaves along `vector`, for its length."""
        piece = self._piece(vertex)
        direction = np.array([vector.real, vector.imag]) @ self.frames[vertex, :2]
        return piece.tracer.trace_geodesic_from_vertex(piece.local(vertex), direction)

    def geodesic(self, start: int, end: int) -> Geodesic:
        """A locally shortest path between two vertices of one component."""
        piece = self._piece(start)
        if start == end or piece is not self._piece(end):
            raise InputError(f"no path joins vertices {start} and {end}")
        points = piece.paths.find_geodesic_path(piece.local(start), piece.local(end))
        step = np.linalg.norm(np.diff(points, axis=0), axis=1)
        points = points[np.r_[True, step > 1e-6 * step.sum()]]
        ahead = np.gradient(points, axis=0)
        normal = self.frames[piece.members[piece.tree.query(points)[1]], 2]
        left = _unit(np.cross(normal, ahead))
        leaving, arriving = self._angle(start, ahead[0]), self._angle(end, ahead[-1])
        cos, sin = np.cos(leaving), np.sin(leaving)
        along = np.stack([np.cross(left, normal), left], axis=1)
        carried = np.array([[cos, -sin], [sin, cos]]) @ along
        return Geodesic(points, carried, float(arriving - leaving), float(step.sum()))

    def _piece(self, vertex: int) -> _Piece:
        # potpourri3d does not check its indices.
        if not 0 <= vertex < len(self.frames):
            raise InputError(f"vertex {vertex} is not from 0 to {len(self.frames) - 1}")
        component = int(self.surface.component[vertex])
        if component not in self._pieces:
            self._pieces[component] = _Piece(self.surface, component)
        return self._pieces[component]

    def _angle(self, vertex: int | np.ndarray, vector: np.ndarray) -> np.ndarray:
        return np.angle(np.einsum("...ij,...j->...i", self.frames[vertex, :2], vector) @ [1, 1j])

    def _spread(self, piece: _Piece, values: np.ndarray) -> np.ndarray:
        everywhere = np.full(len(self.frames), np.nan, dtype=complex)
        everywhere[piece.members] = values
        return everywhere


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-300)
