"""The truth about one mesh, as a caller gives it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from get_core._support.errors import InputError
from get_core.mesh import Mesh
from get_core.mesh.labels import UNLABELLED, Labels, to_faces

TrueLabels = Labels | ArrayLike
"""Numbered as a prediction's are: one for each vertex, one for each face, or one for the mesh.

An entry is unknown if it is masked, NaN, or a label that the model does not know, such as −1.
"""
TrueValues = Mapping[str, Any]
"""Some targets by name, given as signals are. An entry is unknown if it is masked or NaN."""
GroundTruth = TrueLabels | TrueValues


def plain_labels(labels: ArrayLike) -> np.ndarray:
    """With −1 for what is masked or NaN, and as integers if all are whole numbers."""
    given = np.ma.atleast_1d(labels)
    if given.dtype.kind not in "iuf":
        return given.data
    unknown = np.ma.getmaskarray(given) | np.isnan(given.data)
    values = np.where(unknown, 0, given.data)
    if values.dtype.kind == "f" and not ((values == values.round()) & (abs(values) < 2**53)).all():
        return np.where(unknown, UNLABELLED, values)
    return np.where(unknown, UNLABELLED, values.astype(np.int64))


def placed_labels(mesh: Mesh, labels: GroundTruth) -> tuple[np.ndarray, str]:
    """The labels, and whether they are on the "vertices", the "faces" or the "mesh"."""
    sizes = {"vertices": mesh.vertex_count, "faces": mesh.face_count, "mesh": 1}
    if isinstance(labels, Mapping):
        raise InputError("this model has no targets; its truth is labels, and not a dict")
    if isinstance(labels, Labels):
        values = plain_labels(labels.values)
        values = to_faces(Labels(values, "edges"), mesh) if labels.on == "edges" else values
        kinds = ["vertices" if labels.on == "vertices" else "faces"]
    else:
        values, kinds = plain_labels(labels), list(sizes)
    on = next((kind for kind in kinds if values.shape == (sizes[kind],)), None)
    if on is None:
        raise InputError(
            f"{mesh.name}: has {mesh.vertex_count} vertices and {mesh.face_count} faces, but the "
            f"labels have the shape {values.shape}"
        )
    return values, on


def plain_values(truth: GroundTruth) -> TrueValues:
    """With NaN for what is masked."""
    if not isinstance(truth, Mapping):
        raise InputError("the truth of fields must be a dict from the targets' names to arrays")
    return {
        name: x.astype(float).filled(np.nan) if np.ma.is_masked(x) else x
        for name, x in truth.items()
    }
