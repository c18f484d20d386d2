"""Rerun the loaded model, the exact one and the fitting controls on a posed graph."""

from dataclasses import replace

import numpy as np

from get_core.analysis.recording import record_outputs
from get_core.shipped import shipped
from get_core.symmetries import compare
from get_core.tasks import TASKS
from viewer.jobs.scene import describe_layer
from viewer.jobs.store import Loaded, Store
from viewer.results import Reading, Source, Trial
from viewer.state import OVERRIDABLE, Pose

REFERENCES = {"exact": "human-exact", "gauge": "human-gat", "rotation": "human-xyz"}


def run_trial(store: Store, source: Source, pose: Pose, recorded: bool) -> Trial:
    loaded, path = store.load(source), source.stamps[1][0]
    order, layers = loaded.order, None
    motion = pose.motion(len(loaded.geometry.graph.fine), order)
    if recorded:
        trace = record_outputs(loaded.model, loaded.geometry.graph.move(motion))
        logits = trace.output.cpu().double().numpy()
        layers = [describe_layer(layer) for layer in trace.layers]
    else:
        logits = loaded.replay(*motion).astype(float)

    readings, models = [_measure(source.model_name, "loaded", loaded, logits)], shipped("model")
    same_surface = tuple((name, getattr(loaded.geometry.settings, name)) for name in OVERRIDABLE)
    fitting = {"exact": True, "gauge": not pose.rotates or pose.regauges, "rotation": pose.rotates}
    for role, name in REFERENCES.items():
        if fitting[role] and name in models and models[name] != path:
            other = store.beside(source, str(models[name]), same_surface)
            moved = other.replay(*pose.motion(len(other.geometry.graph.fine), order))
            readings.append(_measure(name, role, other, moved))
    return Trial(pose, readings, logits, layers)


def _measure(name: str, role: str, loaded: Loaded, logits: np.ndarray) -> Reading:
    base = loaded.prediction
    if (task := TASKS[base.config.task]).whole_mesh:
        change = compare(task.answer(base), task.answer(replace(base, sample_logits=logits)))
        return Reading(name, role, base.config.task, change.error, int(change.labels_changed), 1)
    canvas = loaded.own or loaded.working
    error = compare(canvas.lift @ base.sample_logits, canvas.lift @ logits).error
    flipped = canvas.flipped(base.sample_logits, logits)
    return Reading(name, role, base.config.task, error, len(flipped), len(canvas.vertices))
