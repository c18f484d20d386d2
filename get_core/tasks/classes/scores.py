"""How well a model labels one mesh, and a data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from jaxtyping import Int

from get_core.data import Example
from get_core.data.classes import distinct_names
from get_core.tasks.scores import MeshScore, Report

_MOST_CLASSES = 16
"""With more, the matrix gives way to the worst classes and confusions."""
_WORST = 10
_NEARLY_ALWAYS = 0.7


@dataclass(frozen=True, eq=False)
class ClassScore(MeshScore):
    confusion: Int[np.ndarray, "true predicted"]
    """Counts of labelled elements, in the order of the model's classes."""
    missed: Int[np.ndarray, " true"] | int = 0
    """Of those that were left out, and so are in no column. They count as wrong."""
    soft_edges: tuple[int, int] | None = None
    """Edges whose prediction a `.seseg` file accepts, and all edges."""
    area_accuracy: float | None = None
    """The share of the labelled area that is right. None for a classifier, or with no such area."""

    measure = "accuracy"

    @classmethod
    def of(cls, example: Example, true: np.ndarray, chosen: np.ndarray, count: int) -> Self:
        """From indices into `count` classes, with −1 for unlabelled and for left out."""
        scored, missed = (true >= 0) & (chosen >= 0), true[(true >= 0) & (chosen < 0)]
        confusion = np.bincount((true * count + chosen)[scored], minlength=count**2)
        return cls(
            example,
            confusion.reshape(count, count),
            np.bincount(missed, minlength=count),
            left_out=len(missed) / int(np.count_nonzero(true >= 0)),
        )

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / (self.confusion.sum() + np.sum(self.missed)))

    @property
    def error(self) -> float:
        return 1 - self.accuracy

    @property
    def cells(self) -> dict[tuple[int, int], int]:
        return {(a, b): int(self.confusion[a, b]) for a, b in np.argwhere(self.confusion).tolist()}

    @classmethod
    def swaps(cls, scores: Sequence[Self]) -> list[tuple[int, int] | None]:
        total = sum(x.confusion for x in scores)
        return [_swapped(x.confusion, total - x.confusion) for x in scores]


def _swapped(own: np.ndarray, others: np.ndarray) -> tuple[int, int] | None:
    pairs = _exchanges(own) - _exchanges(others)
    return max(pairs, key=lambda pair: own[pair] + own[pair[::-1]], default=None)


def _exchanges(confusion: np.ndarray) -> set[tuple[int, int]]:
    """Classes that are merely confused get each other's name only about half the time."""
    taken = confusion > _NEARLY_ALWAYS * confusion.sum(1, keepdims=True)
    return {(a, b) for a, b in np.argwhere(np.triu(taken & taken.T, 1)).tolist()}


@dataclass(frozen=True, eq=False)
class ClassReport(Report[ClassScore]):
    class_names: tuple[str, ...]

    left_out_counts = "counts as wrong"

    @property
    def confusion(self) -> Int[np.ndarray, "true predicted"]:
        return sum((mesh.confusion for mesh in self.meshes[1:]), self.meshes[0].confusion)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self._true_counts.sum())

    @property
    def area_accuracy(self) -> float | None:
        """The mean of the meshes' own, so that their units do not matter. None for a classifier."""
        shares = [mesh.area_accuracy for mesh in self.meshes if mesh.area_accuracy is not None]
        return float(np.mean(shares)) if shares else None

    @property
    def iou(self) -> dict[str, float | None]:
        """None for a class that is neither present nor predicted."""
        confusion = self.confusion
        union = confusion.sum(0) + self._true_counts - confusion.diagonal()
        each = zip(distinct_names(self.class_names), confusion.diagonal(), union, strict=True)
        return {name: float(both / either) if either else None for name, both, either in each}

    @property
    def mean_iou(self) -> float:
        """Over the classes that are present or predicted."""
        return float(np.mean([x for x in self.iou.values() if x is not None]))

    @property
    def _true_counts(self) -> Int[np.ndarray, " true"]:
        return self.confusion.sum(1) + sum(mesh.missed for mesh in self.meshes)

    @property
    def _soft_edge_accuracy(self) -> float | None:
        soft = [mesh.soft_edges for mesh in self.meshes if mesh.soft_edges]
        if len(soft) < len(self.meshes):
            return None
        return sum(x[0] for x in soft) / sum(x[1] for x in soft)

    def _figures(self) -> dict[str, Any]:
        result: dict[str, Any] = {"accuracy": self.accuracy, "mean_iou": self.mean_iou}
        if self._soft_edge_accuracy is not None:
            result["soft_edge_accuracy"] = self._soft_edge_accuracy
        if self.area_accuracy is not None:
            result["area_accuracy"] = self.area_accuracy
            result["mesh_area_accuracy"] = {x.example.name: x.area_accuracy for x in self.meshes}
        return result | {
            "class_names": distinct_names(self.class_names),
            "iou": self.iou,
            "confusion": self.confusion.tolist(),
            "meshes": {mesh.example.name: mesh.accuracy for mesh in self.meshes},
        }

    def _headlines(self) -> list[str]:
        lines = [f"Accuracy {self.accuracy:.2%} ({self.protocol})"]
        if self.area_accuracy is not None:
            lines.append(f"By area {self.area_accuracy:.2%} (the mean over the meshes)")
        if self._soft_edge_accuracy is not None:
            lines.append(f"Soft edges {self._soft_edge_accuracy:.2%}")
        return [*lines, f"Mean IoU {self.mean_iou:.2%}"]

    def _table(self) -> list[str]:
        # Classes that are neither present nor predicted would be rows and columns of zeros.
        seen = [x is not None for x in self.iou.values()]
        iou = {name: x for name, x in self.iou.items() if x is not None}
        confusion = self.confusion[np.ix_(seen, seen)]
        if len(iou) > _MOST_CLASSES:
            return _worst(iou, confusion, self._true_counts[seen])
        left, cell = max(map(len, iou)) + 1, len(str(confusion.max())) + 1
        lines = [f"{'':{left}}   IoU  rows are true, columns predicted, in the same order"]
        for (name, own), row in zip(iou.items(), confusion.tolist(), strict=True):
            lines.append(f"{name:{left}}{own:6.1%} " + "".join(f"{count:{cell}}" for count in row))
        return lines

    def _mesh_line(self, mesh: ClassScore) -> str:
        return f"{mesh.accuracy:7.1%}"


def _worst(iou: dict[str, float], confusion: np.ndarray, true_counts: np.ndarray) -> list[str]:
    names, wrong = list(iou), confusion - np.diag(confusion.diagonal())
    lines = [f"The lowest IoU among {len(names)} classes"]
    lines += [f"{iou[x]:7.1%}  {x}" for x in sorted(names, key=iou.__getitem__)[:_WORST]]
    largest = np.argsort(-wrong.ravel(), kind="stable")[: min(_WORST, np.count_nonzero(wrong))]
    if len(largest):
        lines += ["", "The commonest confusions, of which the JSON has all"]
    for true, chosen in zip(*np.divmod(largest, len(names)), strict=True):
        count = wrong[true, chosen]
        share = f"{count / true_counts[true]:.1%} of {names[true]}"
        lines.append(f"{count:7,}  {names[true]} taken for {names[chosen]} ({share})")
    return lines
