"""Score a model on a data set."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import geometry_for, predict
from get_core.analysis.summary import GeometrySummary
from get_core.data import Dataset, Example
from get_core.mesh.remesh import subdivide
from get_core.nn import Model, as_model
from get_core.tasks import TASKS, Prediction
from get_core.tasks.ranges import dataset_warnings
from get_core.training.items import remeshed


def labelled_examples(dataset: Dataset, split: str) -> list[Example]:
    """At least one, or else an error that names the splits which have some."""
    found = {name: [x for x in own if x.labelled] for name, own in dataset.splits.items()}
    if not found.get(split):
        others = " or ".join(name for name, own in found.items() if own)
        hint = f"; choose the split {others}" if others else ""
        raise InputError(f"{dataset.name}: has no labelled meshes in {split}/{hint}")
    return found[split]


def predictions(
    model: Model, dataset: Dataset, split: str, subdivisions: int = 0
) -> Iterator[tuple[Example, Prediction]]:
    """On one mesh after another, skipping those without any truth."""
    if (own := model.config.task) != dataset.task:
        raise InputError(f"{dataset.name}: is for {dataset.task}, but the model does {own}")
    TASKS[own].check_fits(model.config, dataset)
    for example in labelled_examples(dataset, split):
        geometry = geometry_for(model, example.load())
        if subdivisions:
            finer = geometry.surface.vertices, geometry.surface.faces
            for _ in range(subdivisions):
                finer = subdivide(*finer)
            geometry = remeshed(geometry, *finer, geometry.settings)
        yield example, predict(model, geometry)


def score_meshes(
    model: nn.Module,
    dataset: Dataset,
    split: str = "test",
    *,
    subdivisions: int = 0,
    parts: int | None = None,
    refine: bool = False,
    summary: GeometrySummary | None = None,
) -> Iterator[Any]:
    """Score one mesh after another, as `evaluate` does, and tell the `summary` of each.

    A split that has no labelled mesh is an `InputError`.
    """
    for example, prediction in predictions(as_model(model), dataset, split, subdivisions):
        if summary is not None:
            summary.add(prediction.geometry, example.name)
        prediction = prediction if parts is None else prediction.cut(parts)
        prediction = prediction.refined() if refine else prediction
        yield TASKS[dataset.task].score(prediction, dataset, example)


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
    """Score a model on a data set, and return its task's `Report`.

    Args:
        model: As for `predict`.
        dataset: From `open_dataset`.
        split: By default test, or else val, or else train.
        subdivisions: Show the model each mesh subdivided this often. It is scored on the original.
        parts: The number of automatic parts, as in `Prediction.cut`.
        refine: Score the labels of `Prediction.refined`.
        progress: Called with each stage's name and the share of it that is done.
    """
    model, split = as_model(model), split or dataset.scored_split
    task, summary, scores = TASKS[dataset.task], GeometrySummary(), []
    for score in score_meshes(
        model,
        dataset,
        split,
        subdivisions=subdivisions,
        parts=parts,
        refine=refine,
        summary=summary,
    ):
        scores.append(score)
        progress("Scoring", len(scores) / len(dataset.splits[split]))
    report = task.report(model.config, scores, split)
    choices = {
        f"the model saw each mesh subdivided {subdivisions} times": subdivisions,
        f"{parts} parts each": parts,
        "refined borders": refine,
    }
    warnings = [f"warning: {x}" for x in dataset_warnings(model.config, dataset, split)]
    return replace(
        report,
        protocol="; ".join([report.protocol, *(words for words, made in choices.items() if made)]),
        baselines=task.baselines(model.config, dataset, split),
        notes=summary.lines() + warnings,
    )
