"""Judge the model's output: against labels, against itself unedited, and against another model."""

from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from get_core import debug
from get_core._support.errors import InputError
from get_core._support.shipped import locate, shipped
from get_core.analysis.prediction import predict
from get_core.debug.subject import attention_layers
from get_core.nn import load_model
from get_core.tasks import TASKS, Prediction, judge
from viewer.jobs import fields, parts
from viewer.jobs.scene import describe_output
from viewer.jobs.store import Loaded, Store
from viewer.jobs.truth import read_truth, vertex_votes
from viewer.results import Source, name_model
from viewer.workspaces.debug.jobs.inside import edited
from viewer.workspaces.debug.jobs.landing import landing
from viewer.workspaces.debug.results import (
    Answer,
    Edits,
    Kinds,
    Known,
    Mistakes,
    Outcome,
    Report,
    SecondModel,
    TrueFields,
)


def _truth(loaded: Loaded, source: Source, prediction: Prediction, answer: Known) -> Any:
    """Labels as this prediction numbers them, or true values by name."""
    if isinstance(answer, TrueFields):
        return fields.true_values(loaded, source, exact=answer.exact)
    if isinstance(answer, int):
        return prediction.config.class_labels[answer]
    return judge(prediction).read_labels(Path(answer))


def _score(prediction: Prediction, truth: Any) -> float:
    return judge(prediction).rightness(truth).value


def _shown_wrong(prediction: Prediction, answer: Known) -> np.ndarray | None:
    """For a segmenter, whether the window gives each vertex a true class other than its own."""
    if not (isinstance(answer, str) and prediction.config.class_names):
        return None
    classes = read_truth(Path(answer), prediction).classes
    return (classes >= 0) & (classes != prediction.indices("vertices"))


def mistakes(store: Store, source: Source, answer: Known, cell: tuple[int, int] | None) -> Mistakes:
    loaded = store.load(source)
    prediction, geometry = loaded.prediction, loaded.geometry
    truth = _truth(loaded, source, prediction, answer)
    inside = debug.confused_vertices(prediction, truth, *cell) if cell else np.empty(0, int)
    ranked = judge(prediction).wrong_vertices(truth)
    worst = landing(loaded, ranked, _shown_wrong(prediction, answer)) if len(ranked) else None
    return Mistakes(worst, np.isin(np.arange(geometry.mesh.vertex_count), inside))


def kinds(store: Store, source: Source, labels: str) -> Kinds:
    loaded = store.load(source)
    prediction = loaded.prediction
    found = debug.error_kinds(prediction, judge(prediction).read_labels(Path(labels)))
    wrong = _shown_wrong(prediction, labels)
    largest = {name: landing(loaded, patch, wrong) for name, patch in found.patches.items()}
    mesh = prediction.geometry.mesh
    vertices = found.kinds if found.on == "vertices" else vertex_votes(mesh, found.kinds)
    return Kinds(found.shares, found.remedies, largest, vertices)


def outcome(store: Store, source: Source, edits: Edits, answer: Answer) -> Outcome:
    loaded = store.load(source)
    before = after = loaded.prediction
    output = scores = None
    if edits.count:
        with edited(loaded, edits):
            after = predict(loaded.model, loaded.geometry)
        labels = answer if isinstance(answer, str) else None
        output = describe_output(loaded, source, after, labels, answer == TrueFields(exact=True))
    if answer is not None:
        truth = _truth(loaded, source, before, answer)
        scores = _score(before, truth), _score(after, truth)
    if not before.config.class_names:
        return Outcome(output, scores, judge(before).relative_change(after))
    return Outcome(output, scores, float(np.mean(before.vertex_labels != after.vertex_labels)))


def harms(store: Store, source: Source, answer: Answer) -> list[tuple[str, int, float, float]]:
    """Layer, head, harm and rise in loss, which may be NaN; the most harmful first."""
    loaded = store.load(source)
    truth = None if answer is None else _truth(loaded, source, loaded.prediction, answer)
    ranked = debug.rank_heads(loaded.model, loaded.geometry, truth, progress=store.progress)
    return [(x.layer, x.head, x.harm, x.loss_rise) for x in ranked]


def own_rules(store: Store, source: Source) -> set[str]:
    """The transport rules of the model as loaded."""
    return {layer.transport for layer in attention_layers(store.load(source).subject).values()}


@cache
def _shipped_tasks() -> dict[str, str]:
    return {name: load_model(path).config.task for name, path in shipped("model").items()}


def peers(store: Store, source: Source) -> list[str]:
    """The shipped models that can be compared with this one."""
    own = store.load(source).model.config.task
    return [name for name, task in _shipped_tasks().items() if task == own]


def second_model(
    store: Store, source: Source, name: str, answer: Answer, on_own: bool
) -> SecondModel:
    """`on_own` says that the file's own mesh is drawn, and not the working one."""
    loaded = store.load(source)
    first, second = loaded.prediction, store.other_model(source, name, source.overrides).prediction
    title = name_model(locate("model", name))
    if first.config.task != second.config.task:
        raise InputError(
            f"{title} cannot be compared with {source.model_name}: "
            f"it {TASKS[second.config.task].does}, while the other {TASKS[first.config.task].does}"
        )
    canvas = loaded.own if on_own and loaded.own else loaded.working
    found, drawn = debug.disagreement(first, second), canvas.file_vertex
    sampled = first.geometry.sample_vertices
    config, score = second.config, None
    if answer is not None and not isinstance(answer, int):
        with suppress(InputError):  # The labels may fit the first model's classes only.
            score = _score(second, _truth(loaded, source, second, answer))
    ours, theirs = (x.filled_logits("vertices") for x in (first, second))
    if (
        hierarchy := parts.hierarchy(second)
    ) and second.geometry.settings != first.geometry.settings:
        hierarchy = parts.hierarchy(replace(first, sample_logits=theirs[sampled], decoded=theirs))
    return SecondModel(
        name=title,
        class_names=config.class_names,
        logits=theirs[drawn],
        sample_logits=(ours[sampled], theirs[sampled]),
        mesh_logits=(first.mesh_logits, second.mesh_logits),
        matched=found.matched,
        left_out=second.left_out("vertices")[drawn],
        differs=found.differs[drawn],
        distance=found.distance[drawn],
        sample_distance=np.nan_to_num(found.distance[sampled]),
        differing=float(found.differs.mean()),
        score=score,
        predicted=fields.of_other_model(loaded, second),
        hierarchy=hierarchy,
    )


def diagnosis(store: Store, source: Source, answer: Answer) -> Report:
    loaded = store.load(source)
    truth = None if answer is None else _truth(loaded, source, loaded.prediction, answer)
    found = debug.diagnose(loaded.model, loaded.geometry, truth=truth, progress=store.progress)
    findings = [asdict(finding) for finding in found.findings]
    return Report(findings, found.verdict, found.unscored, found.as_json())
