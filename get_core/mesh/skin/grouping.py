"""Decide which pieces make up one object.

Pieces that overlap, touch or nearly touch are joined, those in the closest contact first. Two
groups of like size that barely touch, as two people side by side do, stay apart. A group that
lies inside another belongs to it.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial import KDTree

from get_core.mesh.bisect import bisect
from get_core.mesh.objects import GAP, encloses
from get_core.mesh.pose import principal_axes
from get_core.mesh.topology import areas, connected, group_rows, lengths

# The smaller of two groups is of like size from these shares of the other's area and spread.
_LIKE_AREA, _LIKE_SPREAD = 0.25, 0.5
_SLIGHT_CONTACT = 0.05
"""As a share of the smaller group's area."""
_RIM_WIDTH = 3
"""In gaps. An open rim is where a piece was cut off, so it counts as a wide band of contact."""
_MOST_CLOUDS = 256


@dataclass(frozen=True, eq=False)
class _Spots:
    """Pieces as evenly spaced points, each with the area that it stands for."""

    points: Float[np.ndarray, "spots 3"]
    area: Float[np.ndarray, " spots"]
    piece: Int[np.ndarray, " spots"]
    of_triangle: Int[np.ndarray, " triangles"]
    """One spot of each triangle."""


def group_pieces(
    points: np.ndarray,
    faces: Int[np.ndarray, "triangles 3"],
    piece: Int[np.ndarray, " triangles"],
    rims: Int[np.ndarray, "edges 2"],
    rim_piece: Int[np.ndarray, " edges"],
) -> tuple[Int[np.ndarray, " triangles"], float]:
    """Each triangle's object, and the widest gap within one. Debris has the piece −1.

    Debris that lies together is a cloud, and counts as a piece. Stray debris gets the object −1.
    """
    centre, axes = principal_axes(points, faces)
    points = (points - centre) @ axes
    area, piece = areas(points, faces), piece.copy()
    if (loose := piece < 0).any():
        cloud = _clouds(points[faces[loose]], area[loose], GAP / 2 * np.sqrt(area.sum()))
        piece[loose] = np.where(cloud < 0, -1, cloud + piece.max() + 1)
    kept = piece >= 0
    gap = GAP * float(np.sqrt(np.bincount(piece[kept], area[kept]).max()))
    # Spots are spaced by the whole area too, so that a thousand small pieces make few of them.
    spacing = max(gap / 3, float(np.sqrt(area.sum())) / 300)
    spots = _spots(points[faces[kept]], area[kept], piece[kept], spacing)
    ends = points[rims]
    rim_area = _RIM_WIDTH * gap * lengths(ends[:, 1] - ends[:, 0])
    contact = _contact(
        spots,
        np.r_[spots.points, ends.mean(axis=1)],
        np.r_[spots.area, rim_area],
        np.r_[spots.piece, rim_piece],
        gap,
    )
    group = np.where(kept, _join(spots, contact)[piece], -1)
    return _with_hidden(points[faces], area, group), gap


def _spots(corners: np.ndarray, area: np.ndarray, piece: np.ndarray, spacing: float) -> _Spots:
    parts, source = bisect(corners, 2 * spacing)
    middles = parts.mean(axis=1)
    cells = np.round(middles / spacing).clip(-1e15, 1e15).astype(np.int64)
    first, spot = np.unique(group_rows(np.c_[cells, piece[source]]), return_inverse=True)
    weight = (area / np.bincount(source))[source] + 1e-200
    spot_area = np.bincount(spot, weight)
    points = np.column_stack([np.bincount(spot, weight * x) / spot_area for x in middles.T])
    of_triangle = np.empty(len(corners), dtype=np.int64)
    of_triangle[source] = spot
    return _Spots(points, spot_area, piece[source[first]], of_triangle)


def _clouds(corners: np.ndarray, area: np.ndarray, gap: float) -> Int[np.ndarray, " triangles"]:
    """Number the groups of triangles that lie within `gap`, largest first; −1 for any surplus."""
    spots = _spots(corners, area, np.zeros(len(area), dtype=np.int64), gap / 2)
    pairs = KDTree(spots.points).query_pairs(gap, output_type="ndarray")
    found = connected(len(spots.points), *pairs.T)[spots.of_triangle]
    cloud = np.unique(found, return_inverse=True)[1]
    rank = np.argsort(np.argsort(-np.bincount(cloud, area)))[cloud]
    return np.where(rank < _MOST_CLOUDS, rank, -1)


def _contact(
    spots: _Spots, points: np.ndarray, weight: np.ndarray, piece: np.ndarray, gap: float
) -> Float[np.ndarray, "pieces pieces"]:
    """For each two pieces, the larger of the weights that one has within `gap` of the other."""
    count = spots.piece.max() + 1
    contact = np.zeros((count, count))
    for index in range(count):
        own = spots.points[spots.piece == index]
        boxed = ((points > own.min(axis=0) - gap) & (points < own.max(axis=0) + gap)).all(axis=1)
        others = np.flatnonzero(boxed & (piece != index))
        near = others[KDTree(own).query(points[others], distance_upper_bound=gap)[0] < gap]
        contact[index] = np.bincount(piece[near], weight[near], count)
    return np.maximum(contact, contact.T)


def _join(spots: _Spots, contact: np.ndarray) -> Int[np.ndarray, " pieces"]:
    """Merge groups, closest contact first, and number what is left."""
    area = np.bincount(spots.piece, spots.area)
    first = np.column_stack([np.bincount(spots.piece, spots.area * x) for x in spots.points.T])
    second = np.bincount(spots.piece, spots.area * lengths(spots.points) ** 2)
    group = np.arange(len(area))
    while True:
        spread = np.sqrt(np.maximum(second / area - (lengths(first) / area) ** 2, 0))
        closeness = contact / np.minimum.outer(area, area)
        alike = _within(area, _LIKE_AREA) & _within(spread, _LIKE_SPREAD)
        closeness[alike & (closeness < _SLIGHT_CONTACT)] = 0
        if not closeness.any():
            return np.unique(group, return_inverse=True)[1]
        kept, gone = np.unravel_index(closeness.argmax(), closeness.shape)
        group[group == gone] = kept
        for total in (area, first, second, contact, contact.T):
            total[kept] += total[gone]
        contact[gone] = contact[:, gone] = contact[kept, kept] = 0


def _with_hidden(corners: np.ndarray, area: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Give each group that another encloses to that one, and number what is left."""
    owner = np.arange(group.max() + 1)
    members = [corners[group == index] for index in owner]
    low = np.array([own.min(axis=(0, 1)) for own in members])
    high = np.array([own.max(axis=(0, 1)) for own in members])
    for inner in np.argsort(-lengths(high - low)):
        around = ((low < low[inner]) & (high > high[inner])).all(axis=1)
        point = members[inner][area[group == inner].argmax()].mean(axis=0)
        for outer in np.flatnonzero(around):
            if encloses(members[outer], point):
                owner[inner] = owner[outer]
    return np.where(group < 0, -1, np.unique(owner, return_inverse=True)[1][group])


def _within(values: np.ndarray, share: float) -> np.ndarray:
    """For each two values, whether the smaller is at least `share` of the larger."""
    return np.minimum.outer(values, values) >= share * np.maximum.outer(values, values)
