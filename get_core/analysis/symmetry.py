"""Measure how far a model's output moves when the same surface is described another way."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from torch import nn

from get_core._support.progress import Progress, silent
from get_core._support.quantities import rotated
from get_core._support.symmetries import (
    Change,
    Motion,
    Symmetry,
    random_motion,
    random_rotation,
)
from get_core.analysis.prediction import model_and_geometry, predict, run_model
from get_core.geometry import prepare
from get_core.mesh import Mesh
from get_core.mesh.remesh import renumber
from get_core.mesh.signals import Signal
from get_core.nn import Model
from get_core.tasks import TASKS, Prediction, judge


def moved(model: Model, base: Prediction, motion: Motion) -> Prediction:
    """The prediction on the same samples, with their frames turned and the surface rotated."""
    return run_model(model, base.geometry, motion)


def check(
    model: nn.Module,
    mesh: Any,
    *,
    signals: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Change]:
    """The change of the output at the file's vertices (or a classifier's) under each symmetry.

    The two gauges turn the frames of one graph. The rest change the file's vertices and rebuild
    all geometry from them. Vectors turn with the mesh, and the signal `size` stays as it was.
    Objects that were left out have no output, and do not count. A mesh network has no frames, so
    its result lacks the two gauges.

    Args:
        model: As for `predict`.
        mesh: Anything that `predict` takes.
        signals: Inputs by name. They go before those of the mesh's file.
        seed: Of the random changes.
        progress: Called with each stage's name and the share of it that is done.
    """
    model, geometry = model_and_geometry(model, mesh, progress, signals=signals)
    base, rng = predict(model, geometry), np.random.default_rng(seed)
    config, task = model.config, TASKS[model.config.task]
    read = geometry.inputs.signals if geometry.inputs else {}
    seen = ~base.left_out("vertices")
    mesh, before, still = _carrying(geometry.mesh, read), judge(base).answer(seen), np.eye(3)

    def change(after: np.ndarray) -> Change:
        return task.compare(config, before, after)

    def regauged(symmetry: Symmetry) -> Change:
        motion = random_motion(symmetry, len(geometry.graph.fine), config.order, rng)
        return change(judge(moved(model, base, motion)).answer(seen))

    def rebuilt(other: Mesh, place: np.ndarray, rotation: np.ndarray = still) -> Change:
        fresh = prepare(other, geometry.settings, flip=geometry.flip, cache=False)
        found = predict(model, fresh, signals=_carried(other, read, rotation))
        # By position, as a file may hold each point several times.
        samples = mesh.vertices[np.argsort(place)[found.geometry.sample_vertices]]
        same = np.array_equal(samples, mesh.vertices[geometry.sample_vertices])
        after = rotated(judge(found).answer(place[seen]), config.targets, rotation.T)
        return replace(change(after), resampled=not same and config.reads == "graph")

    def placed(vertices: np.ndarray, rotation: np.ndarray = still) -> Change:
        other = replace(mesh, vertices=vertices @ rotation.T)
        return rebuilt(other, np.arange(mesh.vertex_count), rotation)

    trials = {
        "cyclic_gauge": lambda: regauged("cyclic_gauge"),
        "any_gauge": lambda: regauged("any_gauge"),
        "rotation": lambda: placed(mesh.vertices, random_rotation(rng)),
        "translation": lambda: placed(mesh.vertices + rng.normal(size=3) / geometry.surface.scale),
        "scale": lambda: placed(mesh.vertices * 10 ** (rng.choice([-1, 1]) * rng.uniform(0.5, 2))),
        "renumbering": lambda: rebuilt(*renumber(mesh, rng)),
    }
    if config.reads == "mesh":
        del trials["cyclic_gauge"], trials["any_gauge"]
    changes = {}
    for done, (name, trial) in enumerate(trials.items()):
        progress("Checking symmetries", done / len(trials))
        changes[name] = trial()
    return changes


def _carrying(mesh: Mesh, signals: dict[str, Signal]) -> Mesh:
    """The mesh with the signals as its own arrays, so that renumbering takes them along."""
    return replace(
        mesh,
        vertex_arrays={name: x.values for name, x in signals.items() if x.on == "vertices"},
        face_arrays={name: x.values for name, x in signals.items() if x.on == "faces"},
    )


def _carried(mesh: Mesh, signals: dict[str, Signal], rotation: np.ndarray) -> dict[str, np.ndarray]:
    given = {}
    for name, signal in signals.items():
        values = (mesh.vertex_arrays | mesh.face_arrays).get(name, signal.values)
        turns = signal.kind in ("tangent", "vector")
        given[f"{name}@{signal.on}"] = values @ rotation.T if turns else values
    return given
