"""Everything that depends on what a model predicts. No other code asks which task it has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from get_core.data import Dataset, Example, Folder
from get_core.geometry import Geometry
from get_core.nn import ModelConfig
from get_core.tasks.prediction import Prediction
from get_core.tasks.scores import MeshScore

On = Literal["vertices", "faces"]


@dataclass(frozen=True, kw_only=True)
class Defaults:
    """What a training run takes where its recipe is silent."""

    batch: int
    rate: float
    most_epochs: int
    model: dict[str, Any] = field(default_factory=dict)


class Task(ABC):
    defaults: Defaults
    does: str
    """Follows "it" in a sentence about a model."""
    sample_answers: str
    """What the model's choices at the samples are called."""
    whole_mesh: bool = False
    """Whether the answer is one for the mesh, which `announce` gives without a file."""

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
    def targets(self, example: Example, geometry: Geometry) -> tuple[csr_array | None, np.ndarray]:
        """A matrix from the network's rows to the targets' (None if they match), and targets."""

    @abstractmethod
    def loss(self, outputs: Tensor, targets: Tensor, smoothing: float) -> Tensor: ...

    @abstractmethod
    def hits(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Whether each row is right. Validation reports the mean."""

    @abstractmethod
    def score(self, prediction: Prediction, dataset: Dataset, example: Example) -> MeshScore: ...

    @abstractmethod
    def check_fits(self, config: ModelConfig, dataset: Dataset) -> None:
        """Refuse a data set that the model cannot be scored on."""

    # From the samples back to the file.

    @abstractmethod
    def answer(self, prediction: Prediction, vertices: Any = ...) -> np.ndarray:
        """The output that a symmetry must keep, at these of the file's vertices if it has any."""

    def announce(self, prediction: Prediction) -> str | None:
        """The answer in a few words, if it has such a form."""
        return None

    @abstractmethod
    def text_rows(self, prediction: Prediction, on: On) -> list:
        """The lines of a `.txt` export."""

    @abstractmethod
    def write_ply(self, path: Path, prediction: Prediction, on: On) -> None: ...

    @abstractmethod
    def arrays(self, prediction: Prediction, on: On) -> dict[str, Any]:
        """Its part of an `.npz` export."""

    # For diagnosis.

    @abstractmethod
    def collapse(self, prediction: Prediction) -> str | None:
        """How the prediction has collapsed to a constant, if it has."""

    @abstractmethod
    def describe_change(self, share: float) -> str:
        """In words, that up to this share of `answer`'s rows changed."""

    @abstractmethod
    def remeshing(
        self, before: Prediction, after: Prediction, at_samples: np.ndarray
    ) -> tuple[float, str]:
        """The share of the answer that changed, and in words. `at_samples` is on the old ones."""
