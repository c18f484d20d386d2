"""Run any module as a `Model`: with a task, classes and graph settings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache

import numpy as np
import torch
import trimesh
from torch import Tensor, nn

from get_core.errors import InputError
from get_core.geometry import Graph, GraphSettings, prepare
from get_core.nn.config import ModelConfig
from get_core.nn.device import beside
from get_core.nn.models import Model, check_rows
from get_core.task_names import TaskName


class _Wrapped(Model):
    def __init__(self, module: nn.Module, config: ModelConfig) -> None:
        nn.Module.__init__(self)  # A `Model` would build a stem of its own.
        self.model, self.config, self.card = module, config, {}

    @property
    def network(self) -> nn.Module:
        return self.model

    def forward(self, graph: Graph) -> Tensor:
        return self.model(graph)


def as_model(
    module: nn.Module,
    *,
    task: TaskName | None = None,
    class_names: Sequence[str] = (),
    class_labels: Sequence[int] = (),
    settings: GraphSettings | None = None,
) -> Model:
    """A `Model` that runs any module from a graph to logits. A `Model` is returned as it is.

    The result shares the module's layers, so it follows interventions on them. Only the task,
    classes and graph settings of its config describe the module. Without a `task`, a row of
    logits for each sample means segmentation, and one row for the mesh classification.
    """
    if isinstance(module, Model):
        return module
    if config := config_of(module):
        return _Wrapped(module, config)
    graph = beside(module, probe_graph())
    with evaluating(module):
        rows, count = check_rows(module(graph), graph).shape
    if class_names and len(class_names) != count:
        raise InputError(f"the model has {count} classes, but {len(class_names)} are named")
    config = ModelConfig(
        class_names=tuple(class_names) or tuple(f"class {i}" for i in range(count)),
        class_labels=tuple(class_labels),
        task=task or ("classification" if rows == 1 else "segmentation"),
        **asdict(settings or GraphSettings()),
    )
    return _Wrapped(module, config)


def config_of(module: nn.Module) -> ModelConfig | None:
    config = getattr(module, "config", None)
    return config if isinstance(config, ModelConfig) else None


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Evaluation mode without gradients; every module's own mode comes back afterwards."""
    modes = [(module, module.training) for module in model.modules()]
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for module, training in modes:
            module.training = training


@cache
def probe_graph() -> Graph:
    """A small lumpy surface. It has no symmetry of its own that could hide a fault."""
    sphere = trimesh.creation.icosphere(2)
    x, y, z = np.asarray(sphere.vertices).T
    radius = 1 + 0.2 * np.sin(2 * x + y + 0.5) + 0.15 * np.cos(3 * z - y + 1)
    vertices = sphere.vertices * radius[:, None] * [1.3, 1, 0.8]
    with torch.inference_mode(False):
        return prepare((vertices, sphere.faces), cache=False).graph
