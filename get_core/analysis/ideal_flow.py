"""Ideal (inviscid, incompressible) flow over a closed surface, by boundary elements.

In the wind w, the potential at the vertices solves Φᵢ = w·xᵢ + Σⱼ Kᵢⱼ(Φⱼ − Φᵢ). K integrates
n·(xᵢ − y) / 4π|xᵢ − y|³ against the hat function of vertex j. The velocity is Φ's surface gradient.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.linalg import gmres

from get_core._support.errors import InputError
from get_core._support.jit import jit
from get_core._support.progress import silent
from get_core.geometry.intrinsic import frames_and_triangulation
from get_core.mesh import Surface
from get_core.mesh.coarsen import coarsen
from get_core.mesh.topology import area_vectors, edge_lengths, find_edges

MOST_VERTICES = 10_000
"""The system is dense: 400 MB at this size. A finer surface is solved on a coarser copy."""
_NEAR = 2.5
"""Within this many edge lengths a triangle is integrated exactly, which thin parts need."""


@dataclass(frozen=True, eq=False)
class IdealFlow:
    """The flow in every wind, as it is linear in the wind."""

    axis_velocities: Float[np.ndarray, "vertices 3 winds"]
    """The velocity in a unit wind along each axis."""

    def velocity(self, wind: ArrayLike) -> Float[np.ndarray, "vertices 3"]:
        return self.axis_velocities @ np.asarray(wind, float)

    def pressure(self, wind: ArrayLike) -> Float[np.ndarray, " vertices"]:
        """Bernoulli's pressure coefficient: 1 where the air stands, 0 at the wind's own speed."""
        return 1 - np.square(self.velocity(wind)).sum(1) / np.square(wind).sum()


def flow_over(surface: Surface) -> IdealFlow:
    """The flow at the vertices of the surface's file."""
    vertices, faces, to_file = surface.vertices, surface.faces, surface.to_file
    if len(find_edges(faces).border()):
        raise InputError("the surface is open, and ideal flow is solved only round a closed one")
    if len(vertices) > MOST_VERTICES:
        coarse = coarsen(vertices, faces, np.zeros((0, 2), int), MOST_VERTICES, silent)
        vertices, faces, to_file = vertices[coarse.kept], coarse.faces, to_file @ coarse.to_fine
    if len(vertices) > 1.5 * MOST_VERTICES:
        raise InputError("the surface has too many pieces or tunnels for the exact flow")
    solved = solve_flow(vertices, faces).axis_velocities
    return IdealFlow((to_file @ solved.reshape(-1, 9)).reshape(-1, 3, 3))


def solve_flow(
    vertices: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"]
) -> IdealFlow:
    """For a closed manifold whose faces turn anticlockwise seen from outside."""
    vertices = vertices - vertices.mean(0)
    vertices /= np.abs(vertices).max()
    sides = area_vectors(vertices, faces)
    area = np.linalg.norm(sides, axis=1).clip(1e-30)
    normals, corners = sides / area[:, None], vertices[faces]
    opposite = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    hats = np.cross(normals[:, None], opposite) / (2 * area[:, None, None])

    reach = _NEAR * edge_lengths(vertices, faces).max(1)
    system = _influence(vertices, faces, normals, area, hats, reach)
    system[np.diag_indices(len(vertices))] -= 1 + system.sum(1, dtype=float)
    potential = np.column_stack([_solved(system, -axis) for axis in vertices.T])

    gradients = np.einsum("fcx,fcw->fxw", hats, potential[faces]).reshape(-1, 9)
    around = csr_array((area.repeat(3), (faces.ravel(), np.arange(len(faces)).repeat(3))))
    velocities = (around @ gradients / around.sum(1)[:, None]).reshape(-1, 3, 3)
    up = frames_and_triangulation(vertices, faces)[0][:, 2]
    return IdealFlow(velocities - up[:, :, None] * np.einsum("vx,vxw->vw", up, velocities)[:, None])


def _solved(system: np.ndarray, right: np.ndarray) -> np.ndarray:
    solution, failed = gmres(system, right.astype(np.float32), rtol=5e-5, restart=100, maxiter=5)
    if failed:
        raise InputError("the exact flow does not converge; does the surface cross itself?")
    return solution


@jit(nogil=True, error_model="numpy")
def _influence(
    vertices: np.ndarray,
    faces: np.ndarray,
    normals: np.ndarray,
    area: np.ndarray,
    hats: np.ndarray,
    reach: np.ndarray,
) -> np.ndarray:
    """The matrix K. `hats` is the gradient of each corner's hat function in its face."""
    count = len(vertices)
    transposed, row = np.zeros((count, count), np.float32), np.empty(count, np.float32)
    x, y, z = vertices[:, 0].copy(), vertices[:, 1].copy(), vertices[:, 2].copy()
    square, shares = np.empty(count), np.empty(3)
    for face in range(len(faces)):
        corners, n = vertices[faces[face]], normals[face]
        middle, limit = corners.sum(0) / 3, reach[face] ** 2
        for i in range(count):
            dx, dy, dz = x[i] - middle[0], y[i] - middle[1], z[i] - middle[2]
            square[i] = dx * dx + dy * dy + dz * dz
            far = (n[0] * dx + n[1] * dy + n[2] * dz) / (square[i] * np.sqrt(square[i]))
            row[i] = far * area[face] / (12 * np.pi) if square[i] >= limit else 0
        for corner in faces[face]:
            for i in range(count):
                transposed[corner, i] += row[i]
        for i in range(count):
            if square[i] < limit:
                _exact(x[i], y[i], z[i], corners, n, hats[face], shares)
                for k in range(3):
                    transposed[faces[face, k], i] += shares[k] / (4 * np.pi)
    return transposed.T


@jit(error_model="numpy")
def _exact(
    x: float,
    y: float,
    z: float,
    corners: np.ndarray,
    n: np.ndarray,
    hats: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Each hat function times the solid angle, in closed form, as the point (x, y, z) sees them."""
    to = (
        (corners[0, 0] - x, corners[0, 1] - y, corners[0, 2] - z),
        (corners[1, 0] - x, corners[1, 1] - y, corners[1, 2] - z),
        (corners[2, 0] - x, corners[2, 1] - y, corners[2, 2] - z),
    )
    far = np.sqrt(_dot(to[0], to[0])), np.sqrt(_dot(to[1], to[1])), np.sqrt(_dot(to[2], to[2]))
    height = -_dot(n, to[0])
    shares[:] = 0
    if abs(height) < 1e-12:
        return
    below = far[0] * far[1] * far[2]
    for k in range(3):
        below += far[k] * _dot(to[(k + 1) % 3], to[(k + 2) % 3])
    angle = -2 * np.arctan2(_dot(to[0], _cross(to[1], to[2])), below)
    for k in range(3):
        a, b = to[k], to[(k + 1) % 3]
        edge = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        length, ends = np.sqrt(_dot(edge, edge)), far[k] + far[(k + 1) % 3]
        along = np.log((ends + length) / max(ends - length, 1e-300)) / length
        shares[k] += angle * (1 - _dot(hats[k], to[k]))
        for corner in range(3):
            shares[corner] -= height * along * _dot(hats[corner], _cross(edge, n))


@jit
def _dot(a: tuple, b: tuple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@jit
def _cross(a: tuple, b: tuple) -> tuple[float, float, float]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
