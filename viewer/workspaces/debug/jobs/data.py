"""Data sets and training runs."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast, get_args

import numpy as np

from get_core._support.errors import InputError
from get_core._support.quantities import Quantity
from get_core._support.task_names import TaskName
from get_core.data import Example
from get_core.debug import RankedMesh, rank_meshes
from get_core.debug.kinds import mean_shares
from get_core.nn import Model
from get_core.tasks import TASKS, MeshScore, judge
from get_core.training import Dataset, open_dataset
from get_core.training.evaluation import predictions
from get_core.training.run import Run
from viewer.jobs.store import Store
from viewer.results import Source
from viewer.state.debug import Split
from viewer.workspaces.debug.origin import header, stamps_of
from viewer.workspaces.debug.results import History, Row, Survey

TURN_SECONDS = 0.4
"""How long one job goes on scoring."""


@cache
def open_data(
    store: Store,
    task: TaskName,
    targets: tuple[Quantity, ...],
    path: str,
    ignore: int | None,
    opened: float,
) -> tuple[Dataset, dict[tuple, dict[MeshScore, dict[str, float]]], dict[Path, int]]:
    """A data set; by model and split its scores so far, with their kinds; and its files' stamps.

    It is read again whenever the user has `opened` it again, perhaps with mended labels. Earlier
    ones stay, as the mesh on screen may lie in an unpacked archive.
    """
    dataset = open_dataset(
        path, task=task, ignore_label=ignore, targets=targets, progress=store.progress
    )
    examples = [x for split in dataset.splits.values() for x in split]
    # A folder changes when a label file is added to it.
    files = {file for x in examples for file in (x.label_file or x.path, x.path.parent)}
    return dataset, {}, stamps_of(files)


def survey(
    store: Store,
    source: Source,
    data: tuple[str, int | None, float],
    split: Split | None,
    done: int,
) -> Survey:
    """Score at least one mesh beyond the first `done`, and rank all so far."""
    model = store.load(source).model
    dataset, all_scores, stamps = open_data(store, model.config.task, model.config.targets, *data)
    labelled = {
        name: kept
        for name in get_args(Split)
        if (kept := [x for x in dataset.splits[name] if x.labelled])
    }
    split = split or cast(Split, dataset.scored_split)
    if split not in labelled:
        raise InputError(f"{dataset.name}: has no labelled meshes in {split}")
    examples, began = labelled[split], time.monotonic()
    kinds = all_scores.setdefault((source.network, split), {})
    left = examples[len(kinds) :]
    for score, shares in _scored(model, replace(dataset, splits={"": left})) if left else ():
        kinds[score] = shares
        store.progress("Scoring", len(kinds) / len(examples))
        if len(kinds) > done and time.monotonic() > began + TURN_SECONDS:
            break
    scores, confusion = list(kinds), np.zeros((len(model.config.class_names),) * 2, int)
    report = TASKS[dataset.task].report(model.config, scores, split)
    for score in scores:
        for cell, count in score.cells.items():
            confusion[cell] += count
    return Survey(
        name=dataset.name,
        split=split,
        sizes={name: len(kept) for name, kept in labelled.items()},
        done=len(scores),
        rows=[_row(mesh, kinds[mesh.score]) for mesh in rank_meshes(scores)],
        confusion=confusion,
        accuracy=getattr(report, "accuracy", None),
        errors=report.errors(),
        left_out=report.left_out_note(),
        elements=" and ".join(sorted({x.on for x in examples})).replace("mesh", "meshes"),
        kinds=mean_shares(kinds.values()) if any(kinds.values()) else {},
        stamps=stamps,
    )


def _scored(model: Model, dataset: Dataset) -> Iterator[tuple[MeshScore, dict[str, float]]]:
    for example, prediction in predictions(model, dataset, ""):
        own, score = judge(prediction), TASKS[dataset.task].score(prediction, dataset, example)
        yield score, own.error_shares(own.truth_of(dataset, example))


def listed(example: Example) -> tuple[str, str, str | None, str | None]:
    """The fields of a `Listed`."""
    subject, labels = example.subject, example.subject and example.label_file
    return example.name, str(example.path), _text(subject), _text(labels)


def _text(path: Path | None) -> str | None:
    return None if path is None else str(path)


def _row(mesh: RankedMesh[MeshScore], kinds: dict[str, float]) -> Row:
    score, example = mesh.score, mesh.score.example
    error = np.nan if score.error is None else score.error
    return Row(*listed(example), error, score.cells, mesh.swapped, kinds)


def history(store: Store, path: str, written: list[int]) -> History:
    """`written` only tells one request from the next."""
    run = Run(Path(path))
    planned = run.description().get("train", {}).get("epochs")
    metrics = run.metrics()
    if not all(isinstance(line, dict) and isinstance(line.get("epoch"), int) for line in metrics):
        raise InputError(f"{path}: has a line without an epoch in metrics.jsonl")
    checkpoints = {epoch: str(file) for epoch, file in run.checkpoints().items()}
    epochs = {os.path.realpath(file): epoch for epoch, file in checkpoints.items()}
    with suppress(KeyError, TypeError):  # There is none before the first epoch ends.
        epochs[os.path.realpath(run.model)] = header(str(run.model))["card"]["epoch"]
    return History(run.folder.resolve().name, planned, metrics, checkpoints, epochs)
