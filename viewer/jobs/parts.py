"""Automatic parts, and refined borders for any model that divides the surface."""

from pathlib import Path

import numpy as np

from get_core.parts import Hierarchy
from get_core.tasks import TASKS, Prediction
from get_core.tasks.parts.prediction import PartsPrediction
from viewer.jobs.store import Store
from viewer.jobs.truth import read_truth
from viewer.results import Division, Refined, Source
from viewer.state import Pose


def hierarchy(prediction: Prediction) -> Hierarchy | None:
    """None for a model that finds no parts."""
    finite = np.isfinite(prediction.sample_logits).all()
    return prediction.hierarchy if finite and isinstance(prediction, PartsPrediction) else None


def as_chosen(prediction: Prediction, count: int | None, refine: bool) -> Prediction:
    """With the number of parts and the borders that are on screen, as far as they apply."""
    if count is not None and (found := hierarchy(prediction)):
        prediction = prediction.cut(int(np.clip(count, 1, found.most)))
    divided = TASKS[prediction.config.task].has_parts
    return prediction.refined() if refine and divided else prediction


def refined(
    store: Store, source: Source, pose: Pose, count: int | None, labels: str | None
) -> Refined:
    loaded = store.load(source)
    prediction = loaded.prediction
    if pose != Pose():
        prediction = loaded.moved(pose.motion(len(loaded.geometry.graph.fine), loaded.order))
    prediction, own = as_chosen(prediction, count, refine=True), None
    if (canvas := loaded.own) is not None:
        faces = prediction.indices("faces")
        scores = prediction.crisp_scores(file=True)[canvas.file_vertex]
        own = Division.of(scores, faces[canvas.file_face])
    truth = read_truth(Path(labels), prediction) if labels else None
    return Refined(Division.of(prediction.crisp_scores()), own, truth)
