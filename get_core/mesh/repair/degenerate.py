"""Remove triangles that have no area, or that are there twice."""

import numpy as np
from jaxtyping import Bool

from get_core.mesh.repair.draft import Draft, Manifold
from get_core.mesh.topology import (
    areas,
    connected,
    edge_ends,
    edge_lengths,
    find_edges,
    first_of_group,
    following,
    group_rows,
)

_FLIP_ROUNDS = 32


def drop_doubled(draft: Draft) -> None:
    """Drop triangles that name a point twice, and all but the first over the same three points."""
    ordered = np.sort(draft.faces, axis=1)
    collapsed = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
    doubled = group_rows(ordered) != np.arange(len(ordered))
    draft.drop(collapsed, "zero-area faces")
    draft.drop(doubled[~collapsed], "doubled faces")


def collapse_short_edges(draft: Draft) -> None:
    """Merge the ends of edges of no length, which closes the surface over their triangles."""
    while len(short := np.flatnonzero(edge_lengths(draft.points, draft.faces) < draft.tolerance)):
        group = connected(len(draft.points), *edge_ends(draft.faces, short).T)
        draft.merge(first_of_group(group)[group])
        drop_doubled(draft)


def is_flat(draft: Draft, faces: np.ndarray) -> Bool[np.ndarray, " triangles"]:
    """Whether the corners of triangles over the draft's points are in line."""
    longest = edge_lengths(draft.points, faces).max(axis=1)
    least_height = np.maximum(draft.tolerance / 4, 1e-7 * longest)
    return 2 * areas(draft.points, faces) <= least_height * longest


def flip_caps(draft: Draft, manifold: Manifold) -> Bool[np.ndarray, " triangles"]:
    """Flip the long edge of each flat triangle, in place. Returns those that are still flat.

    The flip splits the neighbour at the middle corner, so the surface stays whole and unmoved.
    """
    flat = is_flat(draft, draft.faces)
    near = np.zeros(len(manifold.point), dtype=bool)
    near[manifold.faces[flat]] = True
    local = np.flatnonzero(near[manifold.faces].any(axis=1))
    for _ in range(_FLIP_ROUNDS):
        if not flat.any():
            break
        rows, replacements = _flips(draft, manifold.point, manifold.faces[local], flat[local])
        if len(rows) == 0:
            break
        rows = local[rows]
        draft.note("zero-area faces", draft.faces[rows[flat[rows]]])
        manifold.faces[rows], draft.faces[rows] = replacements, manifold.point[replacements]
        flat[rows] = False
    return flat


def _flips(
    draft: Draft, point: np.ndarray, faces: np.ndarray, flat: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Triangles to replace and their replacements, for flips that can all be made at once."""
    pairs = find_edges(faces).pairs()
    own, other = np.concatenate([pairs, pairs[:, ::-1]]).T
    longest = edge_lengths(draft.points, point[faces]).argmax(axis=1)
    wanted = flat[own // 3] & (longest[own // 3] == own % 3)
    own, other = own[wanted], other[wanted]
    (a, b), (c, d) = (
        edge_ends(faces, own).T,
        faces.ravel()[following(following(np.stack([own, other])))],
    )
    new = np.stack([np.column_stack([a, d, c]), np.column_stack([d, b, c])], axis=1)
    rows = np.column_stack([own, other]) // 3
    edge = np.minimum(c, d) * len(point) + np.maximum(c, d)
    existing = np.sort(edge_ends(faces, np.arange(faces.size)), axis=1) @ [len(point), 1]
    sound = ~is_flat(draft, point[new.reshape(-1, 3)]).reshape(-1, 2).any(axis=1)
    sound &= ~np.isin(edge, existing)
    rows, new, edge = rows[sound], new[sound], edge[sound]
    # Where flips want the same triangle or make the same edge, the first has its way.
    turn = np.arange(len(rows))
    first = (group_rows(rows.reshape(-1, 1)).reshape(-1, 2) // 2 == turn[:, None]).all(axis=1)
    first &= group_rows(edge[:, None]) == turn
    return rows[first].ravel(), new[first].reshape(-1, 3)
