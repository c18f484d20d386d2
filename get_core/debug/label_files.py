"""A label file, numbered as a model numbers its classes."""

from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.shipped import ASSETS
from get_core.data.class_list import names_for_file
from get_core.data.classes import class_index, has_name, is_named, listed_indices
from get_core.mesh.labels import UNLABELLED, Labels, find_labels, read_labels
from get_core.mesh.load import naming
from get_core.nn import ModelConfig
from get_core.tasks import Prediction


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


def own_labels(prediction: Prediction) -> Labels | None:
    """From the mesh's own label file, if it has one. Labels of other classes are refused."""
    mesh, known = prediction.geometry.mesh, prediction.config.class_labels
    if mesh.path is None or (path := find_labels(mesh.path, mesh)) is None:
        return None
    labels = model_labels(path, prediction, strict=True)
    # The shipped bodies' labels would be matched by number to a model of anything.
    if path.is_relative_to(ASSETS) and known and set(known) != set(labels.values.tolist()):
        return None
    return labels
