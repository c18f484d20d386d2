"""Curves that follow a vector field over a mesh, from triangle to triangle."""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from get_core.mesh.topology import area_vectors, lengths

SEEDS, POINTS = 160, 33
REACH = 0.13
"""How far a line runs each way from its seed, on a surface of unit area."""
_STEP, _MOST_STEPS = 0.006, 200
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
        self._faces, self._corners = faces, vertices[faces]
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
        paths = np.concatenate([self._walk(-field)[::-1], self._walk(field)]).swapaxes(0, 1)
        lines = np.empty((len(paths), POINTS, 3))
        for line, path in zip(lines, paths, strict=True):
            run = np.r_[0, lengths(np.diff(path, axis=0)).cumsum()]
            stops = np.linspace(0, run[-1], POINTS)
            line[:] = np.transpose([np.interp(stops, run, axis) for axis in path.T])
        return lines

    def _walk(self, field: np.ndarray) -> Float[np.ndarray, "steps seeds 3"]:
        face, weights = self._seed_face, self._seed_weights
        left, heading = np.full(len(face), REACH), np.zeros((len(face), 3))
        path = [self._place(face, weights)]
        while left.any() and len(path) <= _MOST_STEPS:
            vector = np.nan_to_num(np.einsum("sc,scx->sx", weights, field[self._faces[face]]))
            normal = self._normals[face]
            vector -= normal * (vector * normal).sum(1, keepdims=True)
            vector /= lengths(vector).clip(1e-300)[:, None]
            # It has come to rest, or has run past a point where the field does.
            left[~vector.any(1) | ((vector * heading).sum(1) < -0.7)] = 0
            rates = np.einsum("scx,sx->sc", self._hats[face], vector)
            exits = np.where(rates < -1e-9, weights / (-rates).clip(1e-9), np.inf)
            step = np.minimum(exits.min(1), left.clip(max=_STEP))
            weights = (weights + step[:, None] * rates).clip(0)
            leaving, left, heading = (step == exits.min(1)) & (left > 0), left - step, vector
            beyond = self._across[face, exits.argmin(1)]
            left[leaving & (beyond < 0)] = 0
            old, face = face, np.where(leaving & (beyond >= 0), beyond, face)
            shared = self._faces[old][:, :, None] == self._faces[face][:, None]
            weights = np.einsum("sc,scd->sd", weights, shared)
            # Just inside the next face, or a line along an edge would cross it back and forth.
            weights[leaving] += 1e-3
            weights /= weights.sum(1, keepdims=True)
            path.append(self._place(face, weights))
        return np.array(path)

    def _place(self, face: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.einsum("sc,scx->sx", weights, self._corners[face]) + _HEIGHT * self._normals[face]
