"""What this workspace's jobs send to the window."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from viewer.results import Canvas

if TYPE_CHECKING:
    from get_core.data.accepted import Faces
    from get_core.parts import Elements, Hierarchy, Walker


@dataclass(frozen=True, eq=False)
class Start:
    """Labels to start from: one for each of a surface's elements, or −1."""

    labels: np.ndarray
    names: dict[int, str]
    """By label. Empty if the numbers are the folder's own."""
    faces: np.ndarray
    """The same on the file's faces, where they are exact."""
    doubt: np.ndarray | None = None
    """From a segmenter: at each element, the chance that it gives to the other classes."""


@dataclass(frozen=True)
class FileCheck:
    """How an accepted label file fits its mesh as that is now."""

    outdated: bool = False
    notice: str = ""


@dataclass(frozen=True, eq=False)
class PaintSurface:
    """A mesh as it is painted. Its elements are the file's faces or, if those are too many to
    draw, the working triangles. Half-edge 3t + k leaves corner k of the drawn triangle t.
    """

    on: "Elements"
    count: int
    """Of the elements."""
    points: np.ndarray
    """In the working mesh's units."""
    triangles: np.ndarray
    """Those that are drawn."""
    element: np.ndarray
    """That each drawn triangle belongs to."""
    across: np.ndarray
    """For each half-edge, another on the same edge; at an open edge, itself."""
    walker: "Walker"
    hierarchy: "Hierarchy"
    digest: str
    """Changes if the elements do."""
    ambiguous: bool
    """Whether the file has as many vertices as faces, so that labels must say what they are on."""
    labels_inside: bool
    """Whether the mesh's file holds labels itself."""
    faces: "Faces"
    """Of the file, for the record that is kept with its labels."""
    face_centres: np.ndarray | None = None
    """Of the file's faces, if they are not the elements."""
    hidden: np.ndarray | None = None
    """Which of those no stroke can reach, as they are set aside or lie deep under a skin."""
    check: FileCheck = FileCheck()

    @cached_property
    def corners(self) -> np.ndarray:
        """Triangles × 3 × 3."""
        return self.points[self.triangles]

    @cached_property
    def centres(self) -> np.ndarray:
        return self.corners.mean(1)

    @cached_property
    def sizes(self) -> np.ndarray:
        """From each triangle's centre to its furthest corner."""
        return np.linalg.norm(self.corners - self.centres[:, None], axis=2).max(1)

    @cached_property
    def areas(self) -> np.ndarray:
        sides = self.corners[:, 1:] - self.corners[:, :1]
        return np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Triangles × 3."""
        return self.across.reshape(-1, 3) // 3

    @cached_property
    def steps(self) -> np.ndarray:
        """From each triangle's centre to those of its neighbours."""
        return np.linalg.norm(self.centres[self.neighbours] - self.centres[:, None], axis=2)

    @cached_property
    def canvas(self) -> Canvas:
        starts, halves = self.triangles.ravel(), np.arange(self.triangles.size)
        # Two triangles that are wound alike run along their edge in opposite directions.
        alike = (self.across == halves) | (starts != starts[self.across])
        return Canvas(
            self.points,
            self.triangles,
            np.zeros(0, int),
            csr_array((0, 0)),
            oriented=bool(alike.all()),
        )


EARLY_FILE = "early.safetensors"


@dataclass
class Taught:
    """What came of the last teaching."""

    model: str | None = None
    """Its path from the folder's root."""
    meshes: int = 0
    """How many it learned from."""
    doubts: dict[str, float] = field(default_factory=dict)
    """`Prediction.uncertainty` of each mesh that had no labels then."""
    outdated: list[str] = field(default_factory=list)
    """The meshes that were left out, as they had changed since they were accepted."""

    @property
    def early(self) -> bool:
        """Whether the model is from before the end of its teaching."""
        return (self.model or "").endswith(EARLY_FILE)
