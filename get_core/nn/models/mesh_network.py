"""An ordinary network as a `Model`: `forward(vertices, faces)` gives a row for each element."""

import inspect
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, Literal

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.geometry import Graph
from get_core.geometry.file_mesh import FileMesh
from get_core.nn.models.base import Model
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.declared import Output, as_rows, split_outputs


def reads_of(module: nn.Module) -> Literal["graph", "mesh"]:
    """By its config, or else by the arguments that its `forward` cannot do without."""
    if isinstance(module, Model):
        return module.config.reads
    if not isinstance(module, nn.Module):
        kind = type(module).__name__
        raise InputError(f"the model must be an nn.Module, not a {kind}; load_model opens a file")
    arguments = inspect.signature(module.forward).parameters.values()
    needed = {
        x.name for x in arguments if x.default is x.empty and x.kind <= x.POSITIONAL_OR_KEYWORD
    }
    return "mesh" if len(needed) > 1 and not needed & {"graph", "level"} else "graph"


def call(module: nn.Module, graph: Graph) -> Any:
    """Run a module on what it reads: the graph, or the mesh on it with its signals by name."""
    if isinstance(module, Model) or (graph.mesh is None and reads_of(module) == "graph"):
        return module(graph)
    mesh = _mesh(graph)
    # Copies, as a network may well centre its input in place.
    signals = {k: x.clone() for k, x in (mesh.signals.scalars | mesh.signals.vectors).items()}
    return _unbatched(module(mesh.vertices.clone(), mesh.triangles.clone(), **signals))


def _unbatched(given: Any) -> Any:
    if isinstance(given, Mapping):
        return {name: _unbatched(x) for name, x in given.items()}
    if isinstance(given, tuple | list):
        return tuple(map(_unbatched, given))
    return given[0] if isinstance(given, Tensor) and given.ndim == 3 and len(given) == 1 else given


def elements_of(rows: Tensor, mesh: FileMesh) -> str | None:
    """What there is a row for: the "vertices", the "faces" or the "mesh"."""
    return {1: "mesh", len(mesh.triangles): "faces", len(mesh.vertices): "vertices"}.get(len(rows))


def vertex_channels(given: Any, mesh: FileMesh) -> Float[Tensor, "vertices channels"] | None:
    """A submodule's output at the vertices, if one of its axes runs over them or the faces."""
    if not isinstance(given, Tensor) or not given.is_floating_point():
        return None
    for on, count in (("vertices", len(mesh.vertices)), ("faces", len(mesh.triangles))):
        if count in given.shape:
            rows = given.movedim(given.shape.index(count), 0).reshape(count, -1)
            return mesh.at_vertices(rows, on)
    return None


class MeshNetwork(Model):
    """It runs on `graph.mesh`. The graph's samples serve only the tools that compare places."""

    def __init__(self, module: nn.Module, config: ModelConfig, forms: tuple[Output, ...]) -> None:
        super().__init__(config)
        self.model, self.forms = module, forms

    @property
    def network(self) -> nn.Module:
        return self.model

    def forward(self, graph: Graph) -> Float[Tensor, "rows outputs"]:
        """A row for each vertex or triangle, as `config.gives`. One for the mesh is repeated."""
        mesh, gives = _mesh(graph), self.config.gives
        given, count = (
            call(self.model, graph),
            len(mesh.triangles if gives == "faces" else mesh.vertices),
        )
        parts = split_outputs(given, self.forms) if self.forms else [given]
        if wrong := [x for x in parts if not isinstance(x, Tensor) or len(x) not in (1, count)]:
            found = getattr(wrong[0], "shape", type(wrong[0]).__name__)
            raise InputError(
                f"the network must give a row for each of {count} {gives}, not {found}"
            )
        return torch.cat([as_rows(x).expand(count, -1) for x in parts], dim=1)

    def outputs(self, graph: Graph) -> Float[Tensor, "samples outputs"]:
        mesh = _mesh(graph)
        return mesh.at_vertices(self(graph), self.config.gives)[mesh.sample_vertex]

    def features(self, graph: Graph) -> Float[Tensor, "samples features"]:
        return self.vertex_features(graph)[_mesh(graph).sample_vertex]

    def vertex_features(self, graph: Graph) -> Float[Tensor, "vertices features"]:
        """What goes into the last linear map that acts on each element, or else the outputs."""
        mesh, read = _mesh(graph), []
        with ExitStack() as hooks:
            for module in self.modules():
                if isinstance(module, nn.Linear | nn.Conv1d):
                    hook = module.register_forward_pre_hook(lambda _, args: read.extend(args[:1]))
                    hooks.enter_context(hook)
            outputs = mesh.at_vertices(self(graph), self.config.gives)
        found = (vertex_channels(x, mesh) for x in reversed(read))
        return next((x for x in found if x is not None), outputs)


def _mesh(graph: Graph) -> FileMesh:
    if graph.mesh is None:
        raise InputError(
            "the graph lacks the mesh that this network reads; "
            "use get_core.geometry_for(model, mesh).graph, one mesh at a time"
        )
    return graph.mesh


def needs_layers(model: nn.Module, tool: str) -> None:
    """Refuse a mesh network, in a tool that works on frames, samples or attention."""
    if reads_of(model) == "mesh":
        network = model.network if isinstance(model, Model) else model
        raise InputError(
            f"{tool} needs a network built from get_core's layers, and "
            f"{type(network).__name__} reads vertices and faces"
        )
