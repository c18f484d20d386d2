"""Move borders onto creases, and remove stray islands.

A border costs its length, but little where it runs along a crease. A face costs its area times
how much less it likes its new label than its old one. Near each border, a minimum cut finds the
cheapest way to share the faces between the two labels that meet there.
"""

from collections.abc import Callable

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra, maximum_flow

from get_core.parts.dual import Dual, one_hot, winners

_BAND = 0.04
"""How far a border may move in one sweep."""
_SWEEPS = 2
_TENSION = 0.05
"""The cost of a border on flat ground, in logits times length."""
_VALLEY, _RIDGE = 15.0, 100.0
"""The curvatures at which a border costs half as much."""
_STEEP = 20.0
"""The slope of the descriptors at which it does."""
_SLOPE = 150.0
"""Where there are only labels, how fast a face's logit is taken to rise away from the border."""
_ISLAND, _SMALLER = 0.01, 0.2
"""An island has less than this area, and less than this share of its class's largest region."""

Reluctance = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From faces, their rival labels and their distances from the border, the logits they'd lose."""


def refine_classes(dual: Dual, logits: Float[np.ndarray, "faces classes"]) -> np.ndarray:
    """Each face's class."""
    labels, cost = logits.argmax(1), _border_cost(dual)

    def reluctance(faces: np.ndarray, rival: np.ndarray, distance: np.ndarray) -> np.ndarray:
        return logits[faces, labels[faces]] - logits[faces, rival]

    for _ in range(_SWEEPS):
        labels = _sweep(dual, labels, cost, reluctance)
    return _without_islands(dual, labels, _ISLAND, _SMALLER)


def refine_parts(
    dual: Dual, labels: Int[np.ndarray, " faces"], descriptors: Float[np.ndarray, "faces columns"]
) -> np.ndarray:
    """Borders also move to where the descriptors change fastest. No part is lost."""
    slope = np.linalg.norm(np.subtract(*descriptors[dual.links]), axis=1) / dual.gap
    cost = _border_cost(dual) / (1 + slope / _STEEP)
    moved = _sweep(dual, labels, cost, lambda faces, rival, distance: _SLOPE * distance)
    kept = np.bincount(labels, dual.area * (moved == labels))
    shrunk = kept < 0.5 * np.bincount(labels, dual.area)
    return _without_islands(dual, np.where(shrunk[labels], labels, moved), _ISLAND, _SMALLER)


def _border_cost(dual: Dual) -> Float[np.ndarray, " links"]:
    crease = np.maximum(dual.concavity / _VALLEY, -dual.concavity / _RIDGE)
    return _TENSION * dual.length / (1 + crease)


def _sweep(dual: Dual, labels: np.ndarray, cost: np.ndarray, reluctance: Reluctance) -> np.ndarray:
    """Each face near a border chooses between its label and the one across the nearest border."""
    near, far = dual.links.ravel(), dual.links[::-1].ravel()
    crossing = labels[near] != labels[far]
    if not crossing.any():
        return labels
    contact = dual.matrix(dual.length * crossing[: len(cost)])
    contact.eliminate_zeros()
    across = winners(contact @ one_hot(labels, labels.max() + 1))
    inside = dual.matrix(dual.gap * ~crossing[: len(cost)])
    inside.eliminate_zeros()
    starts = np.flatnonzero(across >= 0)
    distance, _, start = dijkstra(
        inside, indices=starts, limit=_BAND, min_only=True, return_predecessors=True
    )
    free = np.flatnonzero(start >= 0)
    rival = labels.copy()
    rival[free] = across[start[free]]
    low, high = np.minimum(labels, rival), np.maximum(labels, rival)

    # What each face gains by taking the lower of its two labels, with its other neighbours fixed.
    depth = distance[free] + np.sqrt(dual.area[start[free]]) / 2
    own_gain = dual.area[free] * reluctance(free, rival[free], depth)
    together = (low[near] == low[far]) & (high[near] == high[far]) & (low != high)[near]
    pull = (labels[far] == low[near]).astype(float) - (labels[far] == high[near])
    weight = np.tile(cost, 2)
    gain = np.bincount(near, weight * pull * ~together, len(dual))[free]
    gain += np.where(labels[free] == low[free], own_gain, -own_gain)

    number = np.cumsum(start >= 0) - 1
    lower = _minimum_cut(gain, number[near[together]], number[far[together]], weight[together])
    labels = labels.copy()
    labels[free] = np.where(lower, low[free], high[free])
    return labels


def _minimum_cut(
    gain: np.ndarray, tail: np.ndarray, head: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """The set of nodes whose `gain`, less the weight of the links that leave it, is largest."""
    count, nodes = len(gain), np.arange(len(gain))
    if not len(weight):
        return gain > 0
    source, sink = count, count + 1
    # Beyond the weight of all its links a node's gain changes nothing, and capacities are int32.
    most = np.bincount(tail, weight, count) + weight.mean()
    capacity = np.r_[weight, np.minimum(np.abs(gain), most)] * (2**28 / most.max())
    ends = (
        np.r_[tail, np.where(gain > 0, source, nodes)].astype(np.int32),
        np.r_[head, np.where(gain > 0, nodes, sink)].astype(np.int32),
    )
    network = csr_array((np.round(capacity).astype(np.int32), ends), shape=(count + 2,) * 2)
    spare = (network - maximum_flow(network, source, sink).flow) > 0
    return np.isin(nodes, breadth_first_order(spare, source, return_predecessors=False))


def _without_islands(dual: Dual, labels: np.ndarray, area: float, share: float) -> np.ndarray:
    """An island takes the label along most of its shore. A loose piece has none, and stays."""
    shores = dual.matrix(dual.length)
    while True:
        region = dual.regions(labels)
        sizes, largest = np.bincount(region, dual.area)[region], np.zeros(labels.max() + 1)
        np.maximum.at(largest, labels, sizes)
        island = (sizes < area) & (sizes < share * largest[labels])
        islands = one_hot(np.where(island, region, -1), region.max() + 1)
        mainland = one_hot(np.where(island, -1, labels), len(largest))
        taken = winners(csr_array(islands.T @ shores @ mainland))[region]
        if (taken < 0).all():
            return labels
        labels = np.where(taken < 0, labels, taken)
