"""Run a model on a mesh."""

from dataclasses import replace
from typing import Any

import numpy as np
from jaxtyping import Float
from torch import nn

from get_core.errors import InputError
from get_core.geometry import Geometry, Graph, prepare
from get_core.nn import Model, as_model
from get_core.nn.device import beside
from get_core.nn.wrapping import evaluating
from get_core.progress import Progress, silent
from get_core.tasks import Prediction


def infer(model: Model, graph: Graph) -> Float[np.ndarray, "samples outputs"]:
    """`model.outputs` in evaluation mode on the model's device, as an array."""
    with evaluating(model):
        return model.outputs(beside(model, graph)).cpu().double().numpy()


def geometry_for(
    model: Model, mesh: Any, progress: Progress = silent, **overrides: bool | None
) -> Geometry:
    """A mesh prepared with the model's settings, or with those `overrides` that are not None.

    A `Geometry` keeps its own surface, and is used as it is if its samples and radius fit.
    """
    settings = model.config.graph_settings
    chosen: dict[str, Any] = {name: x for name, x in overrides.items() if x is not None}
    if not isinstance(mesh, Geometry):
        return prepare(mesh, replace(settings, **chosen), progress=progress)
    settings = replace(mesh.settings, samples=settings.samples, radius=settings.radius, **chosen)
    if mesh.settings == settings:
        return mesh
    return prepare(mesh.mesh, settings, flip=mesh.flip, progress=progress)


def predict(
    model: nn.Module,
    mesh: Any,
    *,
    skin: bool | None = None,
    fill_holes: bool | None = None,
    drop_floor: bool | None = None,
    progress: Progress = silent,
) -> Prediction:
    """Label a mesh, path, shipped name, `trimesh.Trimesh`, (vertices, faces) pair or `Geometry`.

    `skin`, `fill_holes` and `drop_floor` override the model's own settings.
    """
    model = as_model(model)
    geometry = geometry_for(
        model, mesh, progress, skin=skin, fill_holes=fill_holes, drop_floor=drop_floor
    )
    logits = infer(model, geometry.graph)
    if not np.isfinite(logits).all():
        broken = [name for name, value in model.state_dict().items() if not value.isfinite().all()]
        cause = f"its tensor {broken[0]} holds NaN or infinity" if broken else "it overflows"
        raise InputError(f"{geometry.mesh.name}: the model's output is not finite, as {cause}")
    return Prediction(geometry, model.config, logits, model.familiar)
