"""One file for each kind of output. `Task` says what such a file holds."""

from get_core._support.task_names import TaskName
from get_core.tasks.base import Task
from get_core.tasks.classification import Classification
from get_core.tasks.parts import Parts
from get_core.tasks.prediction import Prediction
from get_core.tasks.regression import Regression
from get_core.tasks.scores import MeshScore, Report
from get_core.tasks.segmentation import Segmentation

TASKS: dict[TaskName, Task] = {
    "segmentation": Segmentation(),
    "classification": Classification(),
    "regression": Regression(),
    "parts": Parts(),
}

__all__ = ["TASKS", "MeshScore", "Prediction", "Report", "Task"]
