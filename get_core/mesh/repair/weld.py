"""Join triangle soup and seams."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Float, Int

from get_core.mesh.repair.degenerate import drop_doubled
from get_core.mesh.repair.draft import Draft
from get_core.mesh.topology import connected, edge_ends, find_edges, first_of_group, group_rows

# In tolerances. The wider gap is tried only on what is still open, so it spares fine detail.
_GAPS = (1, 20)


def weld(draft: Draft, advance: Callable[[float], None]) -> None:
    """Merge the ends of border edges that lie on one another.

    Closed parts have no border and open parts that meet at a point share no edge, so parts that
    merely touch stay separate.
    """
    border = edge_ends(draft.faces, find_edges(draft.faces).border())
    into = np.arange(len(draft.points))
    for turn, gap in enumerate(_GAPS):
        advance((turn + 0.2) / len(_GAPS))
        if len(border) == 0:
            break
        points = np.flatnonzero(np.bincount(border.ravel()))
        place = np.zeros_like(into)
        place[points] = cluster(draft.points[points], gap * draft.tolerance)
        advance((turn + 0.6) / len(_GAPS))
        ends = np.sort(place[border], axis=1)
        twin = group_rows(ends)
        matched = (np.bincount(twin)[twin] > 1) & (ends[:, 0] != ends[:, 1])
        joined = np.flatnonzero(np.bincount(border[matched].ravel()))
        step = np.arange(len(into))
        step[joined] = joined[group_rows(place[joined, None])]
        into, border = step[into], step[border[~matched]]
    moved = np.flatnonzero(into != np.arange(len(into)))
    if len(moved):
        draft.note("repeated vertices", moved[:, None])
        draft.merge(into)
        drop_doubled(draft)


def cluster(points: Float[np.ndarray, "points 3"], radius: float) -> Int[np.ndarray, " points"]:
    """For each point, the first point that steps no longer than `radius` lead to."""
    from scipy.spatial import KDTree

    # One point stands for each tiny cell, which bounds the number of pairs.
    first = group_rows((np.round(points * (4 / radius)) + 0.0).view(np.int64))
    leaders = np.flatnonzero(first == np.arange(len(points)))
    tree = KDTree(points[leaders], balanced_tree=False)
    group = connected(len(leaders), *tree.query_pairs(radius, output_type="ndarray").T)
    lowest = np.empty(len(points), dtype=np.int64)
    lowest[leaders] = leaders[first_of_group(group)][group]
    return lowest[first]
