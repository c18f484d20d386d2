"""Measure every head of a model, on one mesh or on many."""

import math
import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import model_and_geometry, predict, run_model
from get_core.analysis.recording import record_outputs
from get_core.data import Dataset
from get_core.debug.heads.collection import Collection, collect
from get_core.debug.heads.looks import Look, looks_of, mean_look
from get_core.debug.heads.profiles import HeadProfile, HeadSurvey
from get_core.debug.interventions import Head, Intervention, head_harm, intervene
from get_core.debug.subject import attention_layers, has_scores, needs_attention
from get_core.nn import Model, as_model
from get_core.tasks import GroundTruth, Prediction, judge

Measured = dict[Head, tuple[float, float]]
"""Each head's change when it is made uniform, and its harm."""


def survey_heads(
    model: nn.Module,
    meshes: Any,
    labels: GroundTruth | str | os.PathLike[str] | None = None,
    *,
    split: str | None = None,
    signals: Mapping[str, Any] | None = None,
    one_by_one: bool = True,
    progress: Progress = silent,
) -> HeadSurvey:
    """Where each head looks, what making it uniform changes, and what muting it costs.

    Args:
        model: A model, or any module built from the library's layers.
        meshes: One mesh, a `Dataset` or a folder.
        labels: The truth of one mesh: a label file, labels or fields. By default its own, as for
            `diagnose`. A data set or a folder brings its own.
        split: Of a data set or a folder. By default test, or else val, or else train.
        signals: The inputs that the model reads, as for `predict`.
        one_by_one: Whether to measure each head's `change` and `harm`, at a forward pass each.
            All heads at once are made uniform in any case.
        progress: Called with the stage and the share that is done.
    """
    needs_attention(model, "a survey of heads")
    is_folder = isinstance(meshes, str | os.PathLike) and os.path.isdir(meshes)
    if not (is_folder or isinstance(meshes, Dataset)):
        if split is not None:
            raise InputError("split is for a data set or a folder, not for one mesh")
        runner, geometry = model_and_geometry(model, meshes, progress, signals=signals)
        base = predict(runner, geometry)
        truth, notes = _truth(base, labels)
        return replace(survey_mesh(runner, base, truth, one_by_one, progress), notes=notes)
    if labels is not None:
        raise InputError("labels are for one mesh; a data set or a folder brings its own")
    runner = as_model(model)
    tour = Tour(runner, collect(meshes, runner.config, progress), split, signals)
    while tour.done < len(tour.paths):
        tour.advance(one_by_one, progress)
    return tour.survey()


def _truth(base: Prediction, labels: Any) -> tuple[GroundTruth | None, list[str]]:
    """Nobody asked for the mesh's own truth, so a fault in it is only noted."""
    if labels is not None:
        return judge(base).given_truth(labels), []
    try:
        _error(base, truth := judge(base).own_truth())
    except InputError as fault:
        return None, [f"No truth is used: {fault}"]
    return truth, []


def survey_mesh(
    model: Model,
    base: Prediction,
    truth: GroundTruth | None,
    one_by_one: bool,
    progress: Progress,
    measured: Measured | None = None,
) -> HeadSurvey:
    """`base` is the model's prediction as it is.

    `measured` is filled in head by head, so that a survey which `progress` has stopped can resume.
    """
    needs_attention(model, "a survey of heads")
    measured = {} if measured is None else measured
    looks = _looks(model, base)
    layers, own = attention_layers(model.network), judge(base)
    before = None if truth is None else own.rightness(truth)
    scored = [head for head in looks if has_scores(layers[head[0]])]

    def made_uniform(heads: list[Head]) -> Prediction:
        if not heads:
            return base
        with intervene(model.network, Intervention(uniform_heads=tuple(heads))):
            return run_model(model, base.geometry)

    profiles, config = [], base.config
    for done, (head, look) in enumerate(looks.items()):
        if one_by_one and head not in measured:
            progress("Measuring each head", done / len(looks))
            harm = math.nan if truth is None else head_harm(model, base, truth, head).harm
            measured[head] = own.change(made_uniform([head] if head in scored else [])), harm
        moved, harm = measured[head] if one_by_one else (math.nan, math.nan)
        profile = HeadProfile(
            **vars(look),
            layer=head[0],
            head=head[1],
            scored=head in scored,
            change=moved if head in scored else 0.0,
            harm=harm,
            task=config.task,
            class_names=config.class_names,
        )
        profiles.append(profile)
    uniform = made_uniform(scored)
    error, counted = (math.nan, "") if before is None else (before.error, before.counted)
    return HeadSurvey(profiles, own.change(uniform), error, _error(uniform, truth), counted=counted)


def _error(prediction: Prediction, truth: GroundTruth | None) -> float:
    return math.nan if truth is None else judge(prediction).rightness(truth).error


def _looks(model: Model, base: Prediction) -> dict[Head, Look]:
    """A layer that runs more than once gets the mean of its calls."""
    calls = defaultdict(list)
    for call in record_outputs(model, base.geometry.graph).layers:
        for head, look in enumerate(looks_of(call, base)):
            calls[call.name, head].append(look)
    if not calls:
        raise InputError("the model runs no attention layer, so it has no heads")
    return {head: mean_look(looks) for head, looks in calls.items()}


class Tour:
    """A survey of many meshes, one after another. It can be read, or left, at any point."""

    def __init__(
        self,
        model: Model,
        collection: Collection,
        split: str | None,
        signals: Mapping[str, Any] | None,
    ) -> None:
        self.model, self.collection, self.signals = model, collection, signals
        self.split = collection.chosen(split)
        self.paths = collection.splits[self.split]
        self.surveys: list[HeadSurvey] = []
        self.faults: list[str] = []
        self._measured: dict[Path, Measured] = defaultdict(dict)

    @property
    def done(self) -> int:
        return len(self.surveys) + len(self.faults)

    def advance(self, one_by_one: bool, progress: Progress) -> None:
        """Survey the next mesh. One faulty file is noted, and does not end the tour."""
        path = self.paths[self.done]

        def report(stage: str, share: float) -> None:
            progress(f"Surveying {path.name}", (self.done + share) / len(self.paths))

        try:
            base = self._predict(path, lambda stage, _: report(stage, 0))
            truth = self.collection.truth(path, base)
            measured = self._measured[path]
            self.surveys.append(survey_mesh(self.model, base, truth, one_by_one, report, measured))
        except InputError as fault:
            self.faults.append(str(fault).replace(str(path), path.name))

    def _predict(self, path: Path, progress: Progress) -> Prediction:
        progress("Opening", 0)
        return predict(
            self.model, self.collection.load(path), signals=self.signals, progress=progress
        )

    def survey(self) -> HeadSurvey:
        """Of the meshes so far."""
        if not (surveys := self.surveys):
            raise InputError(f"{self.collection.name}: no mesh can be used; {self.faults[0]}")
        heads = [
            replace(each[0], **vars(mean_look(list(each))), **_means(each, "change", "harm"))
            for each in zip(*(survey.heads for survey in surveys), strict=True)
        ]
        notes = [self.collection.note, *(f"Passed over {fault}" for fault in self.faults)]
        means = _means(surveys, "change", "error", "uniform_error")
        means["counted"] = " and ".join(sorted({x.counted for x in surveys}))
        return HeadSurvey(heads, **means, meshes=len(surveys), notes=list(filter(None, notes)))


def _means(items: Any, *names: str) -> dict[str, Any]:
    return {name: float(np.mean([getattr(x, name) for x in items])) for name in names}
