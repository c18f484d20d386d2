"""The labels of a whole mesh, from what was painted and what the work started from.

With nothing to start from, the random walker spreads the paint. Otherwise the start holds, except
round paint that contradicts it. The deeper in a region that paint lies, the further it may spread:
a stroke along a border only moves the border, and a click in the middle of a leg takes the leg.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from viewer.workspaces.label.results import Sheet

_LEAST_REACH, _MOST_REACH = 0.02, 0.4
"""On a surface of unit area."""
_REACH_PER_DEPTH = 3.0
_MOST_OF = 0.5
"""Paint that reaches this share of a region reaches its far side too."""


class Follower:
    def __init__(self, sheet: Sheet, start: np.ndarray) -> None:
        self.sheet, self.start = sheet, start

    def labels(self, painted: np.ndarray) -> np.ndarray:
        """All are −1 if there is neither paint nor a start."""
        sheet, start = self.sheet, self.start
        contrary = (painted >= 0) & (start >= 0) & (painted != start)
        near, covered = self._round(contrary)
        painted = self._filled(painted, covered)
        in_doubt = near & (painted < 0)
        given = np.where(painted >= 0, painted, np.where(in_doubt, -1, start))
        if given.min() >= 0 or given.max() < 0:
            return given
        spread = sheet.walker.spread(given, sheet.on)
        return np.where(in_doubt & ~np.isin(spread, painted[contrary]), start, spread)

    def _filled(self, painted: np.ndarray, regions: np.ndarray) -> np.ndarray:
        """Each of these regions is painted whole, if it has paint of one class only.

        The walker would give a dot only a blotch, as the region's whole border pulls against it.
        """
        filled = painted.copy()
        for region in regions:
            elements = self.sheet.element[self._regions == region]
            own = painted[elements]
            if len(classes := np.unique(own[own >= 0])) == 1:
                filled[elements] = classes[0]
        return filled

    def _round(self, contrary: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The elements within reach of these, in the same region and automatic part.

        Also the regions that are reached whole.
        """
        sheet = self.sheet
        found, covered = np.zeros(sheet.count, bool), np.zeros(0, bool)
        if len(sources := np.flatnonzero(contrary[sheet.element])):
            reach = (_LEAST_REACH + _REACH_PER_DEPTH * self._depth[sources]).clip(max=_MOST_REACH)
            # One more node leads to every source: the less its reach, the longer the way.
            graph, count = self._within_parts, len(sheet.element)
            entries = (
                np.r_[graph.data, _MOST_REACH - reach],
                np.r_[graph.indices, sources],
                np.r_[graph.indptr, graph.nnz + len(sources)],
            )
            graph = csr_array(entries, shape=(count + 1, count + 1))
            distance = dijkstra(graph, indices=count, limit=_MOST_REACH)[:-1]
            reached, region = np.isfinite(distance), self._regions
            areas = np.bincount(region, sheet.areas * reached), np.bincount(region, sheet.areas)
            covered = areas[0] > _MOST_OF * areas[1]
            found[sheet.element[reached | covered[region]]] = True
        return found, np.flatnonzero(covered)

    @cached_property
    def _depth(self) -> np.ndarray:
        """From each triangle to the border of its region."""
        same = self._alike(self.start)
        if not len(border := np.flatnonzero(~same.all(1))):
            return np.full(len(same), np.inf)
        limit = _MOST_REACH / _REACH_PER_DEPTH
        return dijkstra(self._graph(same), indices=border, min_only=True, limit=limit)

    @cached_property
    def _within_parts(self) -> csr_array:
        parts = self.sheet.hierarchy.cut(None, self.sheet.on)
        return self._graph(self._alike(self.start) & self._alike(parts))

    @cached_property
    def _regions(self) -> np.ndarray:
        return connected_components(self._within_parts, directed=False)[1]

    def _alike(self, labels: np.ndarray) -> np.ndarray:
        """Triangles × 3: whether each neighbour has the same label."""
        own = labels[self.sheet.element]
        return own[self.sheet.neighbours] == own[:, None]

    def _graph(self, kept: np.ndarray) -> csr_array:
        entries = (
            self.sheet.steps[kept],
            self.sheet.neighbours[kept],
            np.r_[0, kept.sum(1).cumsum()],
        )
        return csr_array(entries, shape=(len(kept), len(kept)))
