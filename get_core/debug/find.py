"""Find where a prediction is wrong, and the meshes whose labels are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Generic, TypeVar

import numpy as np
from jaxtyping import Int
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from get_core._support.errors import InputError
from get_core.data import Dataset, Example
from get_core.debug import pairs
from get_core.debug.fields import Values, known_values, vertex_errors
from get_core.debug.subject import check_index
from get_core.mesh.labels import UNLABELLED, Labels, to_faces
from get_core.nn import ModelConfig
from get_core.tasks import Prediction
from get_core.tasks.labelling import model_classes

Truth = Labels | ArrayLike
"""Labels numbered as a prediction's are: one per vertex, one per face, or one for the mesh.

Elements whose label the model does not know, such as −1, are left out. For a model of
parts, labels only say which elements belong together.
"""
Score = TypeVar("Score")


def true_labels(config: ModelConfig, dataset: Dataset, example: Example) -> Truth:
    """An example's labels, numbered as the model numbers its classes."""
    if config.targets:
        raise InputError("a model of fields has no labels; see true_values")
    if not config.class_names:
        return Labels(example.classes, example.on)  # type: ignore[arg-type]
    index = model_classes(config, dataset)[example.classes]
    values = np.array([*config.class_labels, UNLABELLED])[index]
    return values if example.on == "mesh" else Labels(values, example.on)


def placed_labels(prediction: Prediction, labels: Truth) -> tuple[np.ndarray, str]:
    """The labels, and whether they are on the "vertices", the "faces" or the "mesh"."""
    mesh = prediction.geometry.mesh
    sizes = {"vertices": mesh.vertex_count, "faces": mesh.face_count, "mesh": 1}
    if isinstance(labels, Labels):
        values = to_faces(labels, mesh) if labels.on == "edges" else labels.values
        kinds = ["vertices" if labels.on == "vertices" else "faces"]
    else:
        values, kinds = np.atleast_1d(labels), list(sizes)
    on = next((kind for kind in kinds if values.shape == (sizes[kind],)), None)
    if on is None:
        raise InputError(
            f"{mesh.name}: has {mesh.vertex_count} vertices and {mesh.face_count} faces, but the "
            f"labels have the shape {values.shape}"
        )
    return values, on


def aligned(prediction: Prediction, labels: Truth) -> tuple[np.ndarray, np.ndarray, str]:
    """Each element's logits, the index of its true class or −1, and what the elements are."""
    if not prediction.config.class_names:
        see = "relative_error and vertex_errors" if prediction.config.targets else "accuracy"
        raise InputError(f"a model for {prediction.config.task} has no classes; see {see}")
    mesh, (values, on) = prediction.geometry.mesh, placed_labels(prediction, labels)
    truth = np.full(len(values), -1)
    for index, label in enumerate(prediction.config.class_labels):
        truth[values == label] = index
    if (truth < 0).all():
        raise InputError(f"{mesh.name}: none of its labels is a class that the model knows")
    return prediction.logits(on), truth, on


def finds_parts(prediction: Prediction) -> bool:
    return not (prediction.config.class_names or prediction.config.targets)


def accuracy_and_loss(prediction: Prediction, labels: Truth) -> tuple[float, float]:
    """The loss is the mean cross-entropy."""
    if finds_parts(prediction):
        _, margins = pairs.margins(prediction, *placed_labels(prediction, labels))
        return float(np.mean(margins > 0)), float(np.logaddexp(0, -margins).mean())
    logits, truth, _ = aligned(prediction, labels)
    logits, truth = logits[truth >= 0], truth[truth >= 0]
    loss = -log_softmax(logits, axis=1)[np.arange(len(truth)), truth].mean()
    return float(np.mean(logits.argmax(1) == truth)), float(loss)


def accuracy(prediction: Prediction, labels: Truth) -> float:
    """The share of labelled elements that are right; for parts, of pairs of nearby samples."""
    return accuracy_and_loss(prediction, labels)[0]


def _on_surface(prediction: Prediction, labels: Truth) -> tuple[np.ndarray, np.ndarray, str]:
    """As `aligned`, but the label of a whole mesh is held against each vertex's vote."""
    logits, truth, on = aligned(prediction, labels)
    if on != "mesh":
        return logits, truth, on
    return prediction.vertex_logits, truth.repeat(len(prediction.vertex_logits)), "vertices"


