"""Decide which triangles are neighbours, and split the points that this leaves pinched."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Int

from get_core.mesh.repair.debris import find_debris
from get_core.mesh.repair.draft import Draft, Manifold
from get_core.mesh.repair.orient import orient
from get_core.mesh.topology import (
    MeshEdges,
    connected,
    edge_ends,
    find_edges,
    first_of_group,
    following,
    lengths,
)

_MOST_CANDIDATES = 8


def make_manifold(draft: Draft, advance: Callable[[float], None]) -> Manifold | None:
    """The draft as a manifold, or None if triangles had to go first and it needs another try."""
    edges = find_edges(draft.faces)
    advance(0.2)
    pairs = edges.pairs()
    crowded = edges.start[edges.count > 2]
    draft.note("non-manifold edges", edge_ends(draft.faces, edges.halves[crowded]))
    if len(crowded):
        pairs = np.concatenate([pairs, *_pair_crowded(draft, edges)])
    component = connected(len(draft.faces), *(pairs // 3).T)
    advance(0.4)
    kept = ~find_debris(draft, component, edges, pairs)
    if not kept.all():
        draft.faces = draft.faces[kept]
        if not kept.any():
            return None
        pairs = pairs[kept[pairs[:, 0] // 3]]
        pairs = 3 * (np.cumsum(kept) - 1)[pairs // 3] + pairs % 3
        component = np.unique(component[kept], return_inverse=True)[1]
    pairs, guessed = orient(draft, pairs, component)
    advance(0.7)
    faces, point = _split_fans(draft.faces, pairs)
    if len(crowded) or 2 * len(pairs) < faces.size:
        edges = find_edges(faces)
        if (clashing := _clashes(faces, edges)).any():
            draft.faces = draft.faces[~clashing]
            return None
        border = edge_ends(faces, edges.border())
    else:
        border = np.empty((0, 2), dtype=np.int64)
    of_vertex = np.empty(len(point), dtype=np.int64)
    of_vertex[faces] = component[:, None]
    return Manifold(faces, point, of_vertex, border, guessed)


def _pair_crowded(draft: Draft, edges: MeshEdges) -> list[Int[np.ndarray, "_ 2"]]:
    """Choose neighbours among the triangles of edges that have three or more.

    The surface proper is what has little free border, is already joined elsewhere, and runs
    straight on across the edge. Fins and inner walls are left over.
    """
    patch = connected(len(draft.faces), *(edges.pairs() // 3).T)
    size = np.bincount(patch)
    looseness = np.minimum(np.bincount(patch[edges.border() // 3], minlength=len(size)) / size, 1)
    found = []
    for count in np.unique(edges.count[edges.count > 2]):
        halves = edges.halves[edges.start[edges.count == count, None] + np.arange(count)]
        best = np.argsort(looseness[patch[halves // 3]], axis=1)[:, :_MOST_CANDIDATES]
        halves = np.take_along_axis(halves, best, axis=1)
        own, (tail, head) = patch[halves // 3], np.moveaxis(edge_ends(draft.faces, halves), -1, 0)
        apex = draft.faces.ravel()[following(following(halves))]
        along = _unit(draft.points[head] - draft.points[tail])
        wing = draft.points[apex] - draft.points[tail]
        wing = _unit(wing - (wing * along).sum(axis=-1, keepdims=True) * along)
        cost = (
            8 * (looseness[own][:, :, None] + looseness[own][:, None])
            + 3 * (own[:, :, None] != own[:, None])
            + np.einsum("eix,ejx->eij", wing, wing)
            + 0.25 * (tail[:, :, None] == tail[:, None])
        )
        rows, width = np.arange(len(halves)), halves.shape[1]
        cost[:, np.arange(width), np.arange(width)] = np.inf
        for _ in range(width // 2):
            first, second = np.divmod(cost.reshape(len(rows), -1).argmin(axis=1), width)
            found.append(np.column_stack([halves[rows, first], halves[rows, second]]))
            for taken in (first, second):
                cost[rows, taken] = cost[rows, :, taken] = np.inf
    return found


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(lengths(vectors), 1e-300)[..., None]


def _split_fans(faces: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each fan of triangles round a point its own vertex: new faces, and each one's point."""
    fan = connected(faces.size, pairs, following(pairs[:, ::-1]))
    point = faces.ravel()[first_of_group(fan)]
    order = np.argsort(point, kind="stable")
    return np.argsort(order)[fan].reshape(-1, 3), point[order]


def _clashes(faces: np.ndarray, edges: MeshEdges) -> np.ndarray:
    """Triangles that repeat a directed edge, as when a cut is too short to part its two ends."""
    ends = edge_ends(faces, edges.halves)
    edge = np.repeat(np.arange(len(edges.start)), edges.count)
    directed = 2 * edge + (ends[:, 0] < ends[:, 1])
    first = np.full(2 * len(edges.start), faces.size)
    np.minimum.at(first, directed, edges.halves)
    clashing = np.zeros(len(faces), dtype=bool)
    clashing[edges.halves[first[directed] != edges.halves] // 3] = True
    return clashing
