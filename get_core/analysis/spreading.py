"""Label a whole mesh from a few labels."""

from typing import Any

import numpy as np
from jaxtyping import Int
from torch import nn

from get_core.analysis.prediction import predict
from get_core.errors import InputError
from get_core.geometry import Geometry
from get_core.mesh import Mesh, as_mesh
from get_core.mesh.load import naming
from get_core.nn import load_model
from get_core.parts import Walker
from get_core.parts.mapping import check_labels
from get_core.progress import Progress, silent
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
        raise InputError("every label is -1, so there is nothing to spread")
    return labels
