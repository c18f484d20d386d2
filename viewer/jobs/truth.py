"""A label file, in the model's classes and on the file's vertices."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from get_core.debug.find import accuracy, aligned, placed_labels
from get_core.debug.label_files import model_labels
from get_core.mesh import Mesh, face_average
from get_core.mesh.labels import Labels
from get_core.mesh.polygons import element_areas
from get_core.parts.agreement import connected_parts, rand_error
from get_core.parts.dual import one_hot, winners
from get_core.tasks import Prediction
from viewer.results import Truth


def read_truth(path: Path, prediction: Prediction, *, strict: bool = False) -> Truth:
    labels, mesh = model_labels(path, prediction, strict=strict), prediction.geometry.mesh
    if not prediction.config.class_names:
        return _true_parts(path, prediction, labels)
    logits, classes, on = aligned(prediction, labels)
    known = classes >= 0
    if on == "faces":
        votes = np.zeros((mesh.vertex_count, logits.shape[1] + 1), np.int32)
        np.add.at(votes, (mesh.corners, np.repeat(classes + 1, np.diff(mesh.face_offsets))), 1)
        classes = votes.argmax(1) - 1
    counted = on if known.all() else f"{known.sum():,} known {on}"
    return Truth(path.name, classes, accuracy(prediction, labels), counted, str(path))


def _true_parts(path: Path, prediction: Prediction, labels: Labels) -> Truth:
    """Each connected region of a label is a part, as `get-core eval` has it."""
    mesh, surface = prediction.geometry.mesh, prediction.geometry.surface
    right, (values, on) = accuracy(prediction, labels), placed_labels(prediction, labels)
    known, parts = values >= 0, np.full(len(values), -1)
    regions = connected_parts(mesh, surface, values, on)[known]
    parts[known] = np.unique(regions, return_inverse=True)[1]
    area = element_areas(mesh, on)[known] + 1e-300
    error = rand_error(prediction.labels(on)[known], parts[known], area)
    parts = _at_vertices(mesh, parts) if on == "faces" else parts
    return Truth(path.name, parts, right, "near pairs", str(path), error)


def _at_vertices(mesh: Mesh, parts: np.ndarray) -> np.ndarray:
    return winners(csr_array(face_average(mesh).T @ one_hot(parts, parts.max() + 1)))
