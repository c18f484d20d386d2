"""Automatic parts, from many to few: join the two neighbours that differ least, again and again.

Two regions differ by the mean distance between the descriptors of their patches that lie near
each other, which is what the network was trained on. A small or thin region counts as less
different than it is, so that slivers join a neighbour early.
"""

import heapq
from numbers import Integral

import numpy as np
from jaxtyping import Int
from scipy.spatial import KDTree

from get_core._support.errors import InputError
from get_core.mesh.topology import connected
from get_core.parts.borders import refine_parts
from get_core.parts.mapping import Elements
from get_core.parts.patches import Patches

_MOST_PARTS = 128
_REACH = 0.08
_APART = 0.6
"""The default cut keeps apart the regions that differ by more."""
_MOST_DIFFERENCE = 2.0
_SMALL = 0.003
"""A region of this area counts as half as different."""
_THIN = 0.025
"""So does one with this ratio of area to perimeter, such as a collar along a border."""
_OTHER_PIECE = 1.0
"""Added to the difference across separately modelled pieces."""


class Hierarchy:
    """Parts are numbered from 0. One part more splits one in two, and renumbers no other.

    Args:
        patches: Those of a mesh, as `Prediction.patches` gives them.
    """

    def __init__(self, patches: Patches) -> None:
        self.mapping = patches.mapping
        merges, costs = _merges(patches)
        self.default: int = len(patches) - int(np.argmax(np.append(costs, np.inf) > _APART))
        """The number of parts when none is asked for."""
        self.most: int = min(max(_MOST_PARTS, self.default), len(patches))
        leaf = connected(len(patches), *merges[: len(patches) - self.most].T)
        # The last merge makes the first split. Its smaller side is the new part.
        splits = leaf[merges[len(patches) - self.most :][::-1]]
        number = np.zeros(self.most, dtype=np.int64)
        number[splits[:, 1]] = np.arange(1, self.most)
        self._parent = np.r_[0, number[splits[:, 0]]]
        dual = patches.dual.within(self.mapping.piece)
        self._leaf = refine_parts(dual, number[leaf][patches.patch], patches.triangle_descriptors)

    def check(self, count: int) -> None:
        if not isinstance(count, Integral) or not 1 <= count <= self.most:
            raise InputError(f"the number of parts must be from 1 to {self.most}, not {count}")

    def cut(
        self, count: int | None = None, on: Elements = "triangles"
    ) -> Int[np.ndarray, " elements"]:
        """The part of each element, with `count` parts or else the default number.

        Args:
            count: From 1 to `most`.
            on: The file's `"vertices"` or `"faces"`, or the working `"triangles"`.
        """
        count = self.default if count is None else count
        self.check(count)
        part = np.arange(self.most)
        for leaf in range(count, self.most):
            part[leaf] = part[self._parent[leaf]]
        return part[self._leaf] if on == "triangles" else self.mapping.to_file(part[self._leaf], on)


def _merges(patches: Patches) -> tuple[Int[np.ndarray, "merges 2"], np.ndarray]:
    """In order: the larger region and the smaller, each named by a patch; and their difference."""
    area, between = patches.area.tolist(), _between(patches)
    # A strap that was modelled separately is no sliver, so only borders within a piece count.
    lengths = patches.length * np.equal(*patches.piece[patches.links])
    touching: list[dict[int, float]] = [{} for _ in area]
    for (first, second), length in zip(patches.links.T.tolist(), lengths.tolist(), strict=True):
        touching[first][second] = touching[second][first] = length
    perimeter = [sum(shared.values()) for shared in touching]

    def cost(first: int, second: int) -> float:
        total, weight = between[first][second]
        thin = _THIN * max(perimeter[first] / area[first], perimeter[second] / area[second])
        return total / weight / (1 + _SMALL / min(area[first], area[second]) + thin**2)

    queue = [(cost(first, second), first, second) for first, second in patches.links.T.tolist()]
    heapq.heapify(queue)
    merges, costs = [], []
    while queue:
        queued, kept, gone = heapq.heappop(queue)
        if gone not in touching[kept] or queued != cost(kept, gone):
            continue
        if area[kept] < area[gone]:
            kept, gone = gone, kept
        merges.append((kept, gone))
        costs.append(queued)
        area[kept] += area[gone]
        del between[kept][gone], between[gone][kept]
        for other, (total, weight) in between[gone].items():
            before = between[kept].get(other, (0.0, 0.0))
            between[kept][other] = between[other][kept] = before[0] + total, before[1] + weight
            del between[other][gone]
        perimeter[kept] += perimeter[gone] - 2 * touching[kept].pop(gone)
        del touching[gone][kept]
        for other, length in touching[gone].items():
            touching[kept][other] = touching[other][kept] = touching[kept].get(other, 0) + length
            del touching[other][gone]
        touching[gone] = {}
        for other in touching[kept]:
            heapq.heappush(queue, (cost(kept, other), kept, other))
    merges += _loose_merges(patches, np.array(merges, dtype=np.int64).reshape(-1, 2))
    costs += [np.inf] * (len(merges) - len(costs))
    return np.array(merges, dtype=np.int64).reshape(-1, 2), np.array(costs)


def _between(patches: Patches) -> list[dict[int, tuple[float, float]]]:
    """For each patch and each near it: their weighted difference, and the weight."""
    pairs, _ = patches.near(_REACH)
    difference = patches.difference(pairs).clip(max=_MOST_DIFFERENCE)
    difference += _OTHER_PIECE * np.not_equal(*patches.piece[pairs])
    weights = np.prod(patches.area[pairs], axis=0)
    between: list[dict[int, tuple[float, float]]] = [{} for _ in range(len(patches))]
    sums = zip((weights * difference).tolist(), weights.tolist(), strict=True)
    for (first, second), entry in zip(pairs.T.tolist(), sums, strict=True):
        between[first][second] = between[second][first] = entry
    return between


def _loose_merges(patches: Patches, merges: np.ndarray) -> list[tuple[int, int]]:
    """When only components are left, the smallest joins the nearest."""
    roots = np.setdiff1d(np.arange(len(patches)), merges[:, 1])
    group = connected(len(patches), *merges.T)
    region, more = roots[np.argsort(group[roots])][group], []
    for _ in roots[1:]:
        sizes = np.bincount(region, patches.area)
        gone = np.where(sizes > 0, sizes, np.inf).argmin()
        inside = region == gone
        distance, nearest = KDTree(patches.centre[~inside]).query(patches.centre[inside])
        region[inside] = kept = region[~inside][nearest[distance.argmin()]]
        more.append((int(kept), int(gone)))
    return more
