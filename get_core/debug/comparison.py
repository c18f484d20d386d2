"""Where two predictions on one mesh disagree."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from get_core._support.brief import Brief
from get_core._support.errors import InputError
from get_core.debug import pairs
from get_core.debug.fields import vertex_errors
from get_core.debug.find import finds_parts
from get_core.mesh.signals import placed
from get_core.tasks import TASKS, Prediction

APART = 0.1
"""The `distance` from which fields and parts differ."""


@dataclass(frozen=True, eq=False, repr=False)
class Disagreement(Brief):
    differs: Bool[np.ndarray, " vertices"]
    distance: Float[np.ndarray, " vertices"]
    """The total variation between the two models' probabilities, from 0 to 1.

    For fields, the gap over the first's root mean square. For parts, the mean gap between the two
    chances that a nearby sample is on the same part.
    """
    matched: dict[int, int]
    """The second model's class or target for each of the first's that has one, by index."""


def disagreement(first: Prediction, second: Prediction) -> Disagreement:
    """Classes are matched by name, and those left over by how many vertices they share.

    Targets are matched by name. The descriptors of two models need not be alike to agree.
    """
    meshes = first.geometry.mesh, second.geometry.mesh
    if meshes[0].vertex_count != meshes[1].vertex_count:
        sizes = " and ".join(f"{mesh.name} has {mesh.vertex_count}" for mesh in meshes)
        raise InputError(f"the predictions must be on the same vertices, but {sizes}")
    if first.config.class_names and second.config.class_names:
        return _of_classes(first, second)
    if first.config.task != second.config.task:
        ours, theirs = (TASKS[x.config.task].does for x in (first, second))
        raise InputError(f"a model that {ours} cannot be compared with one that {theirs}")
    return _of_parts(first, second) if finds_parts(first) else _of_fields(first, second)


def _of_fields(first: Prediction, second: Prediction) -> Disagreement:
    matched = {
        i: j
        for i, x in enumerate(first.config.targets)
        for j, y in enumerate(second.config.targets)
        if (x.name, x.columns, x.on == "mesh") == (y.name, y.columns, y.on == "mesh")
    }
    if not matched:
        raise InputError("the two models have no target of the same name and shape")
    values = {f"{name}@vertices": x for name, x in first.vertex_values.items()}
    values |= {f"{name}@mesh": x for name, x in first.mesh_values.items()}
    shared = [first.config.targets[i].name for i in matched]
    distance = vertex_errors(second, {k: x for k, x in values.items() if placed(k)[0] in shared})
    return Disagreement(distance > APART, distance, matched)


def _of_parts(first: Prediction, second: Prediction) -> Disagreement:
    geometry = first.geometry
    ends = pairs.nearby(geometry)
    vertices = geometry.sample_vertices[ends]
    ours, theirs = (expit(pairs.logits(x.vertex_logits, vertices)) for x in (first, second))
    count = len(geometry.graph.fine)
    gaps = np.bincount(ends[0], np.abs(ours - theirs), count)
    distance = geometry.to_vertices(gaps / np.bincount(ends[0], minlength=count).clip(1))
    return Disagreement(distance > APART, distance, {})


def _of_classes(first: Prediction, second: Prediction) -> Disagreement:
    ours, theirs = first.vertex_probabilities, second.vertex_probabilities
    chosen, other = ours.argmax(1), theirs.argmax(1)
    overlap = np.zeros((ours.shape[1], theirs.shape[1]))
    np.add.at(overlap, (chosen, other), 1)
    namesakes = np.array(first.config.class_names)[:, None] == np.array(second.config.class_names)
    # One shared name outweighs any overlap.
    worth = overlap + namesakes * (len(chosen) + 1)
    rows, columns = linear_sum_assignment(worth, maximize=True)
    rows, columns = (x[worth[rows, columns] > 0] for x in (rows, columns))
    partner = np.full(len(overlap), -1)
    partner[rows] = columns
    shared = np.minimum(ours[:, rows], theirs[:, columns]).sum(1)
    matched = dict(zip(rows.tolist(), columns.tolist(), strict=True))
    return Disagreement(partner[chosen] != other, (1 - shared).clip(0, 1), matched)