def most_wrong_vertex(prediction: Prediction, labels: Truth | Values) -> int | None:
    """The wrong vertex with the highest probability for its predicted class; None if all are right.

    With labels on faces, it is the corner of the worst face that is surest of the wrong class.
    For fields it has the largest of the `vertex_errors`. For parts it is the sample that is most
    surely joined to other parts, or cut from its own.
    """
    return next(map(int, wrong_vertices(prediction, labels)), None)


def wrong_vertices(prediction: Prediction, labels: Truth | Values) -> Int[np.ndarray, " wrong"]:
    """All of them, from the `most_wrong_vertex` down. One may come more than once."""
    if prediction.config.targets or isinstance(labels, Mapping):
        return _largest_first(np.nan_to_num(vertex_errors(prediction, known_values(labels))))
    if finds_parts(prediction):
        samples, margins = pairs.margins(prediction, *placed_labels(prediction, labels))
        blame = np.bincount(samples, (-margins).clip(0))
        return prediction.geometry.sample_vertices[_largest_first(blame)]
    logits, truth, on = _on_surface(prediction, labels)
    wrong = (truth >= 0) & (logits.argmax(1) != truth)
    sureness = log_softmax(logits, axis=1).max(1)
    if on == "vertices":
        return np.flatnonzero(wrong)[np.argsort(-sureness[wrong], kind="stable")]
    mesh = prediction.geometry.mesh
    face = np.arange(mesh.face_count).repeat(np.diff(mesh.face_offsets))
    corners, face = mesh.corners[wrong[face]], face[wrong[face]]
    at_corner = log_softmax(prediction.vertex_logits, axis=1)[corners, logits.argmax(1)[face]]
    return corners[np.lexsort((-at_corner, face, -sureness[face]))]


def _largest_first(errors: np.ndarray) -> np.ndarray:
    return np.argsort(-errors, kind="stable")[: np.count_nonzero(errors)]


def confused_vertices(
    prediction: Prediction, labels: Truth, true: int, predicted: int
) -> Int[np.ndarray, " found"]:
    """The vertices in one cell of the confusion matrix, or the corners of the faces in it.

    `true` and `predicted` are the cell's row and column: indices into the model's classes.
    """
    logits, truth, on = _on_surface(prediction, labels)
    for index in (true, predicted):
        check_index(index, logits.shape[1], "a class")
    inside = (truth == true) & (logits.argmax(1) == predicted)
    if on == "vertices":
        return np.flatnonzero(inside)
    mesh = prediction.geometry.mesh
    return np.unique(mesh.corners[inside.repeat(np.diff(mesh.face_offsets))])


@dataclass(frozen=True, eq=False, repr=False)
class RankedMesh(Generic[Score]):
    score: Score
    swapped: tuple[int, int] | None
    """Two classes, by index, whose labels look exchanged on this mesh."""

    def __repr__(self) -> str:
        score: Any = self.score
        measure = _error_name(score) or "accuracy"
        name, value = getattr(score.example, "name", None), getattr(score, measure)
        shown = "None" if value is None else f"{value:.3g}"
        return f"RankedMesh({name!r}, {measure}={shown}, swapped={self.swapped})"


def _error_name(score: Any) -> str | None:
    """The measure of a score that has no classes."""
    return next((x for x in ("relative_error", "rand_error") if hasattr(score, x)), None)


def rank_meshes(scores: Iterable[Score]) -> list[RankedMesh[Score]]:
    """Meshes whose labels look swapped first, then the rest; within each, the least accurate first.

    Two classes look swapped when each is most often predicted as the other on this mesh. If that
    also holds over the other meshes, the fault is the model's and the mesh is not blamed.
    Fields rank by their relative error and parts by their Rand error, the largest first.
    """
    every: list[Any] = list(scores)
    if every and (measure := _error_name(every[0])):
        every.sort(key=lambda score: -(getattr(score, measure) or 0))
        return [RankedMesh(score, None) for score in every]
    total = sum(score.confusion for score in every)
    ranked = [RankedMesh(x, _swapped(x.confusion, total - x.confusion)) for x in every]
    return sorted(ranked, key=lambda mesh: (mesh.swapped is None, mesh.score.accuracy))


def _swapped(own: np.ndarray, others: np.ndarray) -> tuple[int, int] | None:
    pairs = _exchanges(own) - _exchanges(others)
    return max(pairs, key=lambda pair: own[pair] + own[pair[::-1]], default=None)


def _exchanges(confusion: np.ndarray) -> set[tuple[int, int]]:
    usual, present = confusion.argmax(1), np.flatnonzero(confusion.sum(1)).tolist()
    return {(a, b) for a, b in combinations(present, 2) if usual[a] == b and usual[b] == a}
