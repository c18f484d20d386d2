"""A mesh while it is being mended, and the account of what was wrong with it."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int

from get_core._support.errors import InputError
from get_core.mesh.topology import areas, edge_lengths, group_rows
from get_core.mesh.types import Repair

# By kind, in the order of the report: the message, and what it counts (one, several).
_MESSAGES = {
    "repeated vertices": ("welded {}", "repeated vertex", "repeated vertices"),
    "unreferenced vertices": ("left out {}", "unreferenced vertex", "unreferenced vertices"),
    "zero-area faces": ("removed {}", "zero-area face", "zero-area faces"),
    "doubled faces": ("removed {}", "doubled face", "doubled faces"),
    "non-manifold edges": ("separated {}", "non-manifold edge", "non-manifold edges"),
    "non-manifold vertices": ("split {}", "non-manifold vertex", "non-manifold vertices"),
    "not orientable": ("cut open along {}, as the surface cannot be oriented", "edge", "edges"),
    "winding": ("turned {} outward", "face", "faces"),
    "holes": ("filled {}", "small hole", "small holes"),
    "debris": ("left out {}", "speck of debris", "specks of debris"),
    "too many components": ("left out the {}", "smallest component", "smallest components"),
    "loose triangles": (
        "found {} that share no edge, so results mean little",
        "triangle",
        "triangles",
    ),
}
_FARTHEST = 1e30


@dataclass(frozen=True, eq=False)
class Manifold:
    """A draft's faces as an oriented manifold. A point where fans meet is several vertices."""

    faces: Int[np.ndarray, "triangles 3"]
    point: Int[np.ndarray, " vertices"]
    """The draft's point at each vertex, in rising order."""
    component: Int[np.ndarray, " vertices"]
    border: Int[np.ndarray, "edges 2"]
    """Edges with one triangle, directed as that triangle has them."""
    outside_guessed: bool


class Draft:
    """Triangles over points. The first points are the file's vertices; repairs may add more.

    A file's point `x` lies at `(x - origin) / unit`, which keeps any unit and any distance from
    the origin clear of overflow and cancellation.
    """

    def __init__(
        self,
        vertices: Float[np.ndarray, "vertices 3"],
        faces: np.ndarray,
        elsewhere: np.ndarray | None = None,
    ) -> None:
        """`elsewhere` are faces that were set aside, whose vertices are not unreferenced."""
        self.faces = self.file_faces = faces
        self.file_count = len(vertices)
        self.merged_into = np.arange(len(vertices))
        self.debris = faces[:0]
        """The triangles of specks, fins and surplus components, which a skin may still cover."""
        self._faults: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {}
        used = np.bincount(faces.ravel(), minlength=len(vertices)) > 0
        unused = np.flatnonzero(~used)
        if elsewhere is not None:
            unused = np.setdiff1d(unused, elsewhere)
        self.note("unreferenced vertices", unused[:, None])
        # Medians, because debris may lie arbitrarily far away.
        self.origin = np.quantile(vertices[used], 0.5, axis=0, method="lower")
        with np.errstate(over="ignore"):
            shifted = vertices - self.origin
            reach = np.abs(shifted[used]).max(axis=1)
            if not reach.any():
                raise InputError("has no surface: all its vertices are at one point")
            self.unit = float(np.quantile(reach[reach > 0], 0.5, method="lower"))
            if not 1e-290 < self.unit < 1e290:
                raise InputError(f"has a size of {self.unit:.0e}, too extreme to compute with")
            self.points = np.clip(shifted / self.unit, -_FARTHEST, _FARTHEST)
        size = np.sqrt(areas(self.points, faces).sum())
        longest = edge_lengths(self.points, faces).max(axis=1)
        typical = np.median(longest[longest > 0]) if longest.any() else 0
        self.tolerance = max(min(1e-5 * size, 2e-3 * typical), 1e-12)
        """Points nearer than this are one point. It does not depend on pose or numbering."""

    def note(self, kind: str, items: np.ndarray, places: np.ndarray | None = None) -> None:
        """Record faults, each a row of points. One that is found twice counts once."""
        if len(items):
            entry = (np.sort(items, axis=1), (items if places is None else places).ravel())
            self._faults.setdefault(kind, []).append(entry)

    def found(self, kind: str) -> bool:
        return kind in self._faults

    def drop(self, unwanted: Bool[np.ndarray, " triangles"], kind: str) -> None:
        """Remove triangles for a fault."""
        self.note(kind, self.faces[unwanted])
        self.faces = self.faces[~unwanted]

    def merge(self, into: Int[np.ndarray, " points"]) -> None:
        """Replace each point by another."""
        self.faces = into[self.faces]
        self.debris = into[self.debris]
        self.merged_into = into[self.merged_into]

    def note_pinches(self, manifold: Manifold) -> None:
        """Record the points that were split, but for those on an edge that is on record."""
        pinched = manifold.point[1:][np.diff(manifold.point) == 0]
        for kind in ("non-manifold edges", "not orientable"):
            for _, places in self._faults.get(kind, ()):
                pinched = np.setdiff1d(pinched, places)
        self.note("non-manifold vertices", pinched[:, None])

    def repairs(self) -> tuple[Repair, ...]:
        """One entry for each kind of fault that was found."""
        repairs = []
        for kind, (message, one, several) in _MESSAGES.items():
            if kind in self._faults:
                items, places = map(np.concatenate, zip(*self._faults[kind], strict=True))
                count = np.count_nonzero(group_rows(items) == np.arange(len(items)))
                what = f"{count:,} {one if count == 1 else several}"
                where = np.flatnonzero(np.bincount(places)[: self.file_count])
                repairs.append(Repair(kind, message.format(what), where))
        return tuple(repairs)
