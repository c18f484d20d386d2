"""Rerun the loaded model, the exact one and the fitting controls on a posed graph."""

from dataclasses import replace

import numpy as np

from get_core.analysis.recording import record_outputs
from get_core.shipped import shipped
from get_core.symmetries import compare
from get_core.tasks import TASKS, Prediction
from viewer.jobs import fields, parts
from viewer.jobs.scene import describe_layer
from viewer.jobs.store import Loaded, Store
from viewer.results import Reading, Source, Trial
from viewer.state import OVERRIDABLE, Pose

REFERENCES = {"exact": "human-exact", "gauge": "human-gat", "rotation": "human-xyz"}


def run_trial(
    store: Store, source: Source, pose: Pose, recorded: bool, drawn: bool = True
) -> Trial:
    """Parts are found only for a trial that is `drawn`."""
    loaded, path = store.load(source), source.stamps[1][0]
    order, config = loaded.order, loaded.model.config
    motion = pose.motion(len(loaded.geometry.graph.fine), order)
    trace = record_outputs(loaded.model, loaded.geometry.graph.move(motion)) if recorded else None
    if trace is None or config.detail or config.targets:
        after = loaded.moved(motion)
    else:
        after = replace(loaded.prediction, sample_logits=trace.output.cpu().double().numpy())

    readings, control = [_measure(source.model_name, "loaded", loaded, after)], None
    fitting = {
        "exact": not config.targets,
        "gauge": not pose.rotates or pose.regauges,
        "rotation": pose.rotates,
    }
    # Where all frames turn alike the transport angles stay, and leaving them out breaks nothing.
    if config.targets and (pose.gauge != "none" or pose.sample_angle):
        broken, fitting["gauge"] = loaded.without_transport, False
        moved = broken.moved(motion)
        readings.append(_measure("no transport", "gauge", broken, moved))
        control = fields.predicted(loaded, broken.prediction), fields.predicted(loaded, moved)

    models = shipped("model")
    same_surface = tuple((name, getattr(loaded.geometry.settings, name)) for name in OVERRIDABLE)
    for role, name in REFERENCES.items():
        if fitting[role] and name in models and models[name] != path:
            other = store.beside(source, str(models[name]), same_surface)
            moved = other.moved(pose.motion(len(other.geometry.graph.fine), order))
            readings.append(_measure(name, role, other, moved))
    return Trial(
        pose=pose,
        readings=readings,
        logits=after.sample_logits,
        decoded=fields.decoded(loaded, after),
        hierarchy=parts.hierarchy(after) if drawn else None,
        layers=None if trace is None else [describe_layer(layer) for layer in trace.layers],
        predicted=fields.predicted(loaded, after),
        control=control,
    )


def _measure(name: str, role: str, loaded: Loaded, after: Prediction) -> Reading:
    base, config = loaded.prediction, loaded.model.config
    if (task := TASKS[config.task]).whole_mesh:
        change = compare(task.answer(base), task.answer(after))
        return Reading(name, role, config.task, change.error, int(change.labels_changed), 1)
    old, new = _drawn(loaded, base), _drawn(loaded, after)
    change = compare(old, new, logits=bool(config.class_names))
    changed = round(change.labels_changed * len(old))
    return Reading(name, role, config.task, change.error, changed, len(old))


def _drawn(loaded: Loaded, prediction: Prediction) -> np.ndarray:
    """The rows at the vertices that results are painted on."""
    if (spread := fields.decoded(loaded, prediction)) is None:
        return (loaded.own or loaded.working).lift @ prediction.sample_logits
    return spread.working if spread.own is None else spread.own
