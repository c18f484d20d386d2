"""Score a model on a data set."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import geometry_for, predict
from get_core.data import Dataset, Example
from get_core.mesh.remesh import subdivide
from get_core.nn import as_model
from get_core.tasks import TASKS
from get_core.training.items import remeshed


def labelled_examples(dataset: Dataset, split: str) -> list[Example]:
    """At least one, or else an error that names the splits which have some."""
    found = {name: [x for x in own if x.labelled] for name, own in dataset.splits.items()}
    if not found.get(split):
        others = " or ".join(name for name, own in found.items() if own)
        hint = f"; choose the split {others}" if others else ""
        raise InputError(f"{dataset.name}: has no labelled meshes in {split}/{hint}")
    return found[split]


def score_meshes(
    model: nn.Module,
    dataset: Dataset,
    split: str = "test",
    *,
    subdivisions: int = 0,
    parts: int | None = None,
    refine: bool = False,
) -> Iterator[Any]:
    """Score one mesh after another, skipping those without any labelled element.

    A split that has no labelled mesh is an `InputError`.
    """
    model, task = as_model(model), TASKS[dataset.task]
    if (own := model.config.task) != dataset.task:
        raise InputError(f"{dataset.name}: is for {dataset.task}, but the model does {own}")
    task.check_fits(model.config, dataset)
    for example in labelled_examples(dataset, split):
        geometry = geometry_for(model, example.load())
        if subdivisions:
            finer = geometry.surface.vertices, geometry.surface.faces
            for _ in range(subdivisions):
                finer = subdivide(*finer)
            geometry = remeshed(geometry, *finer, geometry.settings)
        prediction = predict(model, geometry)
        prediction = prediction if parts is None else prediction.cut(parts)
        yield task.score(prediction.refined() if refine else prediction, dataset, example)


def evaluate(
    model: nn.Module,
    dataset: Dataset,
    split: str | None = None,
    *,
    subdivisions: int = 0,
    parts: int | None = None,
    refine: bool = False,
    progress: Progress = silent,
) -> Any:
    """Score `split`: by default test, or else val, or else train, and return the task's report.

    With `subdivisions`, the model sees finer meshes and is scored on the original elements.
    `parts` and `refine` stand for `Prediction.cut` and `Prediction.refined`.
    """
    model, split = as_model(model), split or dataset.scored_split
    scores = []
    for score in score_meshes(
        model, dataset, split, subdivisions=subdivisions, parts=parts, refine=refine
    ):
        scores.append(score)
        progress("Scoring", len(scores) / len(dataset.splits[split]))
    report = TASKS[dataset.task].report(model.config, scores, split)
    notes = {
        f"the model saw each mesh subdivided {subdivisions} times": subdivisions,
        f"{parts} parts each": parts,
        "refined borders": refine,
    }
    protocol = "; ".join([report.protocol, *(note for note, holds in notes.items() if holds)])
    return replace(report, protocol=protocol)
