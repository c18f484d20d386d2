"""A task leads from files to a loss, and from a prediction to scores and files."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, eye_array
from torch import Tensor

from get_core._support.symmetries import Change, compare
from get_core.data import Dataset, Example, Folder
from get_core.geometry import Geometry
from get_core.mesh import Mesh, face_average
from get_core.mesh.write import MeshArrays
from get_core.nn import ModelConfig
from get_core.tasks.attribution import Explained
from get_core.tasks.judging import Judge, balanced
from get_core.tasks.prediction import P
from get_core.tasks.scores import Baseline, MeshScore, Report

On = Literal["vertices", "faces"]


@dataclass(frozen=True, kw_only=True)
class Defaults:
    """What a training run takes where its recipe is silent."""

    batch: int
    gpu_batch: int = 0
    """The most meshes of a step on a GPU, if more than `batch`."""
    rate: float
    most_epochs: int
    fewest_epochs: int = 3
    steps: int = 3000
    keep: Literal["best", "last"] = "best"
    optimiser: Literal["adamw", "soap"] = "adamw"
    label_smoothing: float = 0.1
    deform: float = 1.0
    bend: float = 0.0
    model: dict[str, Any] = field(default_factory=dict)


class Targets(NamedTuple):
    """What one mesh teaches, with a row for each of some elements."""

    readout: csr_array | None
    """Elements × the file's vertices. None if the network gives one row for the mesh."""
    values: np.ndarray
    weight: np.ndarray
    elements: tuple[str, np.ndarray] | None = None
    """If each row is one of the file's "vertices" or "faces": which of the two, and its number."""


class Truth(NamedTuple):
    """The values and weights of `Targets`, on the training device."""

    values: Tensor
    weight: Tensor

    def mean(self, losses: Tensor) -> Tensor:
        """The weighted mean of a loss for each element."""
        return losses @ self.weight / self.weight.sum().clamp_min(1e-12)


def readout_of(mesh: Mesh, on: str, chosen: np.ndarray) -> csr_array:
    """For these of the mesh's vertices or faces."""
    every = face_average(mesh) if on == "faces" else eye_array(mesh.vertex_count, format="csr")
    return every[chosen]


def choose_by_area(area: np.ndarray, most: int, name: str) -> tuple[np.ndarray, np.ndarray]:
    """At most so many elements, drawn by the mesh's name, and the share of area that each has."""
    if np.count_nonzero(area) <= most:
        return np.flatnonzero(area), area[area > 0] / area.sum()
    rng = np.random.default_rng(list(name.encode(errors="replace")))
    order = rng.permutation(len(area))
    marks = (np.arange(most) + rng.random()) / most * area.sum()
    drawn = order[np.searchsorted(np.cumsum(area[order]), marks).clip(max=len(area) - 1)]
    chosen, times = np.unique(drawn, return_counts=True)
    return chosen, times / most


class Task(ABC, Generic[P]):
    prediction: type[P]
    judge: type[Judge[P]]
    defaults: Defaults
    does: str
    """Follows "it" in a sentence about a model."""
    row_words = "output", "values"
    """What a symmetry test measures the change of, and what it counts."""
    whole_mesh: bool = False
    """Whether the answer is one label for the mesh."""
    has_parts: bool = False
    """Whether the answer divides the surface."""
    measure: Literal["accuracy", "error"] = "accuracy"

    # From files to a loss.

    @abstractmethod
    def read(self, folder: Folder) -> Dataset:
        """Read and check every mesh's targets."""

    @abstractmethod
    def check_learnable(self, dataset: Dataset) -> None:
        """Refuse training meshes on which any model would score perfectly."""

    def strata(self, examples: list[Example]) -> list[list[Example]] | None:
        """Groups that each give their share to validation. None holds out whole series."""
        return None

    @abstractmethod
    def targets(self, example: Example, geometry: Geometry, config: ModelConfig) -> Targets: ...

    @abstractmethod
    def loss(self, outputs: Tensor, truth: Truth, config: ModelConfig, smoothing: float) -> Tensor:
        """In which each element counts by `truth.weight`."""

    @abstractmethod
    def validate(self, meshes: Sequence[tuple[Tensor, Truth]], config: ModelConfig) -> float:
        """The `measure`, from each mesh's outputs and truth."""

    # Scores.

    @abstractmethod
    def score(self, prediction: P, dataset: Dataset, example: Example) -> MeshScore:
        """One mesh's entry in a `report`."""

    @abstractmethod
    def report(self, config: ModelConfig, scores: list, split: str) -> Report: ...

    def baselines(self, config: ModelConfig, dataset: Dataset, split: str) -> list[Baseline]:
        return []

    @abstractmethod
    def check_fits(self, config: ModelConfig, dataset: Dataset) -> None:
        """Refuse a data set that the model cannot be scored on."""

    # From the samples back to the file.

    def needs_file(self, config: ModelConfig) -> bool:
        """Whether the answer is more than `announce` can say."""
        return not self.whole_mesh

    def announce(self, prediction: P) -> str | None:
        """The answer in a few words, if it has such a form."""
        return None

    @abstractmethod
    def text_rows(self, prediction: P, on: On) -> list:
        """The lines of a `.txt` export."""

    @abstractmethod
    def mesh_arrays(self, prediction: P, on: On) -> MeshArrays:
        """What a `.ply` or `.vtp` export carries."""

    @abstractmethod
    def arrays(self, prediction: P, on: On) -> dict[str, Any]:
        """Its part of an `.npz` export."""

    def part_names(self, prediction: P) -> dict[int, str]:
        """By label, the names that the parts have, if any."""
        return {}

    # What the rows of output mean.

    def compare(self, config: ModelConfig, before: np.ndarray, after: np.ndarray) -> Change:
        """Vectors must be rotated back first."""
        return compare(*balanced(config, before, after), logits=False)

    @abstractmethod
    def describe_change(self, share: float) -> str:
        """In words, that up to this share of the answer's rows changed."""

    def describe_move(self, change: Change) -> str:
        """In words, how far the rows at the samples moved."""
        return f"the output moves by {change.error:.1e} of its norm"

    @abstractmethod
    def explained(
        self,
        config: ModelConfig,
        row: np.ndarray,
        rise: np.ndarray,
        target: int | None,
        direction: ArrayLike | None,
    ) -> Explained:
        """The number to attribute, of a `row` that lies by `rise` above the baseline's."""
