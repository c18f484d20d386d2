"""Write a prediction to a file, in the order of the mesh's own vertices or faces."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from get_core._support.errors import InputError
from get_core._support.outputs import Role, check_output, write_output
from get_core._support.palette import class_colours
from get_core.analysis.recording import LayerTrace, record
from get_core.geometry import Geometry
from get_core.mesh.write import WRITTEN, check_writable, mesh_bytes
from get_core.nn import Model, ModelConfig, as_model
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import MeshNetwork
from get_core.nn.models.wrapping import evaluating
from get_core.parts.export import GROUPED, check_suffix, export_parts
from get_core.tasks import TASKS, Prediction
from get_core.tasks.base import On

SUFFIXES = (".txt", *WRITTEN, ".npz", *GROUPED)
FORMAT = 1


def check_target(
    path: Path,
    *inputs: Path,
    role: Role = "prediction",
    suffixes: tuple[str, ...] = SUFFIXES,
    split: bool = False,
    overwrite: bool = False,
) -> None:
    """Refuse an output of an unknown type, one of the inputs, or a file of the user's.

    With `split` it only lends its name to other files, which are checked when they are known.
    """
    if split:
        check_suffix(path, split)
        return
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the output's name must end in {', '.join(suffixes)}")
    check_writable(path)
    check_output(path, role, overwrite=overwrite, inputs=inputs)


def check_parts(config: ModelConfig, path: Path, split: bool) -> None:
    """Refuse to write the parts of a model that gives none."""
    if (split or path.suffix.lower() in GROUPED) and not (task := TASKS[config.task]).has_parts:
        raise InputError(f"{path}: the model gives no parts to write, as it {task.does}")


def export(
    model: nn.Module,
    prediction: Prediction,
    path: str | os.PathLike[str],
    *,
    on: On = "vertices",
    split: bool = False,
    overwrite: bool = False,
) -> list[Path]:
    """Write a prediction in the order of its mesh's file, and return the files written.

    Args:
        model: The model that made the prediction. An `.npz` also gets its features and attention.
        prediction: From `predict`.
        path: A `.txt`, `.ply`, `.vtp` or `.npz`; or an `.obj` or `.glb`, with a group for each
            part. A classifier's `.txt` is its one label, and its mesh shows each element's vote.
        on: What gets a row: "vertices" or "faces".
        split: Write a file for each part, as `export_parts` does.
        overwrite: Replace a file that is not our unchanged output. The mesh's own never is.
    """
    path, mesh = Path(path), prediction.geometry.mesh
    check_target(path, *([mesh.path] if mesh.path else []), split=split, overwrite=overwrite)
    check_parts(prediction.config, path, split)
    task, suffix = TASKS[prediction.config.task], path.suffix.lower()
    if split or suffix in GROUPED:
        names = task.part_names(prediction)
        return export_parts(
            mesh,
            prediction.face_labels,
            path,
            on="faces",
            names=names,
            colours=dict(zip(names, class_colours(len(names)).tolist(), strict=True)),
            split=split,
            overwrite=overwrite,
        )
    with write_output(path, "prediction", overwrite=overwrite) as file:
        if suffix in WRITTEN:
            file.write(mesh_bytes(suffix, mesh, task.mesh_arrays(prediction, on), "prediction"))
        elif suffix == ".npz":
            geometry = prediction.geometry
            arrays = task.arrays(prediction, on) | _inside(
                as_model(model, on=geometry), geometry, on
            )
            arrays["features"][prediction.left_out(on)] = np.nan
            np.savez(file, format=FORMAT, on=on, **arrays)
        else:
            file.write("".join(f"{row}\n" for row in task.text_rows(prediction, on)).encode())
    return [path]


def _mesh_features(model: MeshNetwork, geometry: Geometry, on: On) -> np.ndarray:
    graph = on_device_of(model, geometry.graph)
    with evaluating(model):
        rows = model.vertex_features(graph)
    assert graph.mesh is not None
    if on == "faces":
        rows = graph.mesh.at_faces(rows[graph.mesh.triangles].mean(1))
    return rows.float().cpu().numpy()


def _level_name(layer: LayerTrace) -> str:
    return "global" if layer.is_global else "coarse" if layer.coarse else "fine"


def _inside(model: Model, geometry: Geometry, on: On) -> dict[str, Any]:
    """The features, the graph and each attention layer's record."""
    if isinstance(model, MeshNetwork):
        return {"features": _mesh_features(model, geometry, on)}
    graph, vertex = geometry.graph, geometry.sample_vertices
    trace = record(model.network, graph)
    with evaluating(model):
        pooled = model.features(trace.graph).cpu().numpy()
    features = geometry.to_vertices(pooled) if on == "vertices" else geometry.to_faces(pooled)
    arrays: dict[str, Any] = {
        "features": features.astype(np.float32),
        "layer_names": [layer.name for layer in trace.layers],
        "layer_levels": [_level_name(layer) for layer in trace.layers],
    }
    levels = [
        ("fine", graph.fine, np.arange(len(vertex))),
        ("coarse", graph.coarse, graph.coarse_sample.numpy()),
    ]
    if any(layer.is_global for layer in trace.layers):
        levels.append(("global", graph.global_level(), graph.coarse_sample.numpy()))
    for name, level, chosen in levels:
        arrays[f"{name}_vertices"] = vertex[chosen]
        arrays[f"{name}_frames"] = graph.frames.numpy()[chosen]
        arrays[f"{name}_edges"] = vertex[chosen][np.c_[level.centre, level.neighbour]]
    for number, layer in enumerate(trace.layers):
        arrays[f"features_{number}"] = layer.outputs.cpu().numpy()
        arrays[f"attention_{number}"] = layer.weights.cpu().numpy()
    return arrays
