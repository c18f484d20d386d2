"""Among the pieces that the working mesh lacks, tell separate objects from details of its own."""

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial import KDTree

from get_core.mesh.bisect import bisect
from get_core.mesh.objects import GAP, encloses
from get_core.mesh.pose import principal_axes
from get_core.mesh.topology import areas, connected, group_rows


def find_apart(
    points: Float[np.ndarray, "points 3"],
    dropped: Int[np.ndarray, "dropped 3"],
    vertices: Float[np.ndarray, "working 3"],
    faces: Int[np.ndarray, "triangles 3"],
    owner: Int[np.ndarray, " triangles"],
) -> Int[np.ndarray, " apart"]:
    """The points of the `dropped` triangles that neither touch nor lie within a working object.

    `owner` is the object of each working triangle. A piece may touch it through other pieces.
    """
    if len(dropped) == 0:
        return np.zeros(0, dtype=np.int64)
    used, corner = np.unique(dropped, return_inverse=True)
    centre, axes = principal_axes(vertices, faces)
    loose, corners = (points[used] - centre) @ axes, ((vertices - centre) @ axes)[faces]
    area = np.bincount(owner, areas(vertices, faces))
    # The whole area counts too, so that a crowded scene is not cut into millions of parts.
    gap = max(GAP * np.sqrt(area.max()), np.sqrt(area.sum()) / 150)
    cloud = _clouds(loose, corner.reshape(-1, 3), gap)
    surface = KDTree(bisect(corners, gap)[0].mean(axis=1))
    belongs = np.bincount(cloud, surface.query(loose, distance_upper_bound=gap)[0] < gap) > 0
    example = loose[np.unique(cloud, return_index=True)[1]]
    for index in range(len(area)):
        own = corners[owner == index]
        boxed = ((example > own.min(axis=(0, 1))) & (example < own.max(axis=(0, 1)))).all(axis=1)
        for inner in np.flatnonzero(boxed & ~belongs):
            belongs[inner] = encloses(own, example[inner])
    return used[~belongs[cloud]]


def _clouds(points: np.ndarray, faces: np.ndarray, gap: float) -> Int[np.ndarray, " points"]:
    """Number the groups of points that triangles join, or that lie within about `gap`."""
    # One point stands for each cell, so that dense points do not make a square number of pairs.
    leader = group_rows(np.round(points / (gap / 3)).clip(-1e15, 1e15).astype(np.int64))
    leaders = np.unique(leader)
    pairs = leaders[KDTree(points[leaders]).query_pairs(gap, output_type="ndarray")]
    first = np.r_[np.arange(len(points)), pairs[:, 0], faces.ravel()]
    return connected(len(points), first, np.r_[leader, pairs[:, 1], faces[:, [1, 2, 0]].ravel()])
