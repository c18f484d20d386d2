"""A file's vertices or faces as a graph, in which pieces that touch are joined.

Lengths are in the units of the working surface, on which the largest object has unit area.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int, Shaped
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from get_core.geometry import Geometry
from get_core.mesh import triangulate
from get_core.mesh.topology import areas, connected, lengths
from get_core.parts.dual import file_dual, placed, welded

TOUCHING = 0.01
"""The widest gap between two pieces that touch."""
_WIDEST_ELEMENT = 0.15
_TINY = 1e-15


@dataclass(frozen=True, eq=False)
class Elements:
    area: Float[np.ndarray, " elements"]
    centres: Float[np.ndarray, "elements 3"]
    links: Int[np.ndarray, "2 links"]
    """Each pair of neighbours, once."""
    length: Float[np.ndarray, " links"]

    def regions(self, labels: Shaped[np.ndarray, " elements"]) -> Int[np.ndarray, " elements"]:
        """Number the connected regions that have one label each."""
        return connected(len(labels), *self.links[:, np.equal(*labels[self.links])])

    def total(self, regions: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """For each element, the area of those in its region that are `among` the chosen."""
        return np.bincount(regions, self.area * among)[regions]

    def nearest(
        self, sources: Bool[np.ndarray, " elements"], limit: float, within: np.ndarray | None = None
    ) -> Int[np.ndarray, " elements"]:
        """The nearest source along the surface, or −1 if none is as near as `limit`.

        With `within`, a path stays inside one of those regions.
        """
        kept = slice(None) if within is None else np.equal(*within[self.links])
        shape, starts = (len(sources),) * 2, np.flatnonzero(sources)
        if not len(starts):
            return np.full(len(sources), -1)
        graph = csr_array((self.length[kept], tuple(self.links[:, kept].astype(np.int32))), shape)
        found = dijkstra(graph, False, starts, return_predecessors=True, limit=limit, min_only=True)
        return found[2].clip(-1)


def elements_of(geometry: Geometry, on: str) -> Elements:
    mesh, surface = geometry.mesh, geometry.surface
    if on == "faces":
        dual, (triangles, face) = file_dual(mesh, surface), triangulate(mesh)
        # Not the dual's own, in which an object that was left out may shrink to a point.
        area = np.bincount(face, areas(placed(mesh, surface), triangles))
        centres, links = dual.centre, dual.links
    else:
        centres, triangles = placed(mesh, surface), triangulate(mesh)[0]
        area = np.bincount(triangles.ravel(), areas(centres, triangles).repeat(3) / 3, len(centres))
        sides = np.stack([triangles.ravel(), triangles[:, [1, 2, 0]].ravel()])
        links = np.c_[sides, np.stack([np.arange(len(area)), welded(mesh, surface)])]
    count = len(area)
    links = np.hstack([links, *_contacts(centres, area, connected(count, *links))])
    links = np.stack(np.divmod(np.unique(links.min(0) * count + links.max(0)), count))
    return Elements(area + _TINY, centres, links, lengths(np.subtract(*centres[links])) + _TINY)


def _contacts(centres: np.ndarray, area: np.ndarray, piece: np.ndarray) -> Iterator[np.ndarray]:
    """Links from each element to the nearest on other pieces, if they touch.

    Any two pieces differ in some bit of their numbers, so a few searches serve for all pairs.
    """
    radius = np.sqrt(area) / 2
    for bit in range(int(piece.max()).bit_length()):
        halves = [np.flatnonzero((piece >> bit) % 2 == side) for side in (0, 1)]
        for ours, theirs in (halves, halves[::-1]):
            bound = TOUCHING + min(2 * radius.max(), _WIDEST_ELEMENT)
            gap, found = KDTree(centres[theirs]).query(centres[ours], distance_upper_bound=bound)
            near = np.isfinite(gap)
            pairs = np.stack([ours[near], theirs[found[near]]])
            yield pairs[:, gap[near] < TOUCHING + radius[pairs].sum(0)]
