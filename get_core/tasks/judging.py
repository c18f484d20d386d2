"""A task's part of the debugger: hold one prediction against the truth, or against another."""

import math
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal

import numpy as np
from jaxtyping import Bool, Float, Int

from get_core._support.brief import Brief
from get_core._support.errors import InputError
from get_core._support.quantities import spans
from get_core.data import Dataset, Example
from get_core.mesh.labels import Labels
from get_core.mesh.polygons import element_areas
from get_core.nn import ModelConfig
from get_core.tasks.prediction import P
from get_core.tasks.truth import GroundTruth, TrueLabels

APART = 0.1
"""The `distance` from which fields and parts differ."""


@dataclass(frozen=True)
class Rightness:
    """How right a prediction is on one mesh."""

    measure: Literal["accuracy", "relative_error"]
    value: float
    message: str
    counted: str = ""
    """What an accuracy is a share of."""
    loss: float = math.nan
    """The mean cross-entropy, where there is one."""

    @property
    def error(self) -> float:
        """Lower is better, whatever the measure."""
        return 1 - self.value if self.measure == "accuracy" else self.value


@dataclass(frozen=True, eq=False, repr=False)
class Disagreement(Brief):
    """Where two predictions on one mesh differ.

    Args:
        differs: For each vertex. One that either model left out never does.
        distance: The total variation between the two models' probabilities, from 0 to 1. For
            fields, the gap over the first's root mean square. For parts, the mean gap between the
            two chances that a nearby sample is on the same part. NaN on what was left out.
        matched: The second model's class or target for each of the first's that has one, by index.
    """

    differs: Bool[np.ndarray, " vertices"]
    distance: Float[np.ndarray, " vertices"]
    matched: dict[int, int]


@dataclass(frozen=True)
class Judge(ABC, Generic[P]):
    prediction: P

    truth_name: ClassVar[str] = "labels"

    # Where the truth comes from.

    @abstractmethod
    def own_truth(self) -> GroundTruth | None:
        """From the label file beside the mesh, or from its signals. None if it has none."""

    def read_labels(self, path: Path, *, strict: bool = False) -> Labels:
        """Numbered as the model's. `strict` refuses numbers that seem to mean other classes."""
        raise InputError(f"{path}: a model for {self.prediction.config.task} takes no label file")

    def given_truth(self, truth: GroundTruth | os.PathLike[str]) -> GroundTruth:
        """A path is read as a label file, and anything else is returned as it is."""
        return self.read_labels(Path(truth)) if isinstance(truth, str | os.PathLike) else truth

    @staticmethod
    @abstractmethod
    def true_labels(config: ModelConfig, dataset: Dataset, example: Example) -> TrueLabels:
        """An example's labels, numbered as the model's."""

    def truth_of(self, dataset: Dataset, example: Example) -> GroundTruth:
        """For a prediction on this example's mesh."""
        return self.true_labels(self.prediction.config, dataset, example)

    # Against the truth.

    @abstractmethod
    def rightness(self, truth: GroundTruth) -> Rightness: ...

    def error_shares(self, truth: GroundTruth) -> dict[str, float]:
        """The share of the area that each kind of error takes, if the task's errors have kinds."""
        return {}

    def error_cause(self, truth: GroundTruth) -> str:
        """Sentences on a limit of the model that explains much of its error, if one does."""
        return ""

    @abstractmethod
    def wrong_vertices(self, truth: GroundTruth) -> Int[np.ndarray, " wrong"]:
        """The most wrong first. One may come more than once."""

    # Against another prediction.

    def answer(self, vertices: Any = ...) -> np.ndarray:
        """The rows that a symmetry must keep, at these of the file's vertices if it has any."""
        return self.prediction.filled_logits("vertices")[vertices]

    @abstractmethod
    def disagreement(self, other: P) -> Disagreement:
        """With another model's prediction on the same vertices."""

    @abstractmethod
    def change(self, after: P) -> float:
        """The share of the answer that an edit of the model has changed."""

    def relative_change(self, after: P) -> float:
        """Of the rows at the vertices, as an L2 norm by area."""
        before = self.prediction
        area = element_areas(before.geometry.mesh, "vertices") * ~before.left_out("vertices")
        old, new = balanced(before.config, *(x.filled_logits("vertices") for x in (before, after)))
        change, size = (area @ np.square(x).sum(1) for x in (new - old, old))
        return float(np.sqrt(change / (size or 1)))

    @abstractmethod
    def remeshing(self, after: P, at_samples: np.ndarray) -> tuple[float, str]:
        """The share of the answer that changed, and in words. `at_samples` is on the old ones."""

    # On its own.

    @abstractmethod
    def collapse(self) -> str | None:
        """How the prediction has collapsed to a constant, if it has."""

    def sample_parts(self) -> Int[np.ndarray, " samples"] | None:
        """The class or part at each sample, if the answer divides the surface."""
        return None


def balanced(
    config: ModelConfig, before: np.ndarray, after: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """With large unscaled targets brought down to a size of 1: pascals would drown out the rest."""
    sizes = np.ones(before.shape[1])
    for target, columns in spans(config.targets):
        if set(target.scale) == {1}:
            sizes[columns] = max(np.sqrt(np.square(before[:, columns]).mean()), 1)
    return before / sizes, after / sizes


def largest_first(errors: np.ndarray) -> np.ndarray:
    """The places of those that are not zero."""
    return np.argsort(-errors, kind="stable")[: np.count_nonzero(errors)]
