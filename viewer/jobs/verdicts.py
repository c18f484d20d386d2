"""Judge the model's output: against labels, against itself unedited, and against another model."""

from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np

from get_core import debug
from get_core.analysis.prediction import Prediction, predict
from get_core.debug.find import Truth
from get_core.debug.subject import attention_layers
from get_core.errors import InputError
from get_core.nn import load_model
from get_core.shipped import locate, shipped
from viewer.debug.results import Answer, Edits, Mistakes, Outcome, Report, Rival
from viewer.jobs.bench import Bench
from viewer.jobs.inside import edited
from viewer.jobs.truth import model_labels
from viewer.results import Source, name_model


def _labels(prediction: Prediction, answer: str | int) -> Truth:
    if isinstance(answer, int):
        return prediction.config.class_labels[answer]
    return model_labels(Path(answer), prediction)


def mistakes(
    bench: Bench, source: Source, answer: str | int, cell: tuple[int, int] | None
) -> Mistakes:
    prediction = bench.load(source).prediction
    labels, geometry = _labels(prediction, answer), prediction.geometry
    inside = debug.confused_vertices(prediction, labels, *cell) if cell else np.empty(0, int)
    worst = debug.most_wrong_vertex(prediction, labels)
    return Mistakes(worst, np.isin(np.arange(geometry.mesh.vertex_count), inside))


def outcome(bench: Bench, source: Source, edits: Edits, answer: Answer) -> Outcome:
    loaded = bench.load(source)
    before = after = loaded.prediction
    if edits.count:
        with edited(loaded, edits):
            after = predict(loaded.model, loaded.geometry)
    accuracy = None
    if answer is not None:
        labels = _labels(before, answer)
        accuracy = debug.accuracy(before, labels), debug.accuracy(after, labels)
    changed = float(np.mean(before.vertex_labels != after.vertex_labels))
    return Outcome(after.sample_logits, accuracy, changed)


def harms(bench: Bench, source: Source, answer: Answer) -> list[tuple[str, int, float, float]]:
    """Layer, head, drop in accuracy and rise in loss; the most harmful first."""
    loaded = bench.load(source)
    labels = None if answer is None else _labels(loaded.prediction, answer)
    ranked = debug.rank_heads(loaded.model, loaded.geometry, labels, progress=bench.progress)
    names = {module: name for name, module in loaded.subject.named_modules()}
    return [
        (names[loaded.model.get_submodule(x.layer)], x.head, x.accuracy_drop, x.loss_rise)
        for x in ranked
    ]


def own_rules(bench: Bench, source: Source) -> set[str]:
    """The transport rules of the model as loaded."""
    return {layer.transport for layer in attention_layers(bench.load(source).subject).values()}


@cache
def _shipped_tasks() -> dict[str, str]:
    return {name: load_model(path).config.task for name, path in shipped("model").items()}


def peers(bench: Bench, source: Source) -> list[str]:
    """The shipped models that can be compared with this one."""
    own = bench.load(source).model.config.task
    return [name for name, task in _shipped_tasks().items() if task == own]


def rival(bench: Bench, source: Source, name: str, labels: str | None, on_own: bool) -> Rival:
    """`on_own` says that the file's own mesh is drawn, and not the working one."""
    loaded = bench.load(source)
    first, second = loaded.prediction, bench.beside(source, name, source.overrides).prediction
    title = name_model(locate("model", name))
    if first.config.task != second.config.task:
        does = {"classification": "names the whole mesh", "segmentation": "labels each vertex"}
        raise InputError(
            f"{title} cannot be compared with {source.model_name}: "
            f"it {does[second.config.task]}, while the other {does[first.config.task]}"
        )
    canvas = loaded.own if on_own and loaded.own else loaded.working
    found, drawn = debug.disagreement(first, second), canvas.file_vertex
    sampled = first.geometry.sample_vertices
    config, accuracy = second.config, None
    if labels is not None and config.task == "segmentation":
        with suppress(InputError):  # The labels may fit the first model's classes only.
            accuracy = debug.accuracy(second, _labels(second, labels))
    return Rival(
        name=title,
        class_names=config.class_names,
        classifier=config.task == "classification",
        logits=second.vertex_logits[drawn],
        sample_logits=(first.vertex_logits[sampled], second.vertex_logits[sampled]),
        mesh_logits=(first.mesh_logits, second.mesh_logits),
        matched=found.matched,
        differs=found.differs[drawn],
        distance=found.distance[drawn],
        sample_distance=found.distance[sampled],
        differing=float(found.differs.mean()),
        accuracy=accuracy,
    )


def diagnosis(bench: Bench, source: Source) -> Report:
    loaded = bench.load(source)
    found = debug.diagnose(loaded.subject, loaded.geometry, progress=bench.progress)
    return Report([asdict(finding) for finding in found.findings], found.as_json())
