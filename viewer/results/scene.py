"""A mesh and a model, as the window knows them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from get_core._support.quantities import Quantity
from get_core._support.task_names import TaskName
from viewer.results.canvas import Canvas, Division, Spread, Triangles
from viewer.results.record import Layer, Level, Pairs
from viewer.results.source import Source
from viewer.results.symmetry import SymmetryTest
from viewer.results.values import Values

if TYPE_CHECKING:  # It would add to the start-up time.
    from get_core.parts import Hierarchy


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
    reads_mesh: bool
    """Whether it reads the file's vertices and faces, and so no frames or samples."""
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
class Refined:
    """Each canvas with refined borders, and how they score."""

    working: Division
    own: Division | None
    truth: Truth | None

    def on(self, scene: "Scene", canvas: Canvas) -> Division:
        return self.own if canvas is scene.own and self.own is not None else self.working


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
    file_centre: np.ndarray
    file_scale: float
    """A point `x` of the file lies at `(x - file_centre) * file_scale`."""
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
    pairs: Pairs | None
    """None unless the model has a global layer."""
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
    left_out: Triangles | None
    """The same for separate objects that the model did not see."""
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

    def level_of(self, layer: Layer) -> Level:
        """The layer's weights have a row for each of its edges."""
        if layer.is_global:
            assert self.pairs is not None
            return self.pairs
        return self.coarse if layer.coarse else self.fine

    def on(self, canvas: Canvas, spread: Spread) -> np.ndarray:
        return spread.own if canvas is self.own and spread.own is not None else spread.working

    def rows(self, canvas: Canvas, symmetry_test: SymmetryTest | None = None) -> np.ndarray:
        """The model's rows at a canvas's vertices: as loaded, or in a symmetry test."""
        result = symmetry_test or self
        if result.decoded is None:
            return canvas.lift @ result.logits
        return self.on(canvas, result.decoded)

    def flipped(self, canvas: Canvas, symmetry_test: SymmetryTest) -> np.ndarray:
        """The vertices whose label the symmetry test has changed."""
        return np.flatnonzero(
            self.rows(canvas).argmax(1) != self.rows(canvas, symmetry_test).argmax(1)
        )

    @property
    def ran(self) -> bool:
        """Whether the network has run. If not, there are no layers and nothing is `finite`."""
        return not self.source.geometry_only

    @property
    def explorable(self) -> bool:
        """Whether every view and animation has something to show."""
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


def lack_of(scene: Scene, tool: str, *, frames: bool = True, attention: bool = False) -> str | None:
    """A line on why the scene's model does not suit a tool that needs these."""
    name = scene.model.name
    if (frames or attention) and scene.model.reads_mesh:
        return f"{tool} needs a network of get_core's layers, and {name} reads vertices and faces."
    if attention and not scene.layers:
        return f"{tool} needs a model with attention layers, and {name} has none."
    return None
