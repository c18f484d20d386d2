"""Curves that follow a vector field over a mesh, from triangle to triangle."""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from get_core._support.jit import jit
from get_core.mesh.topology import area_vectors, lengths

SEEDS = 160
REACH = 0.13
"""How far a line runs each way from its seed, on a surface of unit area."""
_STRIDES, _STEP, _MOST_STEPS = 16, 0.005, 1000
_HEIGHT = 0.0015
"""Above the surface, so that a line is not buried where it cuts a corner."""


class Tracer:
    """For an oriented manifold. The seeds stay put, so the lines move smoothly with the field."""

    def __init__(
        self,
        vertices: Float[np.ndarray, "vertices 3"],
        faces: Int[np.ndarray, "faces 3"],
        seeds: Int[np.ndarray, " seeds"],
    ) -> None:
        self._faces, self._corners = faces.astype(np.int64), vertices[faces]
        sides = area_vectors(vertices, faces)
        area = lengths(sides).clip(1e-30)[:, None]
        self._normals = sides / area
        opposite = np.roll(self._corners, 1, axis=1) - np.roll(self._corners, -1, axis=1)
        self._hats = np.cross(self._normals[:, None], opposite) / (2 * area[:, None])
        start, end = np.roll(faces, -1, axis=1).ravel(), np.roll(faces, 1, axis=1).ravel()
        owner = csr_array((np.arange(faces.size) // 3 + 1, (start, end)), (len(vertices),) * 2)
        self._across = owner[end, start].reshape(-1, 3) - 1
        """The face beyond the edge opposite each corner, or −1."""
        corner = np.zeros(len(vertices), int)
        corner[faces.ravel()] = np.arange(faces.size)
        self._seed_face, place = np.divmod(corner[seeds[:SEEDS]], 3)
        self._seed_weights = 0.01 + 0.97 * np.eye(3)[place]

    def __call__(
        self, field: Float[np.ndarray, "vertices 3"]
    ) -> Float[np.ndarray, "lines points 3"]:
        """Along the tangential part, in its direction. A line ends where the field is unknown."""
        tangents = np.nan_to_num(field).astype(float)[self._faces]
        normals = self._normals[:, None]
        tangents -= normals * np.einsum("fcx,fx->fc", tangents, self._normals)[..., None]
        mesh, seeds = (self._faces, self._across, self._hats), (self._seed_face, self._seed_weights)
        halves = [self._places(*_walk(sign * tangents, *mesh, *seeds)) for sign in (-1, 1)]
        return np.concatenate([halves[0][:, :0:-1], halves[1]], axis=1)

    def _places(self, face: np.ndarray, weights: np.ndarray) -> np.ndarray:
        points = np.einsum("spc,spcx->spx", weights, self._corners[face])
        return points + _HEIGHT * self._normals[face]


@jit(error_model="numpy")
def _walk(
    tangents: np.ndarray,
    faces: np.ndarray,
    across: np.ndarray,
    hats: np.ndarray,
    seed_face: np.ndarray,
    seed_weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The face and the barycentric weights at each stop. `tangents` is the field at each corner."""
    stop_face = np.empty((len(seed_face), _STRIDES + 1), np.int64)
    stop_weights = np.empty((len(seed_face), _STRIDES + 1, 3))
    for line in range(len(seed_face)):
        face, weights, heading = seed_face[line], seed_weights[line].copy(), np.zeros(3)
        steps_left = _MOST_STEPS
        for stop in range(_STRIDES + 1):
            left = REACH / _STRIDES if stop else 0.0
            while left > 0 and steps_left:
                vector = _mix(weights, tangents[face])
                vector /= np.sqrt((vector * vector).sum())
                # The field is at rest here, or the line has run past a point where it is.
                if not (vector * heading).sum() > -0.7:
                    steps_left = 0
                    break
                rates, step, edge = _mix(vector, hats[face].T), min(left, _STEP), -1
                for corner in range(3):
                    if weights[corner] + step * rates[corner] < 0:
                        step, edge = -weights[corner] / rates[corner], corner
                weights = np.maximum(weights + step * rates, 0)
                left, steps_left, heading = left - step, steps_left - 1, vector
                if edge >= 0 and across[face, edge] < 0:
                    steps_left = 0
                elif edge >= 0:
                    weights = _crossed(weights, faces[face], faces[across[face, edge]])
                    face = across[face, edge]
            stop_face[line, stop] = face
            for corner in range(3):
                stop_weights[line, stop, corner] = weights[corner]
    return stop_face, stop_weights


@jit
def _mix(shares: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return shares[0] * rows[0] + shares[1] * rows[1] + shares[2] * rows[2]


@jit
def _crossed(weights: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Just inside the new face, or a line along an edge would cross it back and forth."""
    result = np.full(3, 1e-3)
    for before in range(3):
        for after in range(3):
            if old[before] == new[after]:
                result[after] += weights[before]
    return result / result.sum()
