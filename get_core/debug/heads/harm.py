"""How far a changed model's answer has moved, and how wrong an answer is, for every task."""

import math
from collections.abc import Mapping

import numpy as np

from get_core.debug import pairs
from get_core.debug.fields import Values, known_values, relative_change, relative_error
from get_core.debug.find import Truth, accuracy, finds_parts, placed_labels
from get_core.tasks import Prediction


def change(before: Prediction, after: Prediction) -> float:
    """A share of the area, of a classifier's probability, of nearby pairs, or of the fields."""
    task, rows = before.config.task, (before.sample_logits, after.sample_logits)
    if task == "segmentation":
        area = before.geometry.graph.fine.area.numpy()
        return float(np.average(rows[0].argmax(1) != rows[1].argmax(1), weights=area))
    if task == "classification":
        return float(np.abs(after.mesh_probabilities - before.mesh_probabilities).sum() / 2)
    if task == "parts":
        ends = pairs.nearby(before.geometry)
        old, new = (pairs.logits(x, ends) > 0 for x in rows)
        return float(np.mean(old != new)) if ends.size else 0.0
    return relative_change(before, after)


def counted(prediction: Prediction, truth: Truth | Values | None) -> str:
    """What the accuracy is a share of. Empty for fields, and without a truth."""
    if truth is None or prediction.config.targets or isinstance(truth, Mapping):
        return ""
    if finds_parts(prediction):
        return "pairs of nearby samples"
    return placed_labels(prediction, truth)[1].replace("mesh", "meshes")


def error(prediction: Prediction, truth: Truth | Values | None) -> float:
    """One less the accuracy, or the relative error of fields. NaN without a truth."""
    if truth is None:
        return math.nan
    if prediction.config.targets or isinstance(truth, Mapping):
        return relative_error(prediction, known_values(truth))
    return 1 - accuracy(prediction, truth)
