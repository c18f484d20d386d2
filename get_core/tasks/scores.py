"""What the scores of all tasks share, on one mesh and on a data set."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from get_core.data import Dataset, Example
from get_core.tasks.words import percent

_LISTED = 20
"""The meshes that get a line each."""


@dataclass(frozen=True, eq=False)
class MeshScore(ABC):
    example: Example
    left_out: float = field(default=0.0, kw_only=True)
    """The share of its truth that lies on objects which the model did not see."""

    measure: ClassVar[str]
    """The member that it is known by."""

    @property
    @abstractmethod
    def error(self) -> float | None:
        """Lower is better, whatever the measure."""

    @property
    def cells(self) -> dict[tuple[int, int], int]:
        """Its counts in the confusion matrix, if it has one, by true and predicted class."""
        return {}

    @classmethod
    def swaps(cls, scores: Sequence[Self]) -> list[tuple[int, int] | None]:
        """For each mesh, two classes whose labels look exchanged on it alone."""
        return [None] * len(scores)


S = TypeVar("S", bound=MeshScore)


@dataclass(frozen=True)
class Baseline:
    """What can be had without a model."""

    predicts: str
    figures: dict[str, float | None]
    """Under the keys that the model's own have."""
    words: str


@dataclass(frozen=True, eq=False)
class Report(ABC, Generic[S]):
    """A model's scores on a data set. Each task has a subclass, with its own figures.

    Args:
        protocol: What was measured, in words.
        meshes: Each mesh's score.
        baselines: What can be had without a model.
        notes: Sentences on repairs, skins and reasons not to trust the result.
    """

    protocol: str
    meshes: list[S]
    baselines: Sequence[Baseline] = field(default=(), kw_only=True)
    notes: Sequence[str] = field(default=(), kw_only=True)

    left_out_counts: ClassVar[str] = "is not scored"

    @abstractmethod
    def _figures(self) -> dict[str, Any]: ...

    @abstractmethod
    def _headlines(self) -> list[str]: ...

    def _table(self) -> list[str]:
        return []

    def _mesh_heading(self) -> list[str]:
        return []

    @abstractmethod
    def _mesh_line(self, mesh: S) -> str: ...

    def errors(self) -> dict[str, float]:
        """By title, the chief figures of a task that has no accuracy."""
        return {}

    def as_json(self) -> dict[str, Any]:
        """As `get-core eval --json` prints it."""
        return self._figures() | {
            "protocol": self.protocol,
            "baselines": [{"predicts": x.predicts, **x.figures} for x in self.baselines],
            "left_out": {x.example.name: x.left_out for x in self.meshes if x.left_out},
            "notes": list(self.notes),
        }

    def left_out_note(self) -> str:
        """Empty if the model saw all that has a truth."""
        if not (found := [x for x in self.meshes if x.left_out]):
            return ""
        worst = max(found, key=lambda x: x.left_out)
        return (
            f"On {len(found)} of {len(self.meshes)} meshes, truth on objects that the model did "
            f"not see {self.left_out_counts}: up to {percent(worst.left_out)}, "
            f"on {worst.example.name}"
        )

    def lines(self) -> list[str]:
        """As `get-core eval` prints it."""
        lines = self._headlines()
        lines += [f"Predicting {x.predicts} gives {x.words}" for x in self.baselines]
        lines += filter(None, [self.left_out_note()])
        lines += ["", *table] if (table := self._table()) else []
        ranked = sorted(self.meshes, key=lambda mesh: -(mesh.error or 0))
        lines += ["", "Meshes, worst first", *self._mesh_heading()]
        lines += [f"{self._mesh_line(x)}  {x.example.name}" for x in ranked[:_LISTED]]
        more = len(ranked) - _LISTED
        return lines + [f"and {more:,} more, which the JSON lists"] * (more > 0)


def baseline_examples(dataset: Dataset, split: str) -> tuple[list[Example], list[Example], str]:
    """The meshes that a baseline learns from, those it is scored on, and the first's name."""
    training, scored = (
        [x for x in dataset.splits[name] if x.labelled] for name in ("train", split)
    )
    if training and split != "train":
        return training, scored, "training meshes"
    return scored, scored, "scored meshes"


def share_a_mesh(examples: Iterable[Example]) -> bool:
    """Whether all have the same faces, so that a vertex's number means one place on each."""
    meshes = (x.load() for x in examples)
    first = next(meshes)
    return all(
        mesh.vertex_count == first.vertex_count
        and np.array_equal(mesh.corners, first.corners)
        and np.array_equal(mesh.face_offsets, first.face_offsets)
        for mesh in meshes
    )
