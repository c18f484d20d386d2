"""Cover a surface with small patches that do not straddle the borders between parts.

There are about as many on every mesh, so what is computed on them neither slows down nor changes
with the number of triangles.
"""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array, triu
from scipy.sparse.csgraph import dijkstra

from get_core._support.errors import InputError
from get_core.mesh import Mesh, Surface
from get_core.mesh.topology import area_vectors, connected, lengths
from get_core.parts.dual import one_hot, sum_rows, surface_dual
from get_core.parts.mapping import Mapping

_SPREAD = 3e-7
"""The most that one merge may add to the patches' variance, on a surface of unit area."""
_DESCRIPTOR, _NORMAL = 0.04, 0.015
"""The lengths that a unit of descriptor and of normal count for."""


class Patches:
    """All that automatic parts and spreading need to know of a mesh. It holds only arrays.

    Args:
        mesh: As its file has it.
        surface: Its working mesh.
        descriptors: The output of the model `parts` at the working vertices.
    """

    def __init__(
        self, mesh: Mesh, surface: Surface, descriptors: Float[np.ndarray, "working columns"]
    ) -> None:
        if not np.isfinite(descriptors).all():
            raise InputError(f"{mesh.name}: the model's output is not finite")
        self.mapping, self.dual = Mapping(mesh, surface), surface_dual(surface)
        self.triangle_descriptors = descriptors[surface.faces].mean(1)
        dual, piece = self.dual, self.mapping.piece
        normals = area_vectors(surface.vertices, surface.faces) / dual.area[:, None]
        features = np.c_[dual.centre, _DESCRIPTOR * self.triangle_descriptors, _NORMAL * normals]
        within = dual.within(piece).links
        self.patch = _ward(features, dual.area, within, _SPREAD * dual.area.sum())
        """The patch of each working triangle."""
        self.area = np.bincount(self.patch, dual.area)
        self.centre = self._means(dual.centre)
        self.descriptors = self._means(self.triangle_descriptors)
        self.piece, self.component = np.empty((2, len(self)), dtype=np.int64)
        self.piece[self.patch] = piece
        self.component[self.patch] = surface.component[surface.faces[:, 0]]

        shared, bent = self._across(dual.length), self._across(dual.length * dual.concavity)
        self.links = np.array(shared.nonzero())
        """Each pair of patches that touch, once."""
        self.length = _at(shared, self.links)
        self.concavity = _at(bent, self.links) / self.length
        self.gap = lengths(np.subtract(*self.centre[self.links])) + 1e-9

    def __len__(self) -> int:
        return len(self.area)

    def near(self, reach: float) -> tuple[Int[np.ndarray, "2 pairs"], Float[np.ndarray, " pairs"]]:
        """The pairs that touch or lie within `reach` along the surface, and how far apart."""
        steps = csr_array((self.gap.clip(max=reach), tuple(self.links)), (len(self),) * 2)
        pairs, gaps = [], []
        for some in np.array_split(np.arange(len(self)), len(self) // 500 + 1):
            distance = dijkstra(steps, directed=False, indices=some, limit=reach)
            row, other = np.nonzero(np.isfinite(distance) & (some[:, None] < np.arange(len(self))))
            pairs.append([some[row], other])
            gaps.append(distance[row, other])
        return np.concatenate(pairs, axis=1), np.concatenate(gaps)

    def difference(self, pairs: Int[np.ndarray, "2 pairs"]) -> Float[np.ndarray, " pairs"]:
        """The distance between descriptors. At 1, the odds of being on one part are even."""
        return np.linalg.norm(np.subtract(*self.descriptors[pairs]), axis=1)

    def _means(self, rows: np.ndarray) -> np.ndarray:
        return sum_rows(self.patch, rows * self.dual.area[:, None], len(self)) / self.area[:, None]

    def _across(self, values: Float[np.ndarray, " links"]) -> csr_array:
        members = one_hot(self.patch, len(self))
        return csr_array(triu(members.T @ self.dual.matrix(values) @ members, 1))


def _at(matrix: csr_array, places: np.ndarray) -> np.ndarray:
    return matrix[places[0], places[1]] if places.size else np.zeros(0)


def _ward(features: np.ndarray, area: np.ndarray, links: np.ndarray, limit: float) -> np.ndarray:
    """Ward's clustering of neighbours. Each round merges all that are each other's best choice."""
    group, rng = np.arange(len(area)), np.random.default_rng(0)
    while True:
        first, second = links
        offset = features[first] - features[second]
        cost = np.einsum("lx,lx->l", offset, offset) / (1 / area[first] + 1 / area[second])
        # Ties are shuffled, or a regular grid would merge one pair in each round.
        cheap = rng.permutation(np.flatnonzero(cost < limit))
        if not len(cheap):
            return group
        first, second = links[:, cheap[np.argsort(cost[cheap])]]
        rank, best = np.arange(len(cheap)), np.full(len(area), len(cheap))
        np.minimum.at(best, first, rank)
        np.minimum.at(best, second, rank)
        mutual = (best[first] == rank) & (best[second] == rank)
        merged = connected(len(area), first[mutual], second[mutual])
        count = merged.max() + 1
        features, area = (
            sum_rows(merged, features * area[:, None], count),
            np.bincount(merged, area),
        )
        features /= area[:, None]
        group, links = merged[group], np.sort(merged[links], axis=0)
        links = links[:, links[0] != links[1]]
        links = np.array(csr_array((np.ones(links.shape[1]), tuple(links)), (count,) * 2).nonzero())
