"""Rerun the loaded model, the exact one and the fitting controls on a posed graph."""

import numpy as np
import torch

from get_core.analysis.prediction import Prediction
from get_core.analysis.recording import record
from get_core.analysis.symmetry import compare
from get_core.nn import Classifier
from get_core.shipped import shipped
from viewer.jobs.bench import Bench, Loaded
from viewer.jobs.scene import describe_layer
from viewer.results import Reading, Source, Trial
from viewer.state import OVERRIDABLE, Pose

REFERENCES = {"exact": "human-exact", "gauge": "human-gat", "rotation": "human-xyz"}


def run_trial(bench: Bench, source: Source, pose: Pose, recorded: bool) -> Trial:
    loaded, path = bench.load(source), source.stamps[1][0]
    order, layers = loaded.order, None
    angles = pose.angles(len(loaded.geometry.graph.fine), order)
    if recorded:
        graph = loaded.geometry.graph.regauge(torch.from_numpy(angles))
        trace = record(loaded.subject, graph.rotate(torch.from_numpy(pose.matrix())))
        # The head's output is a classifier's votes. A user's own has one row for all samples.
        output = trace.features["head"] if isinstance(loaded.subject, Classifier) else trace.output
        logits = output.expand(len(angles), -1).cpu().double().numpy()
        layers = [describe_layer(layer) for layer in trace.layers]
    else:
        logits = loaded.replay(angles, pose.matrix()).astype(float)

    readings, models = [_measure(source.model_name, "loaded", loaded, logits)], shipped("model")
    same_surface = tuple((name, getattr(loaded.geometry.settings, name)) for name in OVERRIDABLE)
    fitting = {"exact": True, "gauge": not pose.rotates or pose.regauges, "rotation": pose.rotates}
    for role, name in REFERENCES.items():
        if fitting[role] and name in models and models[name] != path:
            other = bench.beside(source, str(models[name]), same_surface)
            moved = other.replay(pose.angles(len(other.geometry.graph.fine), order), pose.matrix())
            readings.append(_measure(name, role, other, moved))
    return Trial(pose, readings, logits, layers)


def _measure(name: str, role: str, loaded: Loaded, logits: np.ndarray) -> Reading:
    base = loaded.prediction
    if base.config.task == "classification":
        change = compare(
            base.mesh_logits, Prediction(base.geometry, base.config, logits).mesh_logits
        )
        return Reading(name, role, change.error, int(change.labels_changed), 1)
    canvas = loaded.own or loaded.working
    error = compare(canvas.lift @ base.sample_logits, canvas.lift @ logits).error
    flipped = canvas.flipped(base.sample_logits, logits)
    return Reading(name, role, error, len(flipped), len(canvas.vertices))
