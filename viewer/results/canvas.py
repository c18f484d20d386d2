"""The meshes that results are painted on, and what is painted there."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Triangles:
    vertices: np.ndarray
    faces: np.ndarray


@dataclass(frozen=True, eq=False)
class Canvas(Triangles):
    """A mesh that results can be painted on: the working mesh, or the file's own under a skin."""

    file_vertex: np.ndarray
    """The file's vertex at, or nearest to, each of its own."""
    lift: csr_array
    """Its vertices × samples: interpolates values at the samples."""
    file_face: np.ndarray | None = None
    """On the file's own mesh: the file's face that each triangle is a part of."""
    oriented: bool = False
    """Whether its triangles are known to be wound alike, as the working mesh's always are."""


@dataclass(frozen=True, eq=False)
class Coated:
    """A `get_core.mesh.appearance.Coat`, whose import would load the readers into the window."""

    points: np.ndarray
    faces: np.ndarray
    colours: np.ndarray
    uv: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Division:
    """A canvas in classes or parts: a label for each of its vertices, or −1."""

    labels: np.ndarray
    margins: np.ndarray
    """How far each vertex's label is ahead. A border divides an edge in the ratio of these."""
    triangles: np.ndarray | None = None
    """A label for each triangle, if the borders run along the edges."""

    @staticmethod
    def of(scores: np.ndarray, triangles: np.ndarray | None = None) -> "Division":
        """From vertices × labels, of which the highest wins."""
        best = np.sort(scores, axis=1)[:, -2:]
        return Division(scores.argmax(1), best[:, -1] - best[:, 0], triangles)

    @property
    def count(self) -> int:
        return 1 + int(max(x.max() for x in (self.labels, self.triangles) if x is not None))


@dataclass(frozen=True, eq=False)
class Spread:
    """Rows of values at the samples, and at the vertices of each canvas."""

    samples: np.ndarray
    working: np.ndarray
    own: np.ndarray | None
