"""For debug/heads and interventions, until they call `judge`."""

from typing import Any

from get_core.tasks import Prediction, judge


def given_truth(truth: Any, prediction: Prediction) -> Any:
    return judge(prediction).given_truth(truth)


def own_truth(prediction: Prediction) -> Any:
    return judge(prediction).own_truth()
