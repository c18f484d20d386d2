"""A label file, in the model's classes and on the drawn vertices."""

from pathlib import Path

import numpy as np

from get_core.analysis.prediction import Prediction
from get_core.errors import InputError
from get_core.mesh.labels import read_labels, to_faces
from viewer.results import Truth


def read_truth(path: Path, prediction: Prediction) -> Truth:
    """Named parts are matched by name, and all others by number."""
    config, mesh = prediction.config, prediction.geometry.mesh
    labels = read_labels(path, mesh)
    on_vertices = labels.on == "vertices"
    values = labels.values if on_vertices else to_faces(labels, mesh)
    meaning = {label: index for index, label in enumerate(config.class_labels)}
    if labels.names:
        named = {name.casefold(): index for index, name in enumerate(config.class_names)}
        meaning = {n: named.get(name.casefold(), -1) for n, name in enumerate(labels.names)}
    found, place = np.unique(values, return_inverse=True)
    classes = np.array([meaning.get(label, -1) for label in found.tolist()])[place]
    known = classes >= 0
    if not known.any():
        raise InputError(f"{path}: none of its labels is one of the model's classes")
    logits = prediction.vertex_logits if on_vertices else prediction.face_logits
    accuracy = float(np.mean(logits.argmax(1)[known] == classes[known]))
    if not on_vertices:
        votes = np.zeros((mesh.vertex_count, len(config.class_names) + 1), np.int32)
        np.add.at(votes, (mesh.corners, np.repeat(classes + 1, np.diff(mesh.face_offsets))), 1)
        classes = votes.argmax(1) - 1
    on = "vertices" if on_vertices else "faces"
    counted = on if known.all() else f"{known.sum():,} {on} with a known label"
    return Truth(path.name, classes[prediction.geometry.surface.file_vertex], accuracy, counted)
