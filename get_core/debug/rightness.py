"""The check that holds the prediction against the truth."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from get_core._support.errors import InputError
from get_core.debug.fields import relative_error, true_values
from get_core.debug.find import accuracy, placed_labels
from get_core.debug.kinds import error_kinds
from get_core.debug.label_files import model_labels, own_labels
from get_core.mesh.signals import signal_names
from get_core.tasks import TASKS, Prediction


@dataclass(frozen=True)
class Score:
    measure: str
    """The function that gave the value: `accuracy` or, for fields, `relative_error`."""
    value: float
    message: str
    kinds: dict[str, float] = field(default_factory=dict)
    """For a segmenter, the `shares` of its `error_kinds`."""


def score(prediction: Prediction, truth: Any) -> Score | str:
    """Or why there is none. Only a `truth` that was given can raise an `InputError`."""
    if truth is not None:
        return _score(prediction, given_truth(truth, prediction))
    try:
        truth = own_truth(prediction)
        if truth is None:
            return f"the mesh has no {'true values' if prediction.config.targets else 'labels'}"
        return _score(prediction, truth)
    except InputError as error:
        return f"its labels or true values were not used ({error})"


def given_truth(truth: Any, prediction: Prediction) -> Any:
    """A path is read as a label file, and anything else is returned as it is."""
    if not isinstance(truth, str | os.PathLike):
        return truth
    path, task = Path(truth), TASKS[prediction.config.task]
    if not task.has_parts:
        raise InputError(f"{path}: a model that {task.does} takes no label file")
    return model_labels(path, prediction)


def own_truth(prediction: Prediction) -> Any:
    """From the label file beside the mesh, or from its signals. None if it has none."""
    config = prediction.config
    if TASKS[config.task].has_parts:
        return own_labels(prediction)
    names = signal_names(prediction.geometry.mesh) if config.targets else ()
    return true_values(prediction) if any(x.name in names for x in config.targets) else None


def _score(prediction: Prediction, truth: Any) -> Score:
    config = prediction.config
    if config.targets:
        error = relative_error(prediction, truth)
        return Score("relative_error", error, f"The relative error is {percent(error)}.")
    right, on = accuracy(prediction, truth), placed_labels(prediction, truth)[1]
    if not config.class_names:
        message = f"Of the pairs of nearby samples, {percent(right)} are rightly joined or parted."
        return Score("accuracy", right, message)
    if on == "mesh":
        name = config.class_names[prediction.mesh_logits.argmax()]
        message = f"The mesh is taken for {name}, which is {'right' if right else 'wrong'}."
        return Score("accuracy", right, message)
    kinds = error_kinds(prediction, truth).shares if config.task == "segmentation" else {}
    message = f"The accuracy is {percent(right)} of the labelled {on}."
    if wrong := sum(kinds.values()):
        most = max(kinds, key=kinds.__getitem__)
        message += f" By area {percent(wrong)} is wrong, chiefly through {most}."
    return Score("accuracy", right, message, kinds)


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{share:.1%}"
