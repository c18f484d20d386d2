"""Run a model on a mesh."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core._support.quantities import Quantity, rotated
from get_core._support.symmetries import Motion
from get_core.geometry import Geometry, Graph, GraphSettings, prepare
from get_core.geometry.inputs import InputSpec
from get_core.mesh import Mesh, as_mesh
from get_core.mesh.signals import placed, read_quantity, read_signal
from get_core.nn import Model, as_model
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import reads_of
from get_core.nn.models.wrapping import AS_IT_IS, config_of, evaluating, with_pairs
from get_core.tasks import Prediction, prediction_of

_CHUNK = 20_000
"""Vertices that are decoded at once."""


def infer(model: Model, graph: Graph) -> Float[np.ndarray, "samples outputs"]:
    """`model.outputs` in evaluation mode on the model's device, as an array."""
    with evaluating(model):
        return model.outputs(on_device_of(model, graph)).cpu().double().numpy()


def run_model(model: Model, geometry: Geometry, motion: Motion | None = None) -> Prediction:
    """The prediction on a geometry from `geometry_for`, be it finite or not.

    With a `motion` the network sees turned frames and a rotated surface. The vectors that it gives
    are rotated back, so an equivariant model's prediction stays the same.
    """
    config, graph, inputs = model.config, geometry.graph, geometry.inputs
    rotation = np.eye(3) if motion is None else motion.rotation
    graph = on_device_of(model, graph if motion is None else graph.move(motion))

    def array(rows: Tensor) -> np.ndarray:
        return rotated(rows.cpu().double().numpy(), config.targets, rotation.T)

    with evaluating(model):
        if graph.mesh is not None and config.detail:
            rows = model(graph)
            vertices = array(graph.mesh.at_vertices(rows, config.gives))
            faces = array(graph.mesh.at_faces(rows)) if config.gives == "faces" else None
            samples = vertices[geometry.sample_vertices]
            return prediction_of(geometry, config, samples, model.familiar, vertices, faces)
        if inputs is None or graph.points is None or not config.detail:
            return prediction_of(geometry, config, array(model.outputs(graph)), model.familiar)
        decode, like, count = model.decoding(graph), graph.positions, geometry.mesh.vertex_count
        # A segmenter's rows can be very wide, and lose nothing in the network's own precision.
        narrow = config.task == "segmentation" and like.dtype == torch.float32
        decoded = np.empty((count, config.outputs), np.float32 if narrow else float)
        for chunk in np.array_split(np.arange(count), count // _CHUNK + 1):
            points = inputs.points(chunk).turn(torch.from_numpy(rotation))
            decoded[chunk] = array(decode(points.to(like.device, like.dtype)))
        return prediction_of(geometry, config, array(decode(graph.points)), model.familiar, decoded)


def geometry_for(
    model: nn.Module,
    mesh: Any,
    progress: Progress = silent,
    *,
    signals: Mapping[str, Any] | None = None,
    **overrides: bool | None,
) -> Geometry:
    """A mesh as the model reads it: with its settings, and with its signals on the graph.

    Args:
        model: One without a config reads the `signals` given, and takes a `Geometry` as it is.
        mesh: Anything that `predict` takes. A `Geometry` that was prepared with settings keeps
            its own surface, and is not measured again if its samples and radius fit.
        progress: Called with each stage's name and the share of it that is done.
        signals: Inputs by name. They go before those of the mesh's file.
        **overrides: `skin`, `fill_holes` or `drop_floor`, in place of the model's unless None.
    """
    mesh = mesh if isinstance(mesh, Geometry) else as_mesh(mesh)
    if config := config_of(model):
        settings, spec = config.graph_settings, config.input_spec
    else:
        spec, settings = _spec_of_all(mesh, signals or {}), GraphSettings()
        if reads_of(model) == "mesh":
            spec, settings = InputSpec(signals=spec.signals, detail=True, reads="mesh"), AS_IT_IS
        settings = with_pairs(mesh.settings if isinstance(mesh, Geometry) else settings, model)
    known = [x.name for x in spec.signals]
    if unknown := [name for name in signals or {} if placed(name)[0] not in known]:
        reads = f"it reads {', '.join(known)}" if known else "it reads only the shape"
        raise InputError(f"the model has no input {placed(unknown[0])[0]!r}; {reads}")
    chosen: dict[str, Any] = {name: x for name, x in overrides.items() if x is not None}
    if not isinstance(mesh, Geometry):
        for quantity in spec.signals:  # A fault is told before the long work.
            read_quantity(mesh, quantity, signals)
        geometry = prepare(mesh, replace(settings, **chosen), progress=progress)
        return geometry.with_inputs(spec, signals)
    if not mesh.by_default:
        settings = replace(
            mesh.settings, samples=settings.samples, radius=settings.radius, pairs=settings.pairs
        )
    settings = replace(settings, **chosen)
    if mesh.settings == settings:
        return mesh.with_inputs(spec, signals)
    geometry = prepare(mesh.mesh, settings, flip=mesh.flip, progress=progress)
    return geometry.with_inputs(spec, mesh.given(signals))


def _spec_of_all(source: Mesh | Geometry, signals: Mapping[str, Any]) -> InputSpec:
    """These signals in the user's units, after all that a `Geometry` holds already."""
    mesh, inputs = (source.mesh, source.inputs) if isinstance(source, Geometry) else (source, None)
    spec = inputs.spec if inputs else InputSpec()
    quantities = {x.name: x for x in spec.signals}
    for name, _ in map(placed, signals):
        if name not in quantities:
            signal = read_signal(mesh, name, given=signals)
            scale = (1.0,) * signal.values.shape[1]
            quantities[name] = Quantity(name=name, kind=signal.kind, scale=scale)
    return replace(spec, signals=tuple(quantities.values()))


def model_and_geometry(
    module: nn.Module,
    mesh: Any,
    progress: Progress = silent,
    *,
    signals: Mapping[str, Any] | None = None,
    **overrides: bool | None,
) -> tuple[Model, Geometry]:
    """`geometry_for`, and the module as a `Model`. It runs on no other mesh for that."""
    geometry = geometry_for(module, mesh, progress, signals=signals, **overrides)
    return as_model(module, on=geometry), geometry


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
    """Run a model on a mesh. The prediction has the members of the model's task.

    Args:
        model: From `load_model` or `as_model`, or any module that maps a `Graph` to logits.
        mesh: A `Mesh`, path, shipped name, `trimesh.Trimesh`, (vertices, faces) pair or `Geometry`.
        signals: Inputs by name. They go before those of the mesh's file.
        skin: Whether one skin stands in for an object's pieces. By default, as the model says.
        fill_holes: Whether small holes are closed. By default, as the model says.
        drop_floor: Whether a floor or plinth is set aside. By default, as the model says.
        progress: Called with each stage's name and the share of it that is done.
    """
    overrides = dict(skin=skin, fill_holes=fill_holes, drop_floor=drop_floor)
    model, geometry = model_and_geometry(model, mesh, progress, signals=signals, **overrides)
    prediction = run_model(model, geometry)
    if not np.isfinite(prediction.sample_logits).all():
        broken = [name for name, value in model.state_dict().items() if not value.isfinite().all()]
        cause = f"its tensor {broken[0]} holds NaN or infinity" if broken else "it overflows"
        raise InputError(f"{geometry.mesh.name}: the model's output is not finite, as {cause}")
    return prediction
