"""A label file, in the model's classes and on the file's vertices."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from get_core.data.class_list import names_for_file
from get_core.data.classes import class_index, has_name, is_named, listed_indices
from get_core.debug.find import accuracy, aligned, placed_labels
from get_core.errors import InputError
from get_core.mesh import Mesh, face_average
from get_core.mesh.labels import UNLABELLED, Labels, read_labels
from get_core.mesh.load import naming
from get_core.mesh.polygons import element_areas
from get_core.nn import ModelConfig
from get_core.parts.agreement import connected_parts, rand_error
from get_core.parts.dual import one_hot, winners
from get_core.shipped import ASSETS
from get_core.tasks import Prediction
from viewer.results import Truth


class OtherClassesError(InputError):
    """The labels are sound, but seem to be of other classes than the model's."""


def model_labels(path: Path, prediction: Prediction, *, strict: bool = False) -> Labels:
    """Numbered as the model's: by name where the names fit, and else by number.

    `strict` refuses numbers that seem to mean other classes.
    """
    config, labels = prediction.config, read_labels(path, prediction.geometry.mesh)
    if not config.class_names:
        return labels
    if labels.names:
        with naming(path):
            found = [class_index(name, config.class_names) for name in labels.names]
        labels = _renumbered(labels, dict(enumerate(found)), config)
    elif not path.is_relative_to(ASSETS):
        names = names_for_file(path, labels.values)
        found = listed_indices(names.values(), config.class_names)
        if names and len(set(found) - {None}) == min(len(names), len(config.class_names)):
            labels = _renumbered(labels, dict(zip(names, found, strict=True)), config)
        elif strict:
            _check_classes(labels, names, config)
    if not np.isin(labels.values, config.class_labels).any():
        raise InputError(f"{path}: none of its labels is one of the model's classes")
    return labels


def _renumbered(labels: Labels, indices: dict[int, int | None], config: ModelConfig) -> Labels:
    values = np.full(len(labels.values), UNLABELLED)
    for label, index in indices.items():
        if index is not None:
            values[labels.values == label] = config.class_labels[index]
    return Labels(values, labels.on)


def _check_classes(labels: Labels, names: dict[int, str], config: ModelConfig) -> None:
    ours = set(zip(config.class_labels, config.class_names, strict=True))
    # If most agree in number and name, the rest were renamed or added after the teaching.
    related = 2 * len(ours & names.items()) > len(names)
    if not related and any(is_named(*own) for own in ours):
        for label, name in names.items():
            if is_named(label, name) and not has_name(name, config.class_names):
                raise OtherClassesError(f"classes.txt names {name!r}, which the model lacks")
    used, known = set(np.unique(labels.values).tolist()), set(config.class_labels)
    others = {label for label in used - known if label >= 0}
    # One more beside all of the model's is how many data sets mark what is unlabelled.
    if others and not (len(others) == 1 and known <= used):
        raise OtherClassesError(f"it has the label {min(others)}, which the model lacks")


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
