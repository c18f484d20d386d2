"""Label a whole mesh from a few labels."""

from typing import Any

import numpy as np
from jaxtyping import Int
from scipy.spatial import KDTree
from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import predict
from get_core.geometry import Geometry
from get_core.mesh import Mesh, as_mesh, face_average, triangulate
from get_core.mesh.labels import UNLABELLED, Labels
from get_core.mesh.load import naming
from get_core.mesh.topology import connected
from get_core.nn import load_model
from get_core.parts import Walker
from get_core.parts.mapping import check_labels
from get_core.tasks import Prediction
from get_core.tasks.base import On
from get_core.tasks.truth import plain_labels


def spread(
    mesh: Any,
    labels: Int[np.ndarray, " elements"],
    *,
    on: On = "vertices",
    model: nn.Module | None = None,
    progress: Progress = silent,
) -> Int[np.ndarray, " elements"]:
    """Fill in the unknown among the labels. The others stay.

    An object that the model left out is filled in only from labels on itself, and else keeps −1.

    Args:
        mesh: Anything that `predict` takes.
        labels: In the file's order. An entry is unknown if it is −1, NaN or masked.
        on: Whether they are on the "vertices" or the "faces".
        model: One for the task parts, by default the shipped one.
        progress: Called with each stage's name and the share of it that is done.
    """
    mesh = mesh if isinstance(mesh, Geometry) else as_mesh(mesh)
    file = mesh.mesh if isinstance(mesh, Geometry) else mesh
    with naming(file.name):
        labels = check_given(file, labels, on)
    prediction = predict(load_model("parts") if model is None else model, mesh, progress=progress)
    return spread_over(prediction, labels, on)


def spread_over(prediction: Prediction, labels: np.ndarray, on: On) -> Int[np.ndarray, " elements"]:
    """From labels that `check_given` has passed."""
    if prediction.config.task != "parts":
        raise InputError(
            f"a model for {prediction.config.task} finds no parts; use the model parts"
        )
    unseen = prediction.left_out(on)
    filled = Walker(prediction.patches).spread(np.where(unseen, UNLABELLED, labels), on)
    if not unseen.any():
        return filled
    return np.where(unseen, _within_pieces(prediction.geometry.mesh, labels, on, unseen), filled)


def _within_pieces(mesh: Mesh, labels: np.ndarray, on: On, among: np.ndarray) -> np.ndarray:
    """Each element `among` these takes the nearest label on its own connected piece, if any."""
    if not len(given := np.flatnonzero(among & (labels >= 0))):
        return labels
    weld = np.unique(mesh.vertices, axis=0, return_inverse=True)[1].ravel()
    triangles = weld[triangulate(mesh)[0]]
    piece = connected(mesh.vertex_count, triangles, triangles[:, [1, 2, 0]])[weld]
    places = (mesh.vertices - mesh.vertices.min(0)) / np.ptp(mesh.vertices, axis=0).max()
    if on == "faces":
        places, piece = face_average(mesh) @ places, piece[mesh.corners[mesh.face_offsets[:-1]]]
    places, filled = np.c_[places, 2 * piece], labels.copy()  # So other pieces are furthest.
    gaps = np.flatnonzero(among & (labels < 0) & np.isin(piece, piece[given]))
    filled[gaps] = labels[given[KDTree(places[given]).query(places[gaps])[1]]]
    return filled


def check_given(mesh: Mesh, labels: np.ndarray, on: str) -> np.ndarray:
    labels = check_labels(mesh, plain_labels(labels), on)
    if labels.max() < 0:
        raise InputError("everything is unlabelled, so there is nothing to spread")
    return labels


def check_gaps(labels: Labels) -> None:
    """Refuse labels that leave nothing to fill in, as another value was meant for none."""
    if labels.values.min() >= 0:
        numbers, counts = np.unique(labels.values, return_counts=True)
        commonest = numbers[counts.argmax()]
        word = labels.names[commonest] if labels.names else int(commonest)
        raise InputError(
            f"all {counts.sum()} {labels.on} have a label, so there is nothing to fill in; mark "
            f"the unlabelled with -1 or, if {word} ({counts.max()} of them) means unlabelled, "
            f"pass `ignore_label={word!r}`"
        )


def without_label(labels: Labels, word: str) -> Labels:
    """With −1 in place of a number or, among named labels, a name."""
    if labels.names is None:
        if not word.removeprefix("-").isdecimal():
            raise InputError(f"its labels are numbers, so `ignore_label=` cannot be {word!r}")
        return Labels(np.where(labels.values == int(word), UNLABELLED, labels.values), labels.on)
    if word not in labels.names:
        raise InputError(f"has no label named {word!r}, only {', '.join(labels.names)}")
    kept = tuple(name for name in labels.names if name != word)
    numbers = [kept.index(name) if name in kept else UNLABELLED for name in labels.names]
    return Labels(np.array([*numbers, UNLABELLED])[labels.values], labels.on, kept)
