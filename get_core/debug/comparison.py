"""Where two predictions on one mesh disagree."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from scipy.optimize import linear_sum_assignment

from get_core.errors import InputError
from get_core.tasks import Prediction


@dataclass(frozen=True, eq=False)
class Disagreement:
    differs: Bool[np.ndarray, " vertices"]
    distance: Float[np.ndarray, " vertices"]
    """The total variation between the two models' probabilities, from 0 to 1."""
    matched: dict[int, int]
    """The second model's class for each of the first's, by index. Some may have no partner."""


def disagreement(first: Prediction, second: Prediction) -> Disagreement:
    """Classes are matched by name, and those left over by how many vertices they share."""
    meshes = first.geometry.mesh, second.geometry.mesh
    if meshes[0].vertex_count != meshes[1].vertex_count:
        sizes = " and ".join(f"{mesh.name} has {mesh.vertex_count}" for mesh in meshes)
        raise InputError(f"the predictions must be on the same vertices, but {sizes}")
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
