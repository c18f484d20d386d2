"""Write a prediction to a file, in the order of the mesh's own vertices or faces."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.palette import class_colours
from get_core.analysis.recording import record
from get_core.geometry import Geometry
from get_core.mesh.signal_guard import holds_signals
from get_core.nn import Model, ModelConfig, as_model
from get_core.nn.models.wrapping import evaluating
from get_core.parts.export import GROUPED, check_replaceable, check_suffix, export_parts
from get_core.tasks import TASKS, Prediction
from get_core.tasks.base import On

SUFFIXES = (".txt", ".ply", ".npz", *GROUPED)
FORMAT = 1


def check_target(path: Path, *inputs: Path, split: bool = False, overwrite: bool = False) -> None:
    """Refuse an output of an unknown type, one of the inputs, a file of signals or a user's mesh.

    With `split` it only lends its name to other files, which are checked when they are known.
    """
    if split:
        check_suffix(path, split)
        return
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the output's name must end in {', '.join(SUFFIXES)}")
    if os.path.exists(path) and any(os.path.exists(x) and path.samefile(x) for x in inputs):
        raise InputError(f"{path}: is an input, and would be overwritten; choose another name")
    if not overwrite and holds_signals(path):
        raise InputError(
            f"{path}: holds a mesh's signals, and would be replaced; choose another name, "
            "or pass --overwrite"
        )
    if path.suffix.lower() in GROUPED:
        check_replaceable(path, overwrite)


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
    """Labels or values as `.txt` or `.ply`, or an `.npz` that also has features and attention.

    A classifier's `.txt` is its one label; its `.ply` shows each element's vote. A file that holds
    a mesh's signals is replaced only with `overwrite`. An `.obj` or `.glb` has a named group for
    each part, and `split` writes a file for each, as in `export_parts`. It returns the files.
    """
    path = Path(path)
    check_target(path, split=split, overwrite=overwrite)
    check_parts(prediction.config, path, split)
    task, suffix = TASKS[prediction.config.task], path.suffix.lower()
    if split or suffix in GROUPED:
        names = task.part_names(prediction)
        return export_parts(
            prediction.geometry.mesh,
            prediction.face_labels,
            path,
            on="faces",
            names=names,
            colours=dict(zip(names, class_colours(len(names)).tolist(), strict=True)),
            split=split,
            overwrite=overwrite,
        )
    if suffix == ".ply":
        task.write_ply(path, prediction, on)
        return [path]
    with atomic_write(path) as file:
        if suffix == ".npz":
            geometry = prediction.geometry
            arrays = task.arrays(prediction, on) | _inside(
                as_model(model, on=geometry), geometry, on
            )
            np.savez(file, format=FORMAT, on=on, **arrays)
        else:
            file.write("".join(f"{row}\n" for row in task.text_rows(prediction, on)).encode())
    return [path]


def _inside(model: Model, geometry: Geometry, on: On) -> dict[str, Any]:
    """The features, the graph and each attention layer's record."""
    graph, vertex = geometry.graph, geometry.sample_vertices
    trace = record(model.network, graph)
    with evaluating(model):
        pooled = model.features(trace.graph).cpu().numpy()
    features = geometry.to_vertices(pooled) if on == "vertices" else geometry.to_faces(pooled)
    arrays: dict[str, Any] = {
        "features": features.astype(np.float32),
        "layer_names": [layer.name for layer in trace.layers],
        "layer_levels": ["coarse" if layer.coarse else "fine" for layer in trace.layers],
    }
    for name, level, chosen in (
        ("fine", graph.fine, np.arange(len(vertex))),
        ("coarse", graph.coarse, graph.coarse_sample.numpy()),
    ):
        arrays[f"{name}_vertices"] = vertex[chosen]
        arrays[f"{name}_frames"] = graph.frames.numpy()[chosen]
        arrays[f"{name}_edges"] = vertex[chosen][np.c_[level.centre, level.neighbour]]
    for number, layer in enumerate(trace.layers):
        arrays[f"features_{number}"] = layer.outputs.cpu().numpy()
        arrays[f"attention_{number}"] = layer.weights.cpu().numpy()
    return arrays
