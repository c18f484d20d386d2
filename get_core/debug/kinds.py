"""The kinds of a segmenter's errors, on one mesh and on a data set."""

from collections.abc import Iterable

import numpy as np
from torch import nn

from get_core._support.progress import Progress, silent
from get_core.data import Dataset
from get_core.debug.subject import judge_as
from get_core.nn import as_model
from get_core.tasks import Prediction, judge
from get_core.tasks.segmentation.judge import SegmentationJudge
from get_core.tasks.segmentation.kinds import REMEDIES, ErrorKinds
from get_core.tasks.truth import GroundTruth
from get_core.training.evaluation import predictions


def error_kinds(prediction: Prediction, labels: GroundTruth) -> ErrorKinds:
    """Split the errors into shifted borders, stray islands and wrong parts.

    Args:
        prediction: A segmenter's.
        labels: One for each vertex or face, as for `accuracy`.
    """
    lack = "has no kinds of errors; only a segmenter has"
    return judge_as(SegmentationJudge, prediction, lack).error_kinds(labels)


def dataset_error_kinds(
    model: nn.Module, dataset: Dataset, split: str | None = None, *, progress: Progress = silent
) -> dict[str, float]:
    """The mean of the meshes' `shares`.

    Args:
        model: A segmenter.
        dataset: From `open_dataset`.
        split: By default, the one that `evaluate` scores.
        progress: Called with each stage's name and the share of it that is done.
    """
    split, found = split or dataset.scored_split, []
    for example, prediction in predictions(as_model(model), dataset, split):
        found.append(error_kinds(prediction, judge(prediction).truth_of(dataset, example)).shares)
        progress("Scoring", len(found) / len(dataset.splits[split]))
    return mean_shares(found)


def mean_shares(meshes: Iterable[dict[str, float]]) -> dict[str, float]:
    means = np.mean([list(shares.values()) for shares in meshes], axis=0)
    return dict(zip(REMEDIES, means.tolist(), strict=True))
