"""Measure how far a model's output moves when the same surface is described another way."""

from dataclasses import replace
from typing import Any

import numpy as np
from torch import nn

from get_core.analysis.prediction import infer, predict
from get_core.geometry import prepare
from get_core.mesh import Mesh
from get_core.mesh.remesh import renumber
from get_core.nn import Model, as_model
from get_core.progress import Progress, silent
from get_core.symmetries import Change, Motion, Symmetry, compare, random_motion, random_rotation
from get_core.tasks import TASKS, Prediction


def moved(model: Model, base: Prediction, motion: Motion) -> Prediction:
    """The prediction on the same samples, with their frames turned and the surface rotated."""
    return replace(base, sample_logits=infer(model, base.geometry.graph.move(motion)))


def check(
    model: nn.Module, mesh: Any, *, seed: int = 0, progress: Progress = silent
) -> dict[str, Change]:
    """The change of the logits at the file's vertices (or a classifier's) under each symmetry.

    The two gauges turn the frames of one graph. The rest change the file's vertices and rebuild
    all geometry from them.
    """
    model, rng = as_model(model), np.random.default_rng(seed)
    base = predict(model, mesh, progress=progress)
    geometry, mesh, task = base.geometry, base.geometry.mesh, TASKS[model.config.task]
    before = task.answer(base)

    def regauged(symmetry: Symmetry) -> Change:
        motion = random_motion(symmetry, len(geometry.graph.fine), model.config.order, rng)
        return compare(before, task.answer(moved(model, base, motion)))

    def rebuilt(other: Mesh, place: np.ndarray) -> Change:
        found = predict(model, prepare(other, geometry.settings, flip=geometry.flip, cache=False))
        # By position, as a file may hold each point several times.
        samples = mesh.vertices[np.argsort(place)[found.geometry.sample_vertices]]
        same = np.array_equal(samples, mesh.vertices[geometry.sample_vertices])
        return replace(compare(before, task.answer(found, place)), resampled=not same)

    def placed(vertices: np.ndarray) -> Change:
        return rebuilt(replace(mesh, vertices=vertices), np.arange(mesh.vertex_count))

    trials = {
        "cyclic_gauge": lambda: regauged("cyclic_gauge"),
        "any_gauge": lambda: regauged("any_gauge"),
        "rotation": lambda: placed(mesh.vertices @ random_rotation(rng).T),
        "translation": lambda: placed(mesh.vertices + rng.normal(size=3) / geometry.surface.scale),
        "scale": lambda: placed(mesh.vertices * 10 ** (rng.choice([-1, 1]) * rng.uniform(0.5, 2))),
        "renumbering": lambda: rebuilt(*renumber(mesh, rng)),
    }
    changes = {}
    for done, (name, trial) in enumerate(trials.items()):
        progress("Checking symmetries", done / len(trials))
        changes[name] = trial()
    return changes
