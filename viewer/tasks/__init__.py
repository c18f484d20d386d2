"""How to draw each kind of output. One file for each task of `get_core.tasks`, with no torch."""

from get_core.task_names import TaskName
from viewer.scene import Focus
from viewer.tasks.base import TaskDisplay
from viewer.tasks.classification import ClassificationDisplay
from viewer.tasks.segmentation import SegmentationDisplay

DISPLAYS: dict[TaskName, TaskDisplay] = {
    "segmentation": SegmentationDisplay(),
    "classification": ClassificationDisplay(),
}


def display(focus: Focus) -> TaskDisplay:
    return DISPLAYS[focus.scene.model.task]
