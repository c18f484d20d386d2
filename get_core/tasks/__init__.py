"""All that depends on the kind of output, with a folder for each.

A folder has a `Task`, which leads from files to a loss and from a prediction to files; a
`Prediction`; its scores on a data set; and a `Judge`, which is its part of the debugger.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from get_core._support.task_names import TaskName
from get_core.geometry import Geometry
from get_core.nn import ModelConfig
from get_core.nn.models.familiar import Familiar
from get_core.tasks.base import Task
from get_core.tasks.classification.task import Classification
from get_core.tasks.judging import Judge
from get_core.tasks.parts.task import Parts
from get_core.tasks.regression.task import Regression
from get_core.tasks.scores import MeshScore, Report
from get_core.tasks.segmentation.task import Segmentation
from get_core.tasks.truth import GroundTruth

if TYPE_CHECKING:
    from get_core.tasks.classification.prediction import ClassificationPrediction
    from get_core.tasks.parts.prediction import PartsPrediction
    from get_core.tasks.regression.prediction import FieldPrediction
    from get_core.tasks.segmentation.prediction import SegmentationPrediction

    class Prediction(
        SegmentationPrediction, ClassificationPrediction, FieldPrediction, PartsPrediction
    ):
        """A model's output on one mesh, read in the file's own order.

        Only a model's file says which task it has, so a type checker sees the members of all.
        """
else:
    from get_core.tasks.prediction import Prediction

TASKS: dict[TaskName, Task[Any]] = {
    "segmentation": Segmentation(),
    "classification": Classification(),
    "regression": Regression(),
    "parts": Parts(),
}


def prediction_of(
    geometry: Geometry,
    config: ModelConfig,
    sample_logits: np.ndarray,
    familiar: Familiar | None = None,
    decoded: np.ndarray | None = None,
    face_rows: np.ndarray | None = None,
) -> Prediction:
    """A network's rows as the prediction of its task."""
    return TASKS[config.task].prediction(
        geometry, config, sample_logits, familiar, decoded, face_rows
    )


def judge(prediction: Prediction) -> Judge[Prediction]:
    return TASKS[prediction.config.task].judge(prediction)


__all__ = [
    "TASKS",
    "GroundTruth",
    "MeshScore",
    "Prediction",
    "Report",
    "Task",
    "judge",
    "prediction_of",
]
