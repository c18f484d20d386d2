"""Hold the logits of classes against labels, or against another model's."""

from typing import TypeVar

import numpy as np
from jaxtyping import Int
from scipy.optimize import linear_sum_assignment
from scipy.special import log_softmax, softmax

from get_core._support.errors import InputError
from get_core.data import Dataset, Example
from get_core.mesh.labels import UNLABELLED, Labels
from get_core.nn import ModelConfig
from get_core.tasks.classes.matching import model_classes
from get_core.tasks.classes.prediction import ClassPrediction
from get_core.tasks.judging import Disagreement, Judge, Rightness
from get_core.tasks.truth import GroundTruth, TrueLabels, placed_labels
from get_core.tasks.words import percent

C = TypeVar("C", bound=ClassPrediction)


class ClassJudge(Judge[C]):
    """An element that was left out is wrong, whatever its label."""

    @staticmethod
    def true_labels(config: ModelConfig, dataset: Dataset, example: Example) -> TrueLabels:
        index = model_classes(config, dataset)[example.classes]
        values = np.array([*config.class_labels, UNLABELLED])[index]
        return values if example.on == "mesh" else Labels(values, example.on)

    def true_indices(self, truth: GroundTruth) -> tuple[Int[np.ndarray, " elements"], str]:
        """The index of each element's true class or −1, and what the elements are."""
        mesh = self.prediction.geometry.mesh
        values, on = placed_labels(mesh, truth)
        indices = np.full(len(values), UNLABELLED)
        for index, label in enumerate(self.prediction.config.class_labels):
            indices[values == label] = index
        if (indices < 0).all():
            raise InputError(f"{mesh.name}: none of its labels is a class that the model knows")
        return indices, on

    def rightness(self, truth: GroundTruth) -> Rightness:
        prediction, (true, on) = self.prediction, self.true_indices(truth)
        known, chosen = true >= 0, prediction.indices(on)
        right = float(np.mean(chosen[known] == true[known]))
        # An element that was left out has no preference among the classes.
        logits = np.where(chosen[known, None] < 0, 0, prediction.filled_logits(on)[known])
        loss = -log_softmax(logits, axis=1)[np.arange(len(logits)), true[known]].mean()
        message = f"The accuracy is {percent(right)} of the labelled {on}."
        if on == "mesh":
            name = prediction.config.class_names[chosen[0]]
            message = f"The mesh is taken for {name}, which is {'right' if right else 'wrong'}."
        if missed := np.count_nonzero(chosen[known] < 0):
            message += f" The {missed:,} on objects that the model did not see count as wrong."
        return Rightness("accuracy", right, message, on.replace("mesh", "meshes"), float(loss))

    def wrong_vertices(self, truth: GroundTruth) -> Int[np.ndarray, " wrong"]:
        """By the probability of the predicted class, so that those left out come last."""
        prediction, (true, on) = self.prediction, self._on_surface(truth)
        chosen, mesh = prediction.indices(on), prediction.geometry.mesh
        wrong = (true >= 0) & (chosen != true)
        sureness = log_softmax(prediction.filled_logits(on), axis=1).max(1)
        sureness[chosen < 0] = -np.inf
        if on == "vertices":
            return np.flatnonzero(wrong)[np.argsort(-sureness[wrong], kind="stable")]
        face = np.arange(mesh.face_count).repeat(np.diff(mesh.face_offsets))
        corners, face = mesh.corners[wrong[face]], face[wrong[face]]
        at_corner = log_softmax(prediction.filled_logits("vertices"), axis=1)[corners, chosen[face]]
        return corners[np.lexsort((-at_corner, face, -sureness[face]))]

    def confused_vertices(
        self, truth: GroundTruth, true: int, predicted: int
    ) -> Int[np.ndarray, " found"]:
        indices, on = self._on_surface(truth)
        inside = (indices == true) & (self.prediction.indices(on) == predicted)
        if on == "vertices":
            return np.flatnonzero(inside)
        mesh = self.prediction.geometry.mesh
        return np.unique(mesh.corners[inside.repeat(np.diff(mesh.face_offsets))])

    def disagreement(self, other: ClassPrediction) -> Disagreement:
        """Classes are matched by name, and those left over by how many vertices they share."""
        first = self.prediction
        seen = ~(first.left_out("vertices") | other.left_out("vertices"))
        ours, theirs = (softmax(x.filled_logits("vertices"), axis=1) for x in (first, other))
        chosen, rival = ours.argmax(1), theirs.argmax(1)
        overlap = np.zeros((ours.shape[1], theirs.shape[1]))
        np.add.at(overlap, (chosen[seen], rival[seen]), 1)
        namesakes = np.array(first.config.class_names)[:, None] == np.array(
            other.config.class_names
        )
        # One shared name outweighs any overlap.
        worth = overlap + namesakes * (len(chosen) + 1)
        rows, columns = linear_sum_assignment(worth, maximize=True)
        rows, columns = (x[worth[rows, columns] > 0] for x in (rows, columns))
        partner = np.full(len(overlap), -1)
        partner[rows] = columns
        distance = (1 - np.minimum(ours[:, rows], theirs[:, columns]).sum(1)).clip(0, 1)
        matched = dict(zip(rows.tolist(), columns.tolist(), strict=True))
        differs = seen & (partner[chosen] != rival)
        return Disagreement(differs, np.where(seen, distance, np.nan), matched)

    def _on_surface(self, truth: GroundTruth) -> tuple[np.ndarray, str]:
        """As `true_indices`, but the label of a whole mesh is held against each vertex's vote."""
        indices, on = self.true_indices(truth)
        if on != "mesh":
            return indices, on
        return np.where(self.prediction.left_out("vertices"), UNLABELLED, indices), "vertices"
