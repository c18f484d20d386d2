"""Run a model on a mesh and read the result in the file's own order."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from scipy.special import softmax
from torch import Tensor, nn

from get_core.analysis.borders import face_logits
from get_core.analysis.trust import mesh_warnings
from get_core.errors import InputError
from get_core.geometry import Geometry, Graph, prepare
from get_core.nn import Classifier, Model, ModelConfig
from get_core.nn.device import beside
from get_core.nn.familiar import Familiar
from get_core.progress import Progress, silent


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


def sample_logits(model: nn.Module, graph: Graph) -> Float[Tensor, "samples classes"]:
    """The logits at each sample, on the model's device. For a classifier, each sample's vote."""
    with evaluating(model):
        graph = beside(model, graph)
        return model.evidence(graph) if isinstance(model, Classifier) else model(graph)


@dataclass(frozen=True, eq=False)
class Prediction:
    """Labels are numbered as in the training data; probabilities follow `config.class_names`."""

    geometry: Geometry
    config: ModelConfig
    sample_logits: Float[np.ndarray, "samples classes"]
    familiar: Familiar | None = None

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Reasons not to trust the result, as plain sentences."""
        sentences = mesh_warnings(self.geometry)
        # On a mesh that is too coarse or broken, nothing can be told about the shape.
        if not sentences and self.familiar is not None:
            sentences = self.familiar.warnings(self.geometry.graph, self.sample_logits)
        return tuple(sentences)

    @cached_property
    def vertex_logits(self) -> Float[np.ndarray, "vertices classes"]:
        return self.geometry.to_vertices(self.sample_logits)

    @cached_property
    def face_logits(self) -> Float[np.ndarray, "faces classes"]:
        return face_logits(self.geometry, self.sample_logits, self.config.tension)

    @property
    def mesh_logits(self) -> Float[np.ndarray, " classes"]:
        """The mean over the surface: a classifier's output."""
        weights = self.geometry.graph.fine.area.numpy() if self.config.area_weights else None
        return np.average(self.sample_logits, axis=0, weights=weights)

    @property
    def vertex_probabilities(self) -> Float[np.ndarray, "vertices classes"]:
        return softmax(self.vertex_logits, axis=-1)

    @property
    def face_probabilities(self) -> Float[np.ndarray, "faces classes"]:
        return softmax(self.face_logits, axis=-1)

    @property
    def mesh_probabilities(self) -> Float[np.ndarray, " classes"]:
        return softmax(self.mesh_logits)

    @property
    def vertex_labels(self) -> Int[np.ndarray, " vertices"]:
        return np.take(self.config.class_labels, self.vertex_logits.argmax(1))

    @property
    def face_labels(self) -> Int[np.ndarray, " faces"]:
        return np.take(self.config.class_labels, self.face_logits.argmax(1))

    @property
    def mesh_label(self) -> int:
        return self.config.class_labels[self.mesh_logits.argmax()]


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
    model: Model,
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
    geometry = geometry_for(
        model, mesh, progress, skin=skin, fill_holes=fill_holes, drop_floor=drop_floor
    )
    logits = sample_logits(model, geometry.graph).cpu().double().numpy()
    if not np.isfinite(logits).all():
        broken = [name for name, value in model.state_dict().items() if not value.isfinite().all()]
        cause = f"its tensor {broken[0]} holds NaN or infinity" if broken else "it overflows"
        raise InputError(f"{geometry.mesh.name}: the model's output is not finite, as {cause}")
    return Prediction(geometry, model.config, logits, getattr(model, "familiar", None))
