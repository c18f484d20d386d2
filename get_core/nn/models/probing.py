"""A surface and signals to try a module on, where the user gives none."""

from functools import cache

import numpy as np
import torch

from get_core.geometry import Geometry, Graph, GraphSettings, prepare
from get_core.geometry.inputs import InputSpec
from get_core.mesh.signals import placed, signal_names


@cache
def _lump() -> Geometry:
    """It has no symmetry of its own that could hide a fault."""
    import trimesh  # Here, as it would add to every start.

    sphere = trimesh.creation.icosphere(2)
    x, y, z = np.asarray(sphere.vertices).T
    radius = 1 + 0.2 * np.sin(2 * x + y + 0.5) + 0.15 * np.cos(3 * z - y + 1)
    vertices = sphere.vertices * radius[:, None] * [1.3, 1, 0.8]
    return prepare((vertices, sphere.faces), GraphSettings(pairs=True), cache=False)


@torch.inference_mode(False)
def probe_graph(spec: InputSpec, geometry: Geometry | None = None) -> Graph:
    """The graph of `geometry`, or of a small lumpy surface. Signals that it lacks are made up."""
    geometry, rng = geometry or _lump(), np.random.default_rng(0)
    known = {*signal_names(geometry.mesh), *(placed(key)[0] for key in geometry.given())}
    made_up = {}
    for signal in (x for x in spec.signals if x.name not in known):
        on = "mesh" if signal.on == "mesh" else "vertices"
        values = rng.random((1 if on == "mesh" else geometry.mesh.vertex_count, signal.columns))
        if signal.kind != "colour":
            values = signal.mean + (2 * values - 1) * signal.scale
        made_up[f"{signal.name}@{on}"] = values
    return geometry.with_inputs(spec, made_up).graph
