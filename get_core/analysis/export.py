"""Write a prediction to a file, in the order of the mesh's own vertices or faces."""

import os
from pathlib import Path
from typing import Any, Literal

import numpy as np

from get_core.analysis.prediction import Prediction
from get_core.analysis.recording import record
from get_core.errors import InputError
from get_core.files import atomic_write
from get_core.mesh import write_ply
from get_core.nn import Model
from get_core.palette import class_colours

SUFFIXES = (".txt", ".ply", ".npz")
FORMAT = 1


def check_target(path: Path, *inputs: Path) -> None:
    """Refuse an output of an unknown type, or one that is one of the inputs."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the output's name must end in {', '.join(SUFFIXES)}")
    if os.path.exists(path) and any(os.path.exists(x) and path.samefile(x) for x in inputs):
        raise InputError(f"{path}: is an input, and would be overwritten; choose another name")


def export(
    model: Model,
    prediction: Prediction,
    path: str | os.PathLike[str],
    *,
    on: Literal["vertices", "faces"] = "vertices",
) -> None:
    """Labels as `.txt`, a coloured `.ply`, or an `.npz` that also has features and attention.

    A classifier's `.txt` is its one label; its `.ply` shows each element's vote.
    """
    path = Path(path)
    check_target(path)
    config, mesh = prediction.config, prediction.geometry.mesh
    index = (prediction.vertex_logits if on == "vertices" else prediction.face_logits).argmax(1)
    labels = np.take(config.class_labels, index)
    if path.suffix.lower() == ".ply":
        colours = class_colours(len(config.class_names))[index]
        if on == "vertices":
            write_ply(path, mesh, vertex_colours=colours, vertex_labels=labels)
        else:
            write_ply(path, mesh, face_colours=colours, face_labels=labels)
        return
    with atomic_write(path) as file:
        if path.suffix.lower() == ".npz":
            np.savez(file, **_arrays(model, prediction, labels, on))
        else:
            rows = labels.tolist() if config.task == "segmentation" else [prediction.mesh_label]
            file.write("".join(f"{label}\n" for label in rows).encode())


def _arrays(model: Model, prediction: Prediction, labels: np.ndarray, on: str) -> dict[str, Any]:
    geometry, config = prediction.geometry, prediction.config
    trace = record(model, geometry.graph)
    on_vertices = on == "vertices"
    chances = prediction.vertex_probabilities if on_vertices else prediction.face_probabilities
    pooled = trace.features["group_pool"].cpu().numpy()
    features = geometry.to_vertices(pooled) if on_vertices else geometry.to_faces(pooled)
    graph, vertex = geometry.graph, geometry.sample_vertices
    arrays = {
        "format": FORMAT,
        "on": on,
        "class_names": config.class_names,
        "class_labels": config.class_labels,
        "labels": labels,
        "probabilities": chances.astype(np.float32),
        "features": features.astype(np.float32),
        "layer_names": [layer.name for layer in trace.layers],
        "layer_levels": ["coarse" if layer.coarse else "fine" for layer in trace.layers],
    }
    if config.task == "classification":
        arrays |= {
            "mesh_label": prediction.mesh_label,
            "mesh_probabilities": prediction.mesh_probabilities,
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
