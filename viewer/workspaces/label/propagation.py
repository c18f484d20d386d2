"""The labels of a whole mesh, from what was painted and what the work started from.

With nothing to start from, the random walker spreads the paint. Otherwise the start holds, except
at paint that contradicts it. A stroke takes only the gap between itself and a near border of its
class. A dot spreads, and the further the deeper in a region it lies: in the middle of a leg, it
takes the leg. Lengths are on a surface of unit area.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from viewer.workspaces.label.results import PaintSurface

_LARGEST_DOT = 0.1
"""Paint is a dot if it is no wider than this, nor than its distance from a border."""
_LEAST_REACH, _MOST_REACH = 0.02, 0.4
_REACH_PER_DEPTH = 3.0
_MOST_OF = 0.5
"""A dot that reaches this share of a region reaches its far side too."""
_MIDDLE = 0.25
"""Unless it lies nearer to the border than this share of the region's depth."""
_WIDEST_GAP = 0.08
_DETOUR = 1.4
"""A way from triangle to triangle zigzags, and so may be this much longer than a straight one."""


class Propagation:
    def __init__(self, surface: PaintSurface, start: np.ndarray) -> None:
        self.surface, self.start = surface, start
        self._start = start[surface.element]
        """On the drawn triangles, as are all private arrays."""
        self._reaches: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}

    def labels(self, painted: np.ndarray) -> np.ndarray:
        """All are −1 if there is neither paint nor a start."""
        surface, start, paint = self.surface, self.start, painted[self.surface.element]
        contrary = (paint >= 0) & (self._start >= 0) & (paint != self._start)
        taken, near = np.full(surface.count, -1), np.zeros(surface.count, bool)
        strokes, dot_classes = contrary.copy(), []
        for dot in self._dots(paint, contrary):
            strokes[dot], label = False, paint[dot[0]]
            dot_classes.append(label)
            reached, covered = self._reach(dot)
            near[surface.element[reached]] = True
            # The walker would give a dot only a blotch, as the whole border pulls against it.
            if np.isin(paint[covered], (-1, label)).all():
                taken[surface.element[covered]] = label
        for label in np.unique(paint[strokes]):
            taken[surface.element[self._gap(strokes & (paint == label), label)]] = label
        fixed = np.where(painted >= 0, painted, taken)
        in_doubt = near & (fixed < 0)
        given = np.where(fixed >= 0, fixed, np.where(in_doubt, -1, start))
        if given.min() >= 0 or given.max() < 0:
            return given
        spread = surface.walker.spread(given, surface.on)
        return np.where(in_doubt & ~np.isin(spread, dot_classes), start, spread)

    def _dots(self, paint: np.ndarray, contrary: np.ndarray) -> Iterator[np.ndarray]:
        """The triangles of each dot that contradicts the start."""
        if not contrary.any():
            return
        surface = self.surface
        joined = self._graph(self._alike(paint) & (paint >= 0)[:, None])
        piece = connected_components(joined, directed=False)[1]
        marked = np.flatnonzero(np.isin(piece, piece[contrary]))
        marked = marked[np.argsort(piece[marked], kind="stable")]
        for own in np.split(marked, np.flatnonzero(np.diff(piece[marked])) + 1):
            width = np.linalg.norm(np.ptp(surface.centres[own], axis=0))
            one_face = np.ptp(surface.element[own]) == 0
            if one_face or width <= min(_LARGEST_DOT, self._depth[own].min()):
                yield own

    def _reach(self, dot: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The triangles that a dot reaches in its regions, and those of the regions it covers."""
        if (key := dot.tobytes()) not in self._reaches:
            depth, region, areas = self._depth[dot].max(), self._regions, self.surface.areas
            reach = min(_LEAST_REACH + _REACH_PER_DEPTH * depth, _MOST_REACH)
            distance = dijkstra(self._within_parts, indices=dot, min_only=True, limit=reach)
            reached = np.isfinite(distance)
            most = np.bincount(region, areas * reached) > _MOST_OF * np.bincount(region, areas)
            covered = most[region]
            if covered.any() and depth < _MIDDLE * self._depth[covered].max():
                covered[:] = False
            self._reaches[key] = np.flatnonzero(reached | covered), np.flatnonzero(covered)
        return self._reaches[key]

    def _gap(self, strokes: np.ndarray, label: int) -> np.ndarray:
        """The triangles on the way from these strokes to a near border of their class."""
        start, graph = self._start, self._within_classes
        border = np.flatnonzero((start != label) & (start[self.surface.neighbours] == label).any(1))
        if not len(border):
            return border
        to_class = dijkstra(graph, indices=border, min_only=True, limit=_WIDEST_GAP)
        if not len(sources := np.flatnonzero(strokes & np.isfinite(to_class))):
            return sources
        to_stroke, _, source = dijkstra(
            graph, indices=sources, min_only=True, limit=_WIDEST_GAP, return_predecessors=True
        )
        near = np.flatnonzero(np.isfinite(to_stroke))
        way, direct = to_stroke[near] + to_class[near], to_class[source[near]]
        slack = self.surface.steps[near].max(1)
        return near[(to_class[near] < direct) & (way <= _DETOUR * direct + slack)]

    @cached_property
    def _depth(self) -> np.ndarray:
        """From each triangle to the border of its region."""
        if not len(border := np.flatnonzero(~self._alike(self._start).all(1))):
            return np.full(len(self._start), np.inf)
        return dijkstra(self._within_classes, indices=border, min_only=True)

    @cached_property
    def _within_classes(self) -> csr_array:
        return self._graph(self._alike(self._start))

    @cached_property
    def _within_parts(self) -> csr_array:
        parts = self.surface.hierarchy.cut(None, self.surface.on)[self.surface.element]
        return self._graph(self._alike(self._start) & self._alike(parts))

    @cached_property
    def _regions(self) -> np.ndarray:
        """Each has one class, and lies in one automatic part."""
        return connected_components(self._within_parts, directed=False)[1]

    def _alike(self, labels: np.ndarray) -> np.ndarray:
        """Triangles × 3: whether each neighbour has the same label."""
        return labels[self.surface.neighbours] == labels[:, None]

    def _graph(self, kept: np.ndarray) -> csr_array:
        entries = (
            self.surface.steps[kept],
            self.surface.neighbours[kept],
            np.r_[0, kept.sum(1).cumsum()],
        )
        return csr_array(entries, shape=(len(kept), len(kept)))
