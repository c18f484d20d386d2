"""Rerun the loaded model, the exact one and the fitting controls on a posed graph."""

from dataclasses import replace

import numpy as np

from get_core._support.shipped import shipped
from get_core._support.symmetries import Motion
from get_core.analysis.prediction import run_model
from get_core.analysis.recording import record_outputs
from get_core.debug.subject import attention_layers
from get_core.geometry.combing import outward_angles
from get_core.tasks import TASKS, Prediction, judge
from viewer.jobs import fields, parts
from viewer.jobs.scene import describe_layer
from viewer.jobs.store import Loaded, Store
from viewer.results import Measurement, Source, Spread, SymmetryTest
from viewer.results.symmetry import NO_TRANSPORT, ControlPass, Output
from viewer.state import OVERRIDABLE, Pose

REFERENCES = {"exact": "human-exact", "gauge": "human-naive", "rotation": "human-xyz"}
BODY_PARTS = ("head", "hand", "forearm", "upper arm", "torso", "thigh", "shin", "foot")
"""The classes of the `REFERENCES`."""


def run_test(
    store: Store, source: Source, pose: Pose, recorded: bool, drawn: bool = True
) -> SymmetryTest:
    """Parts and a control are found only for a test that is `drawn`."""
    loaded = store.load(source)
    config, motion = loaded.model.config, _motion(pose, loaded, loaded.order)
    trace = None
    if recorded and attention_layers(loaded.subject):
        trace = record_outputs(loaded.model, loaded.geometry.graph.move(motion))
    layers = [describe_layer(layer) for layer in trace.layers] if trace else []
    if trace is None or config.detail or config.targets:
        after = loaded.moved(motion)
    else:
        after = replace(loaded.prediction, sample_logits=trace.output.cpu().double().numpy())
    measurements, control, control_pass = (
        [_measure(source.model_name, "loaded", loaded, after)],
        None,
        None,
    )

    of_bodies = TASKS[config.task].has_parts and config.class_names == BODY_PARTS
    has_frames = config.reads == "graph"
    fitting = {
        "exact": of_bodies and has_frames,
        "gauge": of_bodies and has_frames and (not pose.rotates or pose.regauges),
        "rotation": of_bodies and pose.rotates,
    }
    # Where all frames turn alike the transport angles stay, and leaving them out breaks nothing.
    transports = any(isinstance(getattr(x, "transport", None), str) for x in loaded.model.modules())
    if transports and not of_bodies and (pose.gauge != "none" or pose.sample_angle):
        if config.targets:
            broken = loaded.without_transport
            moved = broken.moved(motion)
            measurements.append(_measure(NO_TRANSPORT, "gauge", broken, moved))
            control = fields.predicted(loaded, broken.prediction), fields.predicted(loaded, moved)
        else:
            control_pass = _without_transport(loaded, motion)
            measurements.append(control_pass.measurement)

    models, path = shipped("model"), source.stamps[1][0]
    same_surface = tuple((name, getattr(loaded.geometry.settings, name)) for name in OVERRIDABLE)
    for role, name in REFERENCES.items():
        if fitting[role] and name in models and models[name] != path:
            other = store.other_model(source, str(models[name]), same_surface)
            moved = other.moved(_motion(pose, other, loaded.order))
            if drawn and role != "exact" and control_pass is None:
                control_pass = _reference(name, role, loaded, other, moved)
                measurements.append(control_pass.measurement)
            else:
                measurements.append(_measure(name, role, other, moved))
    return SymmetryTest(
        pose=pose,
        readings=measurements,
        logits=after.sample_logits,
        decoded=fields.decoded(loaded, after),
        hierarchy=parts.hierarchy(after) if drawn else None,
        layers=layers if recorded else None,
        predicted=fields.predicted(loaded, after),
        control=control,
        control_pass=control_pass,
    )


def _motion(pose: Pose, loaded: Loaded, order: int) -> Motion:
    return pose.motion(len(loaded.geometry.graph.fine), order)


def _without_transport(loaded: Loaded, motion: Motion) -> ControlPass:
    """It starts from frames along one direction field, which need the least transport."""
    graph, broken = loaded.geometry.graph, loaded.without_transport
    combing = outward_angles(graph)
    angles, key = combing.double().numpy(), (NO_TRANSPORT,)
    if key not in loaded.others:
        baseline = Loaded(broken.model, broken.geometry, broken.own_settings)
        baseline.prediction = run_model(broken.model, broken.geometry, Motion(angles, np.eye(3)))
        loaded.others[key] = baseline
    combed = loaded.others[key]
    moved = combed.moved(Motion(angles + motion.angles, motion.rotation))
    before, after = (
        Output(x.sample_logits, fields.decoded(loaded, x), parts.hierarchy(x))
        for x in (combed.prediction, moved)
    )
    measurement = _measure(NO_TRANSPORT, "gauge", combed, moved)
    positions = loaded.working.vertices[loaded.geometry.sampled.samples]
    return ControlPass(measurement, before, after, positions, graph.regauge(combing).frames.numpy())


def _reference(
    name: str, role: str, loaded: Loaded, other: Loaded, moved: Prediction
) -> ControlPass:
    """A shipped segmenter, whose samples and working mesh need not be the loaded model's."""
    ours, theirs = loaded.geometry.surface, other.geometry.surface

    def spread(prediction: Prediction) -> Spread:
        logits, at_file = prediction.sample_logits, prediction.filled_logits("vertices")
        same = np.array_equal(ours.vertices, theirs.vertices)
        working = other.working.lift @ logits if same else at_file[ours.file_vertex]
        own = None if loaded.own is None else at_file[loaded.own.file_vertex]
        return Spread(logits, working, own)

    old, new = spread(other.prediction), spread(moved)
    in_file = theirs.vertices[other.geometry.sampled.samples] / theirs.scale + theirs.centre
    return ControlPass(
        measurement=_compare(name, role, other, _painted(old), _painted(new)),
        before=Output(old.samples, old, None),
        after=Output(new.samples, new, None),
        positions=(in_file - ours.centre) * ours.scale,
        frames=other.geometry.graph.frames.numpy(),
    )


def _measure(name: str, role: str, loaded: Loaded, after: Prediction) -> Measurement:
    base = loaded.prediction
    if TASKS[base.config.task].whole_mesh:
        return _compare(name, role, loaded, judge(base).answer(), judge(after).answer())
    return _compare(name, role, loaded, _drawn(loaded, base), _drawn(loaded, after))


def _compare(name: str, role: str, loaded: Loaded, old: np.ndarray, new: np.ndarray) -> Measurement:
    config = loaded.model.config
    change = TASKS[config.task].compare(config, old, new)
    changed = round(change.labels_changed * len(old))
    return Measurement(name, role, config.task, change.error, changed, len(old))


def _drawn(loaded: Loaded, prediction: Prediction) -> np.ndarray:
    """The rows at the vertices that results are painted on."""
    if (spread := fields.decoded(loaded, prediction)) is None:
        return (loaded.own or loaded.working).lift @ prediction.sample_logits
    return _painted(spread)


def _painted(spread: Spread) -> np.ndarray:
    return spread.working if spread.own is None else spread.own
