"""One outer surface round the triangles of an object."""

import numpy as np
from jaxtyping import Bool, Float, Int

from get_core._support.progress import Progress, silent
from get_core.mesh.coarsen import coarsen
from get_core.mesh.pose import principal_axes
from get_core.mesh.repair import Draft, mend
from get_core.mesh.skin.outline import sheet_outline, solid_outline
from get_core.mesh.skin.solid import THICKNESS
from get_core.mesh.topology import area_vectors, lengths, link_graph

_MOST_CELLS = 12_000_000
_MARGIN = 5
_SMOOTHING_ROUNDS = 4
_VERTICES_PER_CELL = 0.15
"""The share of the marching cubes' vertices that is kept."""
_FEWEST_VERTICES = 200


def wrap(
    points: np.ndarray,
    faces: np.ndarray,
    hollow: Bool[np.ndarray, " given"],
    *,
    cell: float,
    gap: float,
    keep_holes: bool,
    progress: Progress,
) -> tuple[Float[np.ndarray, "skin 3"], Int[np.ndarray, "triangles 3"]]:
    """An even, oriented manifold that hugs the triangles from outside.

    It is found on a grid along their principal axes, and closes slits under two cells wide.
    Pieces that form one open sheet get a skin on their front alone. Otherwise they bound a solid,
    and the `hollow` triangles, whose piece faces its own hollow side, are turned over first.
    """
    centre, axes = principal_axes(points, faces)
    corners = (points[faces] - centre) @ axes
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    while np.prod((high - low) / cell + 2 * _MARGIN + 2) > _MOST_CELLS:
        cell *= 1.1
    # The centroid is a grid point, so that a mirror-symmetric shape gets a symmetric solid.
    origin = np.floor(low / cell) - _MARGIN
    shape = tuple((np.ceil(high / cell) + _MARGIN + 1 - origin).astype(int))
    progress("Making a skin", 0.1)
    corners = corners / cell - origin
    outline = sheet_outline(corners, shape, gap / cell, keep_holes)
    if outline is None:
        outward = np.where(hollow[:, None, None], corners[:, [0, 2, 1]], corners)
        outline = solid_outline(outward, shape, gap / cell, keep_holes)
    progress("Making a skin", 0.6)
    draft = Draft(_tightened(outline.vertices, outline.faces), outline.wanted_faces)
    mended = mend(draft, silent, keep_holes=keep_holes)
    vertices = draft.origin + draft.unit * draft.points[mended.point]
    progress("Making a skin", 0.8)
    target = max(round(_VERTICES_PER_CELL * len(vertices)), _FEWEST_VERTICES)
    coarse = coarsen(vertices, mended.faces, mended.border, target, silent)
    return centre + cell * (vertices[coarse.kept] + origin) @ axes.T, coarse.faces


def _tightened(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Smooth away the grid's steps, and take back most of the solid's thickness."""
    links = link_graph(len(vertices), faces, faces[:, [1, 2, 0]])
    degree = links.sum(axis=1)[:, None]
    for _ in range(_SMOOTHING_ROUNDS):
        vertices = (vertices + links @ vertices / degree) / 2
    around = np.repeat(area_vectors(vertices, faces), 3, axis=0)
    normals = links @ np.column_stack([np.bincount(faces.ravel(), x) for x in around.T])
    return vertices - 0.6 * THICKNESS * normals / np.maximum(lengths(normals), 1e-300)[:, None]
