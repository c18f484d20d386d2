"""Wind all triangles alike, anticlockwise as seen from outside.

A closed component faces away from the volume that it encloses. An open one has no outside but
the file's: a pit seen from below is a hill.
"""

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.sparse.csgraph import minimum_spanning_tree

from get_core.mesh.repair.draft import Draft
from get_core.mesh.repair.holes import LONGEST_RIM
from get_core.mesh.repair.weld import cluster
from get_core.mesh.topology import (
    area_vectors,
    areas,
    centroids,
    connected,
    edge_ends,
    lengths,
    link_graph,
)

TELLING_VOLUME = 0.012
"""From this volume on, an open piece of unit area has a hollow side. A body encloses 0.025."""
_AGREED = 0.75 + 1e-9
"""The share of an open component's area that must face one way for the file to decide."""


def orient(
    draft: Draft, pairs: Int[np.ndarray, "pairs 2"], component: Int[np.ndarray, " triangles"]
) -> tuple[Int[np.ndarray, "joined 2"], bool]:
    """Turn the draft's triangles. Returns the pairs still joined, and whether much is open."""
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


def volumes(
    points: Float[np.ndarray, "points 3"],
    faces: Int[np.ndarray, "triangles 3"],
    component: Int[np.ndarray, " triangles"],
) -> Float[np.ndarray, " components"]:
    """The volume between each component and its centroid, at unit area. Negative if inside out."""
    normal, middle = area_vectors(points, faces), centroids(points, faces)
    weight = lengths(normal)
    area = np.maximum(np.bincount(component, weight), 1e-100)
    centre = np.column_stack([np.bincount(component, weight * x) / area for x in middle.T])
    cones = np.einsum("tx,tx->t", middle - centre[component], normal) / 3
    return np.bincount(component, cones) / area**1.5


def _inward(
    draft: Draft, pairs: np.ndarray, component: np.ndarray, turned: np.ndarray
) -> tuple[Bool[np.ndarray, " components"], bool]:
    """Which components face inward once `turned` are turned, and whether much is open."""
    faces = np.where(turned[:, None], draft.faces[:, [0, 2, 1]], draft.faces)
    volume, weight = volumes(draft.points, faces, component), areas(draft.points, faces)
    area = np.bincount(component, weight)
    is_open = _longest_rims(draft, pairs, component) > LONGEST_RIM * np.sqrt(area)
    votes = np.where(turned, -weight, weight)
    majority = np.bincount(component, votes)
    if is_open.any() and draft.found("doubled faces"):
        votes[_two_sided(draft)] = 0
    stated = np.bincount(component, votes)
    agreed = is_open & (np.abs(stated) > (2 * _AGREED - 1) * area)
    telling = np.abs(volume) > np.where(is_open, TELLING_VOLUME, 1e-9)
    inward = np.select([agreed, telling], [stated, volume], majority) < 0
    return inward, bool(area[is_open].sum() > area.sum() / 4)


def _longest_rims(
    draft: Draft, pairs: np.ndarray, component: np.ndarray
) -> Float[np.ndarray, " components"]:
    alone = np.ones(draft.faces.size, dtype=bool)
    alone[pairs] = False
    border = np.flatnonzero(alone)
    ends, owner = edge_ends(draft.faces, border), component[border // 3]
    # Rims of different components may pass through one point.
    nodes, node = np.unique(ends + len(draft.points) * owner[:, None], return_inverse=True)
    tail, head = node.reshape(-1, 2).T
    rim, longest = connected(len(nodes), tail, head)[tail], np.zeros(component.max() + 1)
    sides = lengths(draft.points[ends[:, 1]] - draft.points[ends[:, 0]])
    np.maximum.at(longest, owner, np.bincount(rim, sides)[rim])
    return longest


def _two_sided(draft: Draft) -> Bool[np.ndarray, " triangles"]:
    """Triangles that the file has facing both ways. Which one was kept is down to their order."""
    place = cluster(draft.points, draft.tolerance)
    corners = place[draft.merged_into[draft.file_faces]].ravel()
    vectors = np.repeat(area_vectors(draft.points, draft.file_faces), 3, axis=0)
    net = np.column_stack([np.bincount(corners, x, len(place)) for x in vectors.T])
    # The two sides of a polygon may be cut into different triangles, which cancel only in part.
    cancelled = lengths(net) < 0.5 * np.bincount(corners, lengths(vectors), len(place))
    return cancelled[place[draft.faces]].all(axis=1)
