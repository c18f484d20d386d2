"""The raw surface of a solid on a grid, and which of it the skin keeps. Lengths are in cells."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import ndimage
from skimage.measure import marching_cubes

from get_core.mesh.skin.loops import FRONT, OPEN
from get_core.mesh.skin.solid import REACH, THICKNESS, Solid, fill
from get_core.mesh.topology import connected, lengths

_ONE_WAY = 0.3
"""The least length of a sheet's mean normal. A hemisphere has 0.5, and a closed surface 0."""
_ONE_FRONT = 0.9
"""The least share of a sheet's front that hangs together. A plant's leaves have less."""


@dataclass(frozen=True, eq=False)
class Outline:
    """A closed surface that faces outward."""

    vertices: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "triangles 3"]
    unwanted: Bool[np.ndarray, " vertices"]

    @property
    def wanted_faces(self) -> Int[np.ndarray, "wanted 3"]:
        return self.faces[~self.unwanted[self.faces].any(axis=1)]


def solid_outline(
    corners: Float[np.ndarray, "triangles 3 3"],
    shape: tuple[int, ...],
    gap: float,
    keep_holes: bool,
) -> Outline:
    """All round the solid that the triangles bound."""
    vertices, faces, _, lid = _march(fill(corners, shape, gap))
    # With triangles that face every way, the lids spread over all, and tell nothing.
    return Outline(vertices, faces, lid & (keep_holes and lid.mean() < 0.5))


def sheet_outline(
    corners: Float[np.ndarray, "triangles 3 3"],
    shape: tuple[int, ...],
    gap: float,
    keep_holes: bool,
) -> Outline | None:
    """The front alone, if the triangles form one open sheet."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    area = lengths(normals)
    if lengths(normals.sum(axis=0)) < _ONE_WAY * area.sum():
        return None
    # A body with one half inside out faces one way too, but shows only one side of each triangle.
    solid = fill(corners, shape, gap, thin=True)
    step = REACH * normals / np.maximum(area, 1e-300)[:, None]
    before, behind = (np.round(corners.mean(axis=1) + x).astype(np.int64).T for x in (step, -step))
    if area @ (solid.exposed[*before] & solid.exposed[*behind]) < area.sum() / 2:
        return None
    vertices, faces, patch, lid = _march(solid)
    back = patch == np.bincount(patch).argmax()
    outline = Outline(vertices, faces, back | (lid & keep_holes))
    front = outline.wanted_faces
    sizes = np.bincount(connected(len(vertices), front, front[:, [1, 2, 0]])[front[:, 0]])
    return outline if sizes.max(initial=0) > _ONE_FRONT * len(front) else None


def _march(solid: Solid) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Vertices and faces; the patches of vertices that lie before no triangle; and the lids.

    A lid is a patch that spans open space, with the inner wall that leads to it.
    """
    vertices, faces = marching_cubes(solid.field, THICKNESS)[:2]
    vertices, faces = vertices.astype(np.float64), faces.astype(np.int64)
    side = ndimage.map_coordinates(solid.side, vertices.T, order=0)
    tail, head = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    off = side != FRONT
    joined = off[tail] & off[head]
    patch = connected(len(vertices), tail[joined], head[joined])
    return vertices, faces, patch, np.isin(patch, patch[side == OPEN])
