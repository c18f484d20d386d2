"""Run a model on a mesh."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.errors import InputError
from get_core.geometry import Geometry, Graph, prepare
from get_core.mesh import as_mesh
from get_core.mesh.signals import placed, read_quantity
from get_core.nn import Model, as_model
from get_core.nn.device import beside
from get_core.nn.wrapping import evaluating
from get_core.progress import Progress, silent
from get_core.quantities import rotated
from get_core.symmetries import Motion
from get_core.tasks import Prediction

_CHUNK = 20_000
"""Vertices that are decoded at once."""


def infer(model: Model, graph: Graph) -> Float[np.ndarray, "samples outputs"]:
    """`model.outputs` in evaluation mode on the model's device, as an array."""
    with evaluating(model):
        return model.outputs(beside(model, graph)).cpu().double().numpy()


def run_model(model: Model, geometry: Geometry, motion: Motion | None = None) -> Prediction:
    """The prediction on a geometry from `geometry_for`, be it finite or not.

    With a `motion` the network sees turned frames and a rotated surface. The vectors that it gives
    are rotated back, so an equivariant model's prediction stays the same.
    """
    config, graph, inputs = model.config, geometry.graph, geometry.inputs
    rotation = np.eye(3) if motion is None else motion.rotation
    graph = beside(model, graph if motion is None else graph.move(motion))

    def array(rows: Tensor) -> np.ndarray:
        return rotated(rows.cpu().double().numpy(), config.targets, rotation.T)

    with evaluating(model):
        if inputs is None or graph.points is None or not config.detail:
            return Prediction(geometry, config, array(model.outputs(graph)), model.familiar)
        decode, like, count = model.decoding(graph), graph.positions, geometry.mesh.vertex_count
        chunks = np.array_split(np.arange(count), count // _CHUNK + 1)
        points = (inputs.points(x).turn(torch.from_numpy(rotation)) for x in chunks)
        decoded = np.concatenate([array(decode(x.to(like.device, like.dtype))) for x in points])
        return Prediction(geometry, config, array(decode(graph.points)), model.familiar, decoded)


def geometry_for(
    model: nn.Module,
    mesh: Any,
    progress: Progress = silent,
    *,
    signals: Mapping[str, Any] | None = None,
    **overrides: bool | None,
) -> Geometry:
    """A mesh as the model reads it: with its settings, and with its signals on the graph.

    Those `overrides` that are not None replace the settings. A `Geometry` keeps its own surface,
    and is not measured again if its samples and radius fit.
    """
    config = as_model(model).config
    settings, known = config.graph_settings, [x.name for x in config.signals]
    if unknown := [name for name in signals or {} if placed(name)[0] not in known]:
        reads = f"it reads {', '.join(known)}" if known else "it reads only the shape"
        raise InputError(f"the model has no input {placed(unknown[0])[0]!r}; {reads}")
    chosen: dict[str, Any] = {name: x for name, x in overrides.items() if x is not None}
    if not isinstance(mesh, Geometry):
        mesh = as_mesh(mesh)
        for quantity in config.signals:  # A fault is told before the long work.
            read_quantity(mesh, quantity, signals)
        geometry = prepare(mesh, replace(settings, **chosen), progress=progress)
        return geometry.reading(config.reading, signals)
    settings = replace(mesh.settings, samples=settings.samples, radius=settings.radius, **chosen)
    if mesh.settings == settings:
        return mesh.reading(config.reading, signals)
    geometry = prepare(mesh.mesh, settings, flip=mesh.flip, progress=progress)
    return geometry.reading(config.reading, mesh.given(signals))


def predict(
    model: nn.Module,
    mesh: Any,
    *,
    signals: Mapping[str, Any] | None = None,
    skin: bool | None = None,
    fill_holes: bool | None = None,
    drop_floor: bool | None = None,
    progress: Progress = silent,
) -> Prediction:
    """Run on a mesh, path, shipped name, `trimesh.Trimesh`, (vertices, faces) pair or `Geometry`.

    `signals` go before those of the mesh's file. `skin`, `fill_holes` and `drop_floor` override
    the model's own settings.
    """
    model, overrides = (
        as_model(model),
        dict(skin=skin, fill_holes=fill_holes, drop_floor=drop_floor),
    )
    geometry = geometry_for(model, mesh, progress, signals=signals, **overrides)
    prediction = run_model(model, geometry)
    if not np.isfinite(prediction.sample_logits).all():
        broken = [name for name, value in model.state_dict().items() if not value.isfinite().all()]
        cause = f"its tensor {broken[0]} holds NaN or infinity" if broken else "it overflows"
        raise InputError(f"{geometry.mesh.name}: the model's output is not finite, as {cause}")
    return prediction
