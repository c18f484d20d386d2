"""What a view asks to have drawn on the surface. Plain data, in the working mesh's units."""

from dataclasses import dataclass, field

import numpy as np

from viewer.results import Canvas
from viewer.results.canvas import Coated
from viewer.theme import Colour
from viewer.widgets import Scale


@dataclass(frozen=True, eq=False)
class Dots:
    points: np.ndarray
    colour: Colour | np.ndarray
    """One colour, or one for each point."""
    radius: float


@dataclass(frozen=True, eq=False)
class Arrows:
    """Flat arrows that lie in the tangent plane. Polyscope's own have heads too small to read."""

    points: np.ndarray
    vectors: np.ndarray
    normals: np.ndarray
    colour: Colour
    radius: float
    """Half the width of the shaft."""
    outline: Colour | None = None


@dataclass(frozen=True, eq=False)
class Lines:
    points: np.ndarray
    edges: np.ndarray
    colour: Colour
    radius: float
    shows_through: bool = False
    """For one path `through` its points: whether it is dotted where the mesh hides it."""

    @staticmethod
    def through(points: np.ndarray, colour: Colour, radius: float) -> "Lines":
        return Lines(points, np.arange(len(points) - 1)[:, None] + [0, 1], colour, radius)

    @staticmethod
    def of_segments(segments: np.ndarray, colour: Colour, radius: float) -> "Lines":
        edges = np.arange(2 * len(segments)).reshape(-1, 2)
        return Lines(segments.reshape(-1, 3), edges, colour, radius)


@dataclass(frozen=True, eq=False)
class Solid:
    """A mesh of one colour, which takes no clicks."""

    points: np.ndarray
    faces: np.ndarray
    colour: Colour


Mark = Dots | Arrows | Lines | Solid | Coated
"""Those that are `Coated` are drawn in place of the mesh."""


@dataclass(frozen=True)
class Title:
    """Whose answer a picture shows, and what a symmetry test did to it."""

    name: str
    kind: str
    """What sort of model it is, to begin a line."""
    words: str
    count: str
    colour: Colour

    @property
    def whose(self) -> str:
        return f"{self.kind} ({self.name})"

    @property
    def outcome(self) -> str:
        return f"{self.words}: {self.count}"


@dataclass(eq=False)
class Picture:
    colours: np.ndarray
    """Of each drawn vertex, or of each triangle if `on_faces`."""
    marks: dict[str, Mark] = field(default_factory=dict)
    scale: Scale | None = None
    key: list[tuple[str, Colour]] = field(default_factory=list)
    """The legend's named colours."""
    arrow_key: list[tuple[str, Colour]] = field(default_factory=list)
    """The same for arrows, which must not be mistaken for classes of a like colour."""
    caption: str = ""
    title: Title | None = None
    occupied: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    """Samples where the view has enough to show, and the overlay of frames keeps away."""
    has_own_frames: bool = False
    """Whether its arrows would be lost among a gauge test's frames, so that it draws its own."""
    wireframe: bool = False
    twin: "Picture | None" = None
    """A second picture of the same mesh. `Stage.split` says where it goes."""
    canvas: Canvas | None = None
    """What a result is painted on. None is for a picture that only the working mesh can carry."""
    margins: np.ndarray | None = None
    """With these, colours are not blended. They meet in a line, as `Division.margins` says."""
    face_colours: np.ndarray | None = None
    """With `margins`: the colour of each triangle, which is drawn in place of `colours`."""
    on_faces: bool = False

    def paint(self, where: np.ndarray, name: str, colour: Colour) -> None:
        """Colour some vertices, and name the colour in the legend."""
        self.colours[where] = colour
        self.key.append((name, colour))
        if self.margins is not None:
            # Or a painted vertex beside a border would be too small to see.
            self.margins[where] = self.margins[where].clip(np.median(self.margins))
        if self.face_colours is not None and self.canvas is not None:
            chosen = np.zeros(len(self.colours), bool)
            chosen[where] = True
            self.face_colours[chosen[self.canvas.faces].sum(1) > 1] = colour
