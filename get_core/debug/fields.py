"""How far predicted fields are from the truth, on the whole and at each vertex."""

import numpy as np
from jaxtyping import Float

from get_core.debug.subject import judge_as
from get_core.tasks import Prediction
from get_core.tasks.regression.judge import FieldJudge
from get_core.tasks.truth import TrueValues


def true_values(prediction: Prediction) -> TrueValues:
    """Those of the model's targets that the mesh's own file, or `STEM.npz` beside it, holds.

    Args:
        prediction: Of a model of fields.
    """
    return _judge(prediction).true_values()


def relative_error(prediction: Prediction, truth: TrueValues) -> float:
    """The error's L2 norm by area over the truth's, as a mean over the targets that are given.

    Args:
        prediction: Of a model of fields.
        truth: Arrays by the targets' names, in your units. What is NaN or masked is unknown.
    """
    return _judge(prediction).rightness(truth).value


def vertex_errors(prediction: Prediction, truth: TrueValues) -> Float[np.ndarray, " vertices"]:
    """The error's length over the truth's root mean square; NaN where either is unknown.

    Args:
        prediction: Of a model of fields.
        truth: As for `relative_error`. Of several targets, the root mean square is taken.
    """
    return _judge(prediction).vertex_errors(truth)


def _judge(prediction: Prediction) -> FieldJudge:
    return judge_as(FieldJudge, prediction, "has no targets; it takes labels")
