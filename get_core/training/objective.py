"""What a run minimises: the task's loss or the user's, and how much each element counts in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.data import Example
from get_core.data.classes import class_index
from get_core.mesh import Mesh, face_average
from get_core.mesh.signals import read_signal
from get_core.nn import ModelConfig
from get_core.nn.models.outline import code_of
from get_core.tasks import TASKS
from get_core.tasks.base import Targets, Truth

Loss = Callable[[Tensor, Tensor], Tensor]
ClassWeights = Literal["balanced"] | Mapping[str, float] | Sequence[float] | np.ndarray | Tensor
ElementWeights = str | Callable[[Mesh], Any]

_WEIGHTS = "element_weights"


@dataclass(frozen=True)
class Objective:
    """`train` describes each field."""

    loss: Loss | None = None
    class_weights: tuple[float, ...] | None = None
    element_weights: ElementWeights | None = None

    def __post_init__(self) -> None:
        if isinstance(self.loss, nn.Module) and any(True for _ in self.loss.parameters()):
            raise InputError(
                "`loss=` has weights, which would not be trained; move them into the model"
            )

    def describe(self) -> dict[str, Any]:
        """For the run's description."""
        given = self.element_weights
        return {
            "loss": self.loss and code_of(self.loss),
            "class_weights": self.class_weights,
            _WEIGHTS: given if given is None or isinstance(given, str) else code_of(given),
        }

    def weighted(self, targets: Targets, mesh: Mesh) -> Targets:
        """The targets of a training mesh, with all weights multiplied together."""
        weight = targets.weight
        if self.class_weights is not None:
            weight = weight * np.take(self.class_weights, targets.values)
        if self.element_weights is not None:
            weight = weight * self._of_elements(targets, mesh)
        return targets._replace(weight=weight)

    def _of_elements(self, targets: Targets, mesh: Mesh) -> np.ndarray:
        given = self.element_weights
        assert given is not None
        if isinstance(given, str):
            signal = read_signal(mesh, given)
        else:
            signal = read_signal(mesh, _WEIGHTS, given={_WEIGHTS: given(mesh)})
        values = signal.values
        if values.shape[1] > 1 or not (np.isfinite(values) & (values >= 0)).all():
            raise InputError(f"{mesh.name}: each of `{_WEIGHTS}=` must be one number, from 0 up")
        if signal.on == "mesh":
            return values[0]
        if targets.elements is None:
            raise InputError(f"{mesh.name}: this task takes one weight for the whole mesh")
        on, chosen = targets.elements
        if signal.on != on:
            values = signal.at_vertices(mesh) if on == "vertices" else face_average(mesh) @ values
        return values[chosen, 0]

    def __call__(self, outputs: Tensor, truth: Truth, config: ModelConfig, smooth: float) -> Tensor:
        if self.loss is None:
            return TASKS[config.task].loss(outputs, truth, config, smooth)
        values = truth.values
        if values.ndim == 2:  # A row of fields that is partly unknown is left out.
            known = values.isfinite().all(1)
            outputs, truth = outputs[known], Truth(values[known], truth.weight[known])
        losses = self.loss(outputs, truth.values)
        if isinstance(losses, Tensor) and losses.shape[:1] == truth.weight.shape:
            return truth.mean(losses.reshape(len(losses), -1).mean(1))
        unweighted = self.class_weights is None and self.element_weights is None
        if isinstance(losses, Tensor) and losses.ndim == 0 and unweighted:
            return losses
        raise InputError(
            "`loss=` must give a loss for each element, as with reduction='none'; without "
            "weights, it may give a tensor of one number"
        )


def weights_of(
    given: ClassWeights | None, names: tuple[str, ...], training: Sequence[Example]
) -> tuple[float, ...] | None:
    """One for each class, in the model's order."""
    if given is None:
        return None
    if not names:
        raise InputError("`class_weights=` needs a model with classes")
    if isinstance(given, str):
        if given != "balanced":
            raise InputError(f"`class_weights=` must be 'balanced' or numbers, not {given!r}")
        counts = [np.bincount(x.classes[x.classes >= 0], minlength=len(names)) for x in training]
        shares = np.mean([count / count.sum() for count in counts], axis=0)
        weights = np.divide(1 / len(names), shares, out=np.ones(len(names)), where=shares > 0)
    elif isinstance(given, Mapping):
        weights = np.ones(len(names))
        for name, weight in given.items():
            if (index := class_index(str(name), names)) is None:
                raise InputError(f"`class_weights=` has {name!r}, but the classes are {names}")
            weights[index] = weight
    else:
        weights = torch.as_tensor(given).cpu().double().numpy()
    if weights.shape != (len(names),) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"`class_weights=` must have {len(names)} numbers, each from 0 up")
    return tuple(weights.round(6).tolist())
