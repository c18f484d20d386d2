"""For debug/heads and interventions, until they call `judge`."""

from pathlib import Path

from get_core.mesh.labels import Labels
from get_core.tasks import Prediction, judge


def model_labels(path: Path, prediction: Prediction) -> Labels:
    return judge(prediction).read_labels(path)
