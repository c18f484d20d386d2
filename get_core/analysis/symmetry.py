"""Measure how far a model's output moves when the same surface is described another way."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from get_core.analysis.prediction import Prediction, predict, sample_logits
from get_core.geometry import prepare
from get_core.mesh import Mesh
from get_core.nn import Model
from get_core.progress import Progress, silent


@dataclass(frozen=True)
class Change:
    error: float
    """The L2 norm of the change of the logits, over their L2 norm."""
    labels_changed: float
    """The share of rows whose largest logit moved."""
    resampled: bool = False
    """Whether the network read other points of the surface than before."""


def compare(before: np.ndarray, after: np.ndarray) -> Change:
    error = np.linalg.norm(after - before) / max(float(np.linalg.norm(before)), 1e-300)
    return Change(float(error), float(np.mean(before.argmax(-1) != after.argmax(-1))))


def random_gauge(
    count: int, rng: np.random.Generator, order: int | None = None
) -> Float[np.ndarray, " count"]:
    """An angle for each sample: a multiple of 2π / `order`, or any angle if that is None."""
    return 2 * np.pi * (rng.integers(order, size=count) / order if order else rng.random(count))


def random_rotation(rng: np.random.Generator) -> Float[np.ndarray, "3 3"]:
    return Rotation.from_quat(rng.normal(size=4)).as_matrix()


def check(
    model: Model, mesh: Any, *, seed: int = 0, progress: Progress = silent
) -> dict[str, Change]:
    """The change of the logits at the file's vertices (or a classifier's) under each symmetry.

    The two gauges turn the frames of one graph. The rest change the file's vertices and rebuild
    all geometry from them.
    """
    rng = np.random.default_rng(seed)
    base = predict(model, mesh, progress=progress)
    geometry, mesh = base.geometry, base.geometry.mesh
    segmenter = model.config.task == "segmentation"
    unchanged = np.arange(mesh.vertex_count)

    def logits(prediction: Prediction, place: np.ndarray = unchanged) -> np.ndarray:
        return prediction.vertex_logits[place] if segmenter else prediction.mesh_logits

    def regauged(order: int | None) -> Change:
        angle = torch.from_numpy(random_gauge(len(geometry.graph.fine), rng, order))
        moved = sample_logits(model, geometry.graph.regauge(angle)).cpu().double().numpy()
        return compare(logits(base), logits(replace(base, sample_logits=moved)))

    def rebuilt(other: Mesh, place: np.ndarray = unchanged) -> Change:
        found = predict(model, prepare(other, geometry.settings, flip=geometry.flip, cache=False))
        # By position, as a file may hold each point several times.
        samples = mesh.vertices[np.argsort(place)[found.geometry.sample_vertices]]
        same = np.array_equal(samples, mesh.vertices[geometry.sample_vertices])
        return replace(compare(logits(base), logits(found, place)), resampled=not same)

    def moved(vertices: np.ndarray) -> Change:
        return rebuilt(replace(mesh, vertices=vertices))

    trials = {
        "cyclic_gauge": lambda: regauged(model.config.order),
        "any_gauge": lambda: regauged(None),
        "rotation": lambda: moved(mesh.vertices @ random_rotation(rng).T),
        "translation": lambda: moved(mesh.vertices + rng.normal(size=3) / geometry.surface.scale),
        "scale": lambda: moved(mesh.vertices * 10 ** (rng.choice([-1, 1]) * rng.uniform(0.5, 2))),
        "renumbering": lambda: rebuilt(*renumber(mesh, rng)),
    }
    changes = {}
    for done, (name, trial) in enumerate(trials.items()):
        progress("Checking symmetries", done / len(trials))
        changes[name] = trial()
    return changes


def renumber(mesh: Mesh, rng: np.random.Generator) -> tuple[Mesh, np.ndarray]:
    """The mesh with its vertices and faces shuffled, and the new number of each old vertex."""
    place, faces = rng.permutation(mesh.vertex_count), rng.permutation(mesh.face_count)
    sizes = np.diff(mesh.face_offsets)[faces]
    offsets = np.r_[0, np.cumsum(sizes)]
    corners = np.arange(offsets[-1]) + np.repeat(mesh.face_offsets[faces] - offsets[:-1], sizes)
    old = np.argsort(place)
    shuffled = replace(
        mesh,
        vertices=mesh.vertices[old],
        corners=place[mesh.corners[corners]],
        face_offsets=offsets,
        vertex_arrays={name: values[old] for name, values in mesh.vertex_arrays.items()},
        face_arrays={name: values[faces] for name, values in mesh.face_arrays.items()},
    )
    return shuffled, place
