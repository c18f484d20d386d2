"""What the worker sends to the window: NumPy arrays and plain values, so no torch comes along.

Tangent vectors are complex numbers in the frames as loaded, and angles are in radians.
"""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from get_core.shipped import locate
from viewer.state import Pose


def name_model(path: Path) -> str:
    """Every run keeps a `model.safetensors`, so that one goes by its folder's name."""
    return (path.name == "model.safetensors" and path.parent.resolve().name) or path.stem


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
    """A model that `viewer.show` was handed. It has no file, and never comes from one."""

    @staticmethod
    def of(
        mesh: str, model: str, flip: bool, device: str, pickled: bytes | None = None
    ) -> "Source":
        def stamp(path: Path) -> tuple[Path, int]:
            return path, path.stat().st_mtime_ns

        first = stamp(locate("mesh", mesh))
        second = stamp(locate("model", model)) if pickled is None else (Path(model), 0)
        return Source(mesh, model, flip, device, (first, second), pickled)

    @property
    def model_name(self) -> str:
        return name_model(self.stamps[1][0])

    @property
    def network(self) -> tuple:
        """Equal for sources with the same model."""
        return self.stamps[1], self.pickled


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
    classifier: bool
    class_names: tuple[str, ...]
    class_labels: tuple[int, ...]
    """The number that stands for each class in label files."""
    order: int
    drifts: bool
    """Whether it is built to be exact for C_N gauges only, as the paper's model is."""
    parameters: int
    device: str
    trained_on: str
    notes: str
    blocks: tuple[str, ...]
    """The modules that can be muted."""
    transport_rules: tuple[str, ...]
    """Those that can be put in place of its own."""


@dataclass(frozen=True, eq=False)
class Truth:
    """A label file. `classes` has a model class for each drawn vertex, or −1 for none."""

    name: str
    classes: np.ndarray
    accuracy: float
    on: str
    path: str


@dataclass(frozen=True, eq=False)
class Scene:
    """A mesh and a model. What is drawn is the working mesh, of unit area."""

    source: Source
    name: str
    model: ModelInfo
    vertices: np.ndarray
    faces: np.ndarray
    file_vertex: np.ndarray
    """The file's vertex at each drawn one."""
    sample_of: np.ndarray
    """The nearest sample to each of the file's vertices."""
    samples: np.ndarray
    """The drawn vertex at each sample."""
    frames: np.ndarray
    lift: csr_array
    fine: Level
    coarse: Level
    parent: np.ndarray
    logits: np.ndarray
    mean_weights: np.ndarray
    """Each sample's share in a classifier's mean."""
    layers: list[Layer]
    truth: Truth | None
    repairs: str
    repaired: np.ndarray
    outside_guessed: bool
    coarsened: bool
    warning: str
    finite: bool
    """If not, the arrays of the output and the layers are placeholders, never to be shown."""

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


@dataclass(frozen=True)
class Reading:
    """How far one model's output moved. `role` is loaded, exact, gauge or rotation (controls)."""

    name: str
    role: str
    error: float
    flipped: int
    total: int


@dataclass(frozen=True, eq=False)
class Trial:
    """One real forward pass of each compared model on a posed graph; the loaded one first."""

    pose: Pose
    readings: list[Reading]
    logits: np.ndarray
    flipped: np.ndarray
    """The drawn vertices whose label changed."""
    layers: list[Layer] | None


@dataclass(frozen=True, eq=False)
class Patch:
    """From one sample: the log map of every drawn vertex, and its e₁ carried to every sample."""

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
