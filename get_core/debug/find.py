"""Find where a prediction is wrong, and the meshes whose labels are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic

import numpy as np
from jaxtyping import Int

from get_core._support.errors import InputError
from get_core.data import Dataset, Example
from get_core.debug.subject import check_index, judge_as
from get_core.nn import ModelConfig
from get_core.tasks import TASKS, GroundTruth, Prediction, judge
from get_core.tasks.classes.judge import ClassJudge
from get_core.tasks.scores import S
from get_core.tasks.truth import TrueLabels


def true_labels(config: ModelConfig, dataset: Dataset, example: Example) -> TrueLabels:
    """An example's labels, numbered as the model numbers its classes.

    Args:
        config: The model's.
        dataset: From `open_dataset`.
        example: One of its meshes.
    """
    return TASKS[config.task].judge.true_labels(config, dataset, example)


def accuracy(prediction: Prediction, labels: TrueLabels) -> float:
    """The share of labelled elements that are right; for parts, of pairs of nearby samples.

    Args:
        prediction: Of classes or of parts. An element that it left out has the wrong class.
        labels: One for each vertex or face, or one for the mesh. Those that are masked, or that
            the model does not know, such as −1, do not count.
    """
    if TASKS[prediction.config.task].measure != "accuracy":
        task = prediction.config.task
        raise InputError(f"a model for {task} has no classes; see relative_error and vertex_errors")
    return judge(prediction).rightness(labels).value


def most_wrong_vertex(prediction: Prediction, labels: GroundTruth) -> int | None:
    """The wrong vertex with the highest probability for its predicted class; None if all are right.

    With labels on faces, it is the corner of the worst face that is surest of the wrong class.
    For fields it has the largest of the `vertex_errors`. For parts it is the sample that is most
    surely joined to other parts, or cut from its own.

    Args:
        prediction: Of any task.
        labels: What `accuracy` or, for fields, `relative_error` takes.
    """
    return next(map(int, judge(prediction).wrong_vertices(labels)), None)


def confused_vertices(
    prediction: Prediction, labels: TrueLabels, true: int, predicted: int
) -> Int[np.ndarray, " found"]:
    """The vertices in one cell of the confusion matrix, or the corners of the faces in it.

    Args:
        prediction: Of classes.
        labels: As for `accuracy`.
        true: The cell's row, as an index into the model's classes.
        predicted: Its column.
    """
    classes = judge_as(ClassJudge, prediction, "has no classes")  # type: ignore[type-abstract]
    for index in (true, predicted):
        check_index(index, len(prediction.config.class_names), "a class")
    return classes.confused_vertices(labels, true, predicted)


@dataclass(frozen=True, eq=False, repr=False)
class RankedMesh(Generic[S]):
    """An entry of `rank_meshes`.

    Args:
        score: The mesh's own, with its `example`.
        swapped: Two classes, by index, whose labels look exchanged on this mesh.
    """

    score: S
    swapped: tuple[int, int] | None

    def __repr__(self) -> str:
        score, measure = self.score, self.score.measure
        name, value = getattr(score.example, "name", None), getattr(score, measure)
        shown = "None" if value is None else f"{value:.3g}"
        return f"RankedMesh({name!r}, {measure}={shown}, swapped={self.swapped})"


def rank_meshes(scores: Iterable[S]) -> list[RankedMesh[S]]:
    """Meshes whose labels look swapped first, then the rest; within each, the least accurate first.

    Two classes look swapped when over 70% of each is predicted as the other on this mesh. If that
    also holds over the other meshes, the fault is the model's and the mesh is not blamed.
    Fields rank by their relative error and parts by their Rand error, the largest first.

    Args:
        scores: From `score_meshes`, or the `meshes` of a report.
    """
    every = list(scores)
    ranked = map(RankedMesh, every, every[0].swaps(every) if every else ())
    return sorted(ranked, key=lambda mesh: (mesh.swapped is None, -(mesh.score.error or 0)))
