"""How to draw each kind of output. One file for each task of `get_core.tasks`, with no torch."""

from get_core._support.task_names import TaskName
from viewer.scene import Focus
from viewer.tasks.base import TaskDisplay
from viewer.tasks.classes import ClassDisplay
from viewer.tasks.classification import ClassificationDisplay
from viewer.tasks.parts import PartsDisplay
from viewer.tasks.regression import RegressionDisplay
from viewer.tasks.segmentation import SegmentationDisplay

DISPLAYS: dict[TaskName, TaskDisplay] = {
    "segmentation": SegmentationDisplay(),
    "classification": ClassificationDisplay(),
    "regression": RegressionDisplay(),
    "parts": PartsDisplay(),
}


def display(focus: Focus) -> TaskDisplay:
    return DISPLAYS[focus.scene.model.task]


def class_display(focus: Focus) -> ClassDisplay:
    """For a model that is known to have classes."""
    found = display(focus)
    assert isinstance(found, ClassDisplay)
    return found
