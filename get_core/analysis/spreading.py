"""Label a whole mesh from a few labels."""

import shlex
from typing import Any

import numpy as np
from jaxtyping import Int
from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import predict
from get_core.geometry import Geometry
from get_core.mesh import Mesh, as_mesh
from get_core.mesh.labels import UNLABELLED, Labels
from get_core.mesh.load import naming
from get_core.nn import load_model
from get_core.parts import Walker
from get_core.parts.mapping import check_labels
from get_core.tasks.base import On


def spread(
    mesh: Any,
    labels: Int[np.ndarray, " elements"],
    *,
    on: On = "vertices",
    model: nn.Module | None = None,
    progress: Progress = silent,
) -> Int[np.ndarray, " elements"]:
    """Fill in each −1 among the `labels`, which are in the file's order. The others stay.

    `model` is one for the task parts, and by default the shipped one.
    """
    mesh = mesh if isinstance(mesh, Geometry) else as_mesh(mesh)
    file = mesh.mesh if isinstance(mesh, Geometry) else mesh
    with naming(file.name):
        labels = check_given(file, labels, on)
    prediction = predict(load_model("parts") if model is None else model, mesh, progress=progress)
    return Walker(prediction.patches).spread(labels, on)


def check_given(mesh: Mesh, labels: np.ndarray, on: str) -> np.ndarray:
    labels = check_labels(mesh, labels, on)
    if labels.max() < 0:
        raise InputError("everything is unlabelled, so there is nothing to spread")
    return labels


def check_gaps(labels: Labels) -> None:
    """Refuse labels that leave nothing to fill in, as another value was meant for none."""
    if labels.values.min() >= 0:
        numbers, counts = np.unique(labels.values, return_counts=True)
        commonest = numbers[counts.argmax()]
        word = shlex.quote(labels.names[commonest]) if labels.names else commonest
        raise InputError(
            f"all {counts.sum()} {labels.on} have a label, so there is nothing to fill in; mark "
            f"the unlabelled with -1 or, if {word} ({counts.max()} of them) means unlabelled, "
            f"pass --ignore-label {word}"
        )


def without_label(labels: Labels, word: str) -> Labels:
    """With −1 in place of a number or, among named labels, a name."""
    if labels.names is None:
        if not word.removeprefix("-").isdecimal():
            raise InputError(f"its labels are numbers, so --ignore-label cannot be {word!r}")
        return Labels(np.where(labels.values == int(word), UNLABELLED, labels.values), labels.on)
    if word not in labels.names:
        raise InputError(f"has no label named {word!r}, only {', '.join(labels.names)}")
    kept = tuple(name for name in labels.names if name != word)
    numbers = [kept.index(name) if name in kept else UNLABELLED for name in labels.names]
    return Labels(np.array([*numbers, UNLABELLED])[labels.values], labels.on, kept)
