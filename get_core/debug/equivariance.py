"""Measure each layer's own equivariance error.

The model runs twice, the second time on a transformed graph. There every tensor that enters or
leaves a module is compared with the first run's, transformed, and then replaced by it. So a fault
is charged to the module whose own code made it, and reaches neither its parents nor later layers.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.debug.subject import array, attention_layers
from get_core.errors import InputError
from get_core.geometry.graph import Graph, turn
from get_core.groups import FieldType
from get_core.kernels import transport
from get_core.nn import EquivariantLinear, SelfAttention
from get_core.nn.device import beside
from get_core.nn.wrapping import evaluating
from get_core.symmetries import Symmetry, random_motion

Visit = Callable[[str, Tensor, FieldType], Tensor]
"""Takes the module that made a tensor, the tensor and its type; gives the tensor to go on with."""


@dataclass(frozen=True, eq=False)
class LayerError:
    layer: str
    """The module's path; empty for the code in the model's own `forward`."""
    error: float
    """The L2 norm of the deviation over that of the features; infinite if they are not finite."""
    samples: Float[np.ndarray, " samples"]
    """At each fine sample, on a scale where `error` is the root mean square."""


def group_order(model: nn.Module) -> int:
    """The N that the model's layers share; 1 if they have no regular fields."""
    layers = (x for x in model.modules() if isinstance(x, SelfAttention | EquivariantLinear))
    return math.gcd(*(x.order for x in layers if x.order > 1)) or 1


class Transformation:
    """One random symmetry, and what it should do to features."""

    def __init__(self, graph: Graph, symmetry: Symmetry, order: int, seed: int) -> None:
        if symmetry == "cyclic_gauge" and order == 1:
            symmetry = "any_gauge"  # C_1 would leave every frame alone, and so pass any model.
        self.motion = random_motion(symmetry, len(graph.fine), order, np.random.default_rng(seed))
        self.order, self.before, self.after = order, graph, graph.move(self.motion)
        angle = torch.from_numpy(self.motion.angles)
        self._angles = {len(graph.coarse): angle[graph.coarse_sample.cpu()], len(angle): angle}

    def kind(self, value: Any, *, output: bool) -> FieldType | None:
        """Guess a tensor's type from its shape. Flat inputs may be geometry, so they have none."""
        if not isinstance(value, Tensor) or not value.is_floating_point() or value.ndim < 2:
            return None
        if value.ndim == 2:
            rows = (*self._angles, self.before.fine.mesh_count)
            return "scalar" if output and len(value) in rows else None
        if value.ndim > 3 or len(value) not in self._angles:
            return None
        kinds: dict[int, FieldType] = {3: "local", self.order: "regular", 1: "scalar"}
        return kinds.get(value.shape[1])

    def __call__(self, features: Tensor, kind: FieldType) -> Tensor:
        if kind == "scalar":
            return features
        angle = -self._angles[len(features)].to(features.dtype).to(features.device)
        if kind == "regular":
            return transport(features, angle).contiguous()
        tangents = turn(features[:, :2].mT, angle[:, None]).mT
        return torch.cat([tangents, features[:, 2:]], dim=1)


@contextmanager
def _visiting(model: nn.Module, change: Transformation, visit: Visit) -> Iterator[None]:
    """Pass the tensors that cross a module's boundary through `visit`."""
    running: list[str] = []

    def typed(maker: str, value: Any, module: nn.Module, output: bool) -> Any:
        if type(value) in (tuple, list):
            return type(value)(typed(maker, x, module, output) for x in value)
        kind = change.kind(value, output=output)
        if isinstance(module, EquivariantLinear) and len(value) > 1:
            kind = module.target if output else module.source
        return visit(maker, value, kind) if kind else value

    def enter(name: str, module: nn.Module, args: tuple, kwargs: dict) -> tuple[tuple, dict]:
        if running:
            args = typed(running[-1], args, module, False)
            kwargs = {key: typed(running[-1], x, module, False) for key, x in kwargs.items()}
        running.append(name)
        return args, kwargs

    def leave(module: nn.Module, args: tuple, output: Any) -> Any:
        return typed(running.pop(), output, module, True)

    # Inside attention, and around PyTorch's own layers, tensors have other layouts.
    inner = {x for layer in attention_layers(model).values() for x in layer.children()}
    with ExitStack() as hooks, evaluating(model):
        for name, module in model.named_modules():
            if not name or not (module in inner or type(module).__module__.startswith("torch.")):
                before = partial(enter, name)
                hooks.enter_context(
                    module.register_forward_pre_hook(before, with_kwargs=True, prepend=True)
                )
                hooks.enter_context(module.register_forward_hook(leave))
        yield


def locate(
    model: nn.Module, change: Transformation, before: tuple, after: tuple
) -> list[LayerError]:
    """Each module's worst error, between a call with the arguments `before` and one `after`."""
    expected: dict[str, deque[Tensor]] = defaultdict(deque)
    worst: dict[str, LayerError] = {}

    def remember(maker: str, value: Tensor, kind: FieldType) -> Tensor:
        expected[maker].append(change(value.clone(), kind))
        return value

    def correct(maker: str, value: Tensor, kind: FieldType) -> Tensor:
        if not expected[maker] or expected[maker][0].shape != value.shape:
            raise InputError(f"{maker or 'the model'} runs other layers once the frames turn")
        wanted = expected[maker].popleft()
        found, known = deviation(maker, value, wanted, change.before), worst.pop(maker, None)
        worst[maker] = known if known and known.error >= found.error else found
        return wanted

    with _visiting(model, change, remember):
        model(*before)
    with _visiting(model, change, correct):
        model(*after)
    return list(worst.values())


def deviation(layer: str, actual: Tensor, wanted: Tensor, graph: Graph) -> LayerError:
    size = wanted.flatten(1).norm(dim=1).square().mean().sqrt().clamp_min(1e-12)
    errors = array((actual - wanted).flatten(1).norm(dim=1) / size)
    errors[np.isnan(errors)] = np.inf
    error = float(np.sqrt(np.mean(errors**2)))
    if len(errors) != len(graph.fine):
        rows = graph.parent if len(errors) == len(graph.coarse) else graph.fine.mesh_index
        errors = errors[rows.cpu().numpy()]
    return LayerError(layer, error, errors)


def equivariance_errors(
    model: nn.Module, graph: Graph, symmetry: Symmetry = "cyclic_gauge", *, seed: int = 0
) -> list[LayerError]:
    """Every module's own error under one random symmetry, in the order in which they finish.

    `cyclic_gauge` turns each frame by a multiple of 2π/N, or by any angle if N is 1.
    """
    change = Transformation(graph, symmetry, group_order(model), seed)
    return locate(model, change, (beside(model, change.before),), (beside(model, change.after),))
