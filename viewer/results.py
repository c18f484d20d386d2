"""What the worker sends to the window: NumPy arrays and plain values, so no torch comes along.

Tangent vectors are complex numbers in the frames as loaded, and angles are in radians.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from get_core.quantities import Quantity
from get_core.shipped import locate
from get_core.task_names import TaskName
from viewer.state import Given, Overrides, Pose

if TYPE_CHECKING:  # It would add to the start-up time.
    from get_core.parts import Hierarchy


def name_model(path: Path) -> str:
    """Every run keeps a `model.safetensors`, so that one goes by its folder's name."""
    return (path.name == "model.safetensors" and path.parent.resolve().name) or path.stem


@dataclass(frozen=True)
class Factory:
    """A function in a user's Python file that returns a module."""

    path: Path
    function: str


@dataclass(frozen=True)
class Source:
    """All that a worker needs to rebuild a scene, also one that has just been restarted."""

    mesh: str
    model: str
    flip: bool
    device: str
    stamps: tuple[tuple[Path, int], ...]
    """The mesh's and the model's file, with the times at which they were last written."""
    pickled: bytes | None = field(default=None, repr=False)
    """A model from `viewer.show`, or a `Factory` from the command. It never comes from a file."""
    overrides: Overrides = ()
    signals: Given = ()
    arrays: bytes | None = field(default=None, repr=False)
    """The pickled signals that `viewer.show` was handed. They count as the mesh's own."""

    @staticmethod
    def of(
        mesh: str,
        model: str,
        flip: bool,
        device: str,
        pickled: bytes | None = None,
        overrides: Overrides = (),
    ) -> "Source":
        def stamp(path: Path) -> tuple[Path, int]:
            return path, path.stat().st_mtime_ns

        first = stamp(locate("mesh", mesh))
        second = stamp(locate("model", model)) if pickled is None else (Path(model), 0)
        return Source(mesh, model, flip, device, (first, second), pickled, overrides)

    @property
    def model_name(self) -> str:
        return name_model(self.stamps[1][0])

    @property
    def network(self) -> tuple:
        """Equal for sources with the same model, set up in the same way."""
        return self.stamps[1], self.pickled, self.overrides


@dataclass(frozen=True, eq=False)
class Level:
    """A `get_core.geometry.Level`, with `sample` the fine sample that each of its points is."""

    sample: np.ndarray
    offsets: np.ndarray
    neighbour: np.ndarray
    log_map: np.ndarray
    transport_angle: np.ndarray
    radius: float


@dataclass(frozen=True, eq=False)
class Layer:
    """One attention layer's record. All but `uniform` and `norms` have a column for each head."""

    name: str
    coarse: bool
    weights: np.ndarray
    uniform: np.ndarray
    received: np.ndarray
    entropy: np.ndarray
    norms: np.ndarray
    """The RMS of each output field over its directions, at each point."""
    ranges: dict[str, tuple[float, float]]
    """Colour scales that hold nearly all values of all heads and points."""


@dataclass(frozen=True)
class ModelInfo:
    name: str
    task: TaskName
    class_names: tuple[str, ...]
    class_labels: tuple[int, ...]
    """The number that stands for each class in label files."""
    signals: tuple[Quantity, ...]
    targets: tuple[Quantity, ...]
    ideal_flow: bool
    """Whether it predicts what `get_core.analysis.ideal_flow` solves for."""
    order: int
    drifts: bool
    """Whether it is built to be exact for C_N gauges only, as the paper's model is."""
    parameters: int
    device: str
    trained_on: str
    notes: str
    limits: str
    blocks: tuple[str, ...]
    """The modules that can be muted."""
    transport_rules: tuple[str, ...]
    """Those that can be put in place of its own."""
    skin: bool
    """This and the next two are its own settings, before any override."""
    fill_holes: bool
    drop_floor: bool


@dataclass(frozen=True, eq=False)
class Truth:
    """A label file. `classes` has a model class for each of the file's vertices, or −1.

    For a model of parts, they are the connected regions of the labels.
    """

    name: str
    classes: np.ndarray
    accuracy: float
    on: str
    path: str
    rand_error: float | None = None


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
class Refined:
    """Each canvas with refined borders, and how they score."""

    working: Division
    own: Division | None
    truth: Truth | None

    def on(self, scene: "Scene", canvas: Canvas) -> Division:
        return self.own if canvas is scene.own and self.own is not None else self.working


@dataclass(frozen=True, eq=False)
class Spread:
    """Rows of values at the samples, and at the vertices of each canvas."""

    samples: np.ndarray
    working: np.ndarray
    own: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Fields:
    """Named values in the user's units, with vectors along the axes of the file as loaded."""

    surface: dict[str, Spread] = field(default_factory=dict)
    whole: dict[str, np.ndarray] = field(default_factory=dict)
    streamlines: dict[str, np.ndarray] = field(default_factory=dict)
    """Lines × points × 3, for each vector on the surface."""


@dataclass(frozen=True, eq=False)
class Values:
    """What a model read and predicted besides shape and classes, and how right it is."""

    inputs: Fields
    defaults: tuple[str, ...]
    """The inputs for the whole mesh that neither the user nor the mesh has given."""
    predicted: Fields
    truth: Fields
    errors: dict[str, float]
    """Relative, for each target with a truth that is not zero."""
    exact: bool
    """Whether the truth is the exact flow, and not the mesh's own signals."""
    remark: str
    """Why a truth is missing, or in doubt."""


