"""Find the components that are no part of the surface."""

import numpy as np
from jaxtyping import Bool, Int

from get_core.mesh.repair.draft import Draft
from get_core.mesh.repair.weld import cluster
from get_core.mesh.topology import MeshEdges, areas, first_of_group, group_rows

MAX_COMPONENTS = 256

# As shares of the area of the largest component.
_SPECK = 0.01
_FIN = 0.25


def find_debris(
    draft: Draft,
    component: Int[np.ndarray, " triangles"],
    edges: MeshEdges,
    pairs: Int[np.ndarray, "pairs 2"],
) -> Bool[np.ndarray, " triangles"]:
    """Mark and record copies, fins, specks, and the smallest of too many components."""
    if not component.any():
        return np.zeros(len(component), dtype=bool)
    size = np.bincount(component)
    area = np.bincount(component, areas(draft.points, draft.faces))
    # Rounded, so that rounding errors do not choose among equal components.
    share = np.round(area / max(area.max(), 1e-300), 9)
    ranked = np.argsort(-share, kind="stable")
    # A detailed object is no speck, however large the two triangles of the floor it stands on.
    minor = size <= len(component) / 2
    fin = _attached(component, edges, pairs) & (share < _FIN) & minor
    speck = (share < _SPECK) & minor & ~fin
    gone = fin | speck
    if np.count_nonzero(~gone) > 1:
        copy = _copies(draft, component, ranked) & ~gone
        draft.note("doubled faces", draft.faces[copy[component]])
        gone |= copy
    surplus = np.zeros_like(gone)
    surplus[ranked[~gone[ranked]][MAX_COMPONENTS:]] = True
    gone |= surplus
    draft.debris = np.concatenate([draft.debris, draft.faces[(fin | speck | surplus)[component]]])
    example = draft.faces[first_of_group(component)]
    for kind, which in (("debris", speck), ("too many components", surplus)):
        draft.note(kind, example[which], draft.faces[which[component]])
    loose = (size == 1) & ~gone
    if loose.sum() > 1 and area[loose].sum() > area[~gone].sum() / 2:
        draft.note("loose triangles", example[loose])
    return gone[component]


def _attached(component: np.ndarray, edges: MeshEdges, pairs: np.ndarray) -> np.ndarray:
    """Components that end on an edge where other triangles run on."""
    ending = np.zeros(3 * len(component), dtype=bool)
    ending[edges.halves[np.repeat(edges.count > 2, edges.count)]] = True
    ending[pairs] = False
    return np.bincount(component, ending.reshape(-1, 3).any(axis=1)) > 0


def _copies(draft: Draft, component: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """Components whose every triangle lies on one of a single, no smaller, component."""
    used = np.flatnonzero(np.bincount(draft.faces.ravel()))
    place = np.arange(len(draft.points))
    place[used] = used[cluster(draft.points[used], draft.tolerance)]
    rank = np.argsort(ranked)
    twin = group_rows(np.sort(place[draft.faces], axis=1))
    best = np.full(len(twin), len(rank))
    np.minimum.at(best, twin, rank[component])
    cover = best[twin]
    first = cover[first_of_group(component)]
    return (first != rank) & (np.bincount(component, cover != first[component]) == 0)
