"""Reach into the model under study, which may be any module built from the library's layers."""

from collections.abc import Sequence
from dataclasses import asdict
from difflib import get_close_matches
from functools import cache
from numbers import Integral
from typing import Any, cast

import numpy as np
import torch
import trimesh
from jaxtyping import Float
from torch import Tensor, nn

from get_core.analysis.prediction import evaluating
from get_core.errors import InputError
from get_core.geometry import Graph, GraphSettings, prepare
from get_core.nn import Classifier, Model, ModelConfig, SelfAttention
from get_core.nn.device import beside


def attention_layers(model: nn.Module) -> dict[str, SelfAttention]:
    """A model's attention layers by their paths."""
    return {name: x for name, x in model.named_modules() if isinstance(x, SelfAttention)}


def named(options: dict[str, Any], name: str, what: str) -> Any:
    if name not in options:
        near = get_close_matches(str(name), options, 3, 0)
        hint = f"; the nearest names are {', '.join(near)}" if near else ""
        raise InputError(f"there is no {what} {name!r}{hint}")
    return options[name]


def check_index(index: int, count: int, what: str) -> None:
    if not isinstance(index, Integral) or not 0 <= index < count:
        raise InputError(f"{what} must be a whole number from 0 to {count - 1}, not {index!r}")


def array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().double().numpy()


def votes(model: nn.Module, graph: Graph) -> Float[Tensor, "samples classes"]:
    """Logits at each sample. A user's classifier has no votes, so all samples get its output."""
    output = model.evidence(graph) if isinstance(model, Classifier) else model(graph)
    level = graph.fine
    if isinstance(output, Tensor) and output.ndim == 2:
        if len(output) == len(level):
            return output
        if len(output) == level.mesh_count:
            return output[level.mesh_index]
    found = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
    raise InputError(f"the model must return a row of logits per sample or per mesh, not {found}")


def config_of(model: nn.Module) -> ModelConfig | None:
    config = getattr(model, "config", None)
    return config if isinstance(config, ModelConfig) else None


class _Configured(nn.Module):
    familiar = None

    def __init__(self, model: nn.Module, config: ModelConfig) -> None:
        super().__init__()
        self.model, self.config = model, config

    def forward(self, graph: Graph) -> Tensor:
        return votes(self.model, graph)


def with_config(
    model: nn.Module,
    *,
    class_names: Sequence[str] = (),
    class_labels: Sequence[int] = (),
    settings: GraphSettings | None = None,
) -> Model:
    """The model in the form that `predict` and `evaluate` take; itself, if it has a config.

    The result shares the model's layers, so it follows interventions on the model. Only the
    classes, task and graph settings of its config describe the model.
    """
    if config_of(model):
        return cast(Model, model)
    graph = beside(model, probe_graph())
    with evaluating(model):
        count, rows = votes(model, graph).shape[1], len(model(graph))
    if class_names and len(class_names) != count:
        raise InputError(f"the model has {count} classes, but {len(class_names)} are named")
    config = ModelConfig(
        class_names=tuple(class_names) or tuple(f"class {i}" for i in range(count)),
        class_labels=tuple(class_labels),
        task="classification" if rows == 1 else "segmentation",
        **asdict(settings or GraphSettings()),
    )
    return cast(Model, _Configured(model, config))


@cache
def probe_graph() -> Graph:
    """A small lumpy surface. It has no symmetry of its own that could hide a fault."""
    sphere = trimesh.creation.icosphere(2)
    x, y, z = np.asarray(sphere.vertices).T
    radius = 1 + 0.2 * np.sin(2 * x + y + 0.5) + 0.15 * np.cos(3 * z - y + 1)
    vertices = sphere.vertices * radius[:, None] * [1.3, 1, 0.8]
    with torch.inference_mode(False):
        return prepare((vertices, sphere.faces), cache=False).graph
