"""Match the classes of a data set or of a label file with a model's."""

from pathlib import Path

import numpy as np
from jaxtyping import Int

from get_core._support.errors import InputError
from get_core._support.shipped import ASSETS
from get_core.data import Dataset
from get_core.data.class_list import names_for_file
from get_core.data.classes import class_index, describe_class, has_name, is_named, listed_indices
from get_core.mesh import Mesh
from get_core.mesh.labels import UNLABELLED, Labels, read_labels
from get_core.mesh.load import naming
from get_core.nn import ModelConfig


class OtherClassesError(InputError):
    """The labels are sound, but seem to be of other classes than the model's."""


def model_classes(config: ModelConfig, dataset: Dataset) -> Int[np.ndarray, " classes_plus_one"]:
    """The model's index for each class of the data; the last entry keeps −1 as −1."""
    if dataset.by_name:
        with naming(dataset.name):
            found = [class_index(name, config.class_names) for name in dataset.class_names]
    elif None in (found := listed_indices(dataset.class_names, config.class_names)):
        ours = config.class_labels
        found = [ours.index(label) if label in ours else None for label in dataset.class_labels]
    if unknown := [at for at, index in enumerate(found) if index is None]:
        raise InputError(_unknown_classes(config, dataset, unknown))
    return np.array([*found, -1])


def _unknown_classes(config: ModelConfig, dataset: Dataset, unknown: list[int]) -> str:
    label, name = dataset.class_labels[unknown[0]], dataset.class_names[unknown[0]]
    numbered = map(describe_class, config.class_labels, config.class_names)
    known = ", ".join(config.class_names if dataset.by_name else numbered)
    theirs = repr(name) if dataset.by_name else describe_class(label, name)
    remedy = "teach or train a model again on these classes"
    if len(unknown) > 1:
        theirs += f" and {len(unknown) - 1} more"
    elif dataset.task == "segmentation":
        remedy += f", or pass `ignore_label={label}`"
    return f"{dataset.name}: has the class {theirs}, but the model knows only {known}; {remedy}"


def model_labels(path: Path, mesh: Mesh, config: ModelConfig, strict: bool = False) -> Labels:
    """Numbered as the model's: by name where the names fit, and else by number.

    `strict` refuses numbers that seem to mean other classes.
    """
    labels = read_labels(path, mesh)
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
