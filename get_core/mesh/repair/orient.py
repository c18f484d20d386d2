"""Wind all triangles alike, anticlockwise as seen from outside."""

import numpy as np
from jaxtyping import Bool, Int
from scipy.sparse.csgraph import minimum_spanning_tree

from get_core.mesh.repair.draft import Draft
from get_core.mesh.topology import (
    area_vectors,
    centroids,
    connected,
    edge_ends,
    lengths,
    link_graph,
)

# For a component of unit area: the length of border from which its outside is a guess, and the
# volume from which the guess overrules the file. A body encloses 0.025 and a saddle nothing.
_OPEN = 0.5
_TELLING_VOLUME = 0.012


def orient(
    draft: Draft, pairs: Int[np.ndarray, "pairs 2"], component: Int[np.ndarray, " triangles"]
) -> tuple[Int[np.ndarray, "joined 2"], bool]:
    """Turn the draft's triangles. Returns the pairs still joined, and if the outside is a guess."""
    faces = draft.faces
    against = faces.ravel()[pairs[:, 0]] == faces.ravel()[pairs[:, 1]]
    turned = _agree(len(faces), pairs // 3, against)
    cut = against ^ turned[pairs[:, 0] // 3] ^ turned[pairs[:, 1] // 3]
    draft.note("not orientable", edge_ends(faces, pairs[cut, 0]))
    pairs = pairs[~cut]
    inward, guessed = _inward(draft, pairs, component, turned)
    turned ^= inward[component]
    if turned.any():
        draft.note("winding", faces[turned])
        draft.faces = np.where(turned[:, None], faces[:, [0, 2, 1]], faces)
        pairs = np.where(turned[pairs // 3], pairs + 2 - 2 * (pairs % 3), pairs)
    return pairs, guessed


def _agree(count: int, neighbours: np.ndarray, against: np.ndarray) -> Bool[np.ndarray, " count"]:
    """Triangles to turn so that neighbours agree, as far as they can.

    Regions that already agree turn as a whole, and their longest borders are settled first. So a
    twist is cut where the file has it, and the cut does not spread over the rest of the surface.
    """
    if not against.any():
        return np.zeros(count, dtype=bool)
    region = connected(count, *neighbours[~against].T)
    regions = region.max() + 1
    borders = np.sort(region[neighbours[against]], axis=1)
    graph = link_graph(regions, *borders[borders[:, 0] != borders[:, 1]].T)
    graph.data = 1 / graph.data
    first, second = minimum_spanning_tree(graph).nonzero()
    # Each region is two nodes, as it is and turned; each border joins unlike ones.
    side = connected(2 * regions, np.r_[first, first + regions], np.r_[second + regions, second])
    return (side[:regions] > side[regions:])[region]


def _inward(
    draft: Draft, pairs: np.ndarray, component: np.ndarray, turned: np.ndarray
) -> tuple[Bool[np.ndarray, " components"], bool]:
    """Which components face inward once `turned` are turned, and whether that is a guess."""
    sign = np.where(turned, -1, 1)
    normal = area_vectors(draft.points, draft.faces) * sign[:, None]
    weight = lengths(normal)
    area = np.maximum(np.bincount(component, weight), 1e-100)
    middle = centroids(draft.points, draft.faces)
    centre = np.column_stack([np.bincount(component, weight * x) / area for x in middle.T])
    cones = np.einsum("tx,tx->t", middle - centre[component], normal) / 3
    volume = np.bincount(component, cones) / area**1.5
    alone = np.ones(draft.faces.size, dtype=bool)
    alone[pairs] = False
    border = np.flatnonzero(alone)
    tail, head = draft.points[edge_ends(draft.faces, border).T]
    rim = np.bincount(component[border // 3], lengths(head - tail), minlength=len(area))
    is_open = rim > _OPEN * np.sqrt(area)
    telling = np.abs(volume) > np.where(is_open, _TELLING_VOLUME, 1e-9)
    inward = np.where(telling, volume < 0, np.bincount(component, weight * sign) < 0)
    return inward, bool(area[is_open].sum() > area.sum() / 4)
