"""A label file, in the model's classes and on the file's vertices."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from get_core.mesh import Mesh, face_average
from get_core.parts.dual import one_hot, winners
from get_core.tasks import Prediction, judge
from get_core.tasks.classes.judge import ClassJudge
from get_core.tasks.parts.scores import rand_error_of, true_parts
from get_core.tasks.truth import placed_labels
from viewer.results import Truth


def read_truth(path: Path, prediction: Prediction, *, strict: bool = False) -> Truth:
    mesh, own = prediction.geometry.mesh, judge(prediction)
    labels = own.read_labels(path, strict=strict)
    right, error = own.rightness(labels).value, None
    if isinstance(own, ClassJudge):
        true, on = own.true_indices(labels)
        counted = on if true.min() >= 0 else f"{np.count_nonzero(true >= 0):,} known {on}"
    else:
        values, on = placed_labels(mesh, labels)
        true, counted = true_parts(prediction, values, on), "near pairs"
        error = rand_error_of(prediction, true, on)
    at_vertices = true if on == "vertices" else vertex_votes(mesh, true)
    return Truth(path.name, at_vertices, right, counted, str(path), error)


def vertex_votes(mesh: Mesh, faces: np.ndarray) -> np.ndarray:
    """The commonest label among each vertex's faces. Those with −1 vote too."""
    votes = csr_array(face_average(mesh).T @ one_hot(faces + 1, faces.max() + 2))
    return winners(votes).clip(0) - 1