@dataclass(frozen=True, eq=False)
class Rerun:
    """What changes in a scene with its inputs for the whole mesh. `Scene` explains each."""

    source: Source
    logits: np.ndarray
    decoded: Spread | None
    hierarchy: "Hierarchy | None"
    values: Values
    truth: Truth | None
    warnings: tuple[str, ...]
    layers: list[Layer] | None


@dataclass(frozen=True, eq=False)
class Scene:
    """A mesh and a model. `vertices` and `faces` are the working mesh, of unit area."""

    source: Source
    name: str
    model: ModelInfo
    vertices: np.ndarray
    faces: np.ndarray
    file_vertex: np.ndarray
    """The file's vertex at, or nearest to, each working one."""
    nearest_sample: np.ndarray
    """To each working vertex."""
    sample_of: np.ndarray
    """The nearest sample to each of the file's vertices."""
    samples: np.ndarray
    """The working vertex at each sample."""
    frames: np.ndarray
    lift: csr_array
    to_sample_vertices: csr_array
    """Samples × samples: interpolates values to the file's vertex of each, as the library does."""
    fine: Level
    coarse: Level
    parent: np.ndarray
    logits: np.ndarray
    """The model's rows at the samples: logits, standardised targets or descriptors."""
    decoded: Spread | None
    """The same at the vertices, if the model gives them itself."""
    hierarchy: "Hierarchy | None"
    """The automatic parts, if the model finds parts."""
    values: Values
    mean_weights: np.ndarray
    """Each sample's share in a classifier's mean."""
    layers: list[Layer]
    truth: Truth | None
    skin: str
    """The skin that was made, in words; empty if the working mesh is none."""
    working: Canvas
    own: Canvas | None
    """The file's own mesh under a skin, unless it is too large to draw."""
    floor_aside: bool
    floor: Triangles | None
    """What was set aside, unless it is too large to draw."""
    notes: tuple[str, ...]
    """What the reader passed over in the file."""
    repairs: str
    repaired: np.ndarray
    outside_guessed: bool
    coarsened: bool
    components: int
    """Of the working mesh."""
    warnings: tuple[str, ...]
    """Reasons not to trust the result."""
    notice: str
    """Why the labels are not used, if they are not."""
    finite: bool
    """If not, the arrays of the output and the layers are placeholders, never to be shown."""
    recorded: bool = True
    """If not, `layers` are those of earlier inputs, and only their sizes and scales hold."""

    def after(self, rerun: Rerun) -> "Scene":
        changed: dict[str, Any] = {**vars(rerun), "recorded": rerun.layers is not None}
        if rerun.layers is None:
            del changed["layers"]
        return replace(self, **changed)

    def on(self, canvas: Canvas, spread: Spread) -> np.ndarray:
        return spread.own if canvas is self.own and spread.own is not None else spread.working

    def rows(self, canvas: Canvas, trial: "Trial | None" = None) -> np.ndarray:
        """The model's rows at a canvas's vertices: as loaded, or in a trial."""
        result = trial or self
        if result.decoded is None:
            return canvas.lift @ result.logits
        return self.on(canvas, result.decoded)

    def flipped(self, canvas: Canvas, trial: "Trial") -> np.ndarray:
        """The vertices whose label the trial has changed."""
        return np.flatnonzero(self.rows(canvas).argmax(1) != self.rows(canvas, trial).argmax(1))

    @property
    def explorable(self) -> bool:
        return self.finite and bool(self.layers)

    @cached_property
    def positions(self) -> np.ndarray:
        return self.vertices[self.samples]

    @cached_property
    def middle(self) -> np.ndarray:
        return (self.vertices.min(axis=0) + self.vertices.max(axis=0)) / 2

    @cached_property
    def radius(self) -> float:
        return float(np.linalg.norm(self.vertices - self.middle, axis=1).max())

    def vertex_of(self, sample: int) -> int:
        return int(self.file_vertex[self.samples[sample]])

    def sample_at(self, vertex: int | None, preferred: int | None) -> int | None:
        """The sample for a file's vertex, or None for no such vertex.

        That is the nearest sample, unless the `preferred` one has this vertex too.
        """
        if vertex is None or not 0 <= vertex < len(self.sample_of):
            return None
        exists = preferred is not None and 0 <= preferred < len(self.samples)
        if exists and self.file_vertex[self.samples[preferred]] == vertex:
            return preferred
        return int(self.sample_of[vertex])


@dataclass(frozen=True)
class Reading:
    """How far one model's output moved. `role` is loaded, exact, gauge or rotation (controls)."""

    name: str
    role: str
    task: TaskName
    error: float
    flipped: int
    """The labels that changed or, for a model without classes, the rows that moved."""
    total: int


@dataclass(frozen=True, eq=False)
class Trial:
    """One real forward pass of each compared model on a posed graph; the loaded one first."""

    pose: Pose
    readings: list[Reading]
    logits: np.ndarray
    decoded: Spread | None
    hierarchy: "Hierarchy | None"
    layers: list[Layer] | None
    predicted: Fields
    """Its vectors are rotated back, so they turn with the mesh on screen."""
    control: tuple[Fields, Fields] | None
    """Those of the same model without transport: as loaded, and in this pose."""


@dataclass(frozen=True, eq=False)
class Patch:
    """From one sample: the log map of every working vertex, and its e₁ carried to every sample."""

    log_map: np.ndarray
    transport: np.ndarray


@dataclass(frozen=True, eq=False)
class Link:
    """The shortest path from a sample to a neighbour, and the walk along the log map's vector."""

    points: np.ndarray
    carried: np.ndarray
    turn: float
    length: float
    walk: np.ndarray
