"""Change a model for a while, and measure what that costs."""

import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import model_and_geometry, predict, run_model
from get_core.analysis.recording import Attention
from get_core.debug.subject import (
    attention_layer,
    attention_layers,
    check_index,
    named,
    needs_attention,
)
from get_core.kernels import TRANSPORT_RULES
from get_core.nn import Model, Pool, Unpool
from get_core.nn.models.mesh_network import needs_layers
from get_core.nn.models.wrapping import network_of
from get_core.tasks import GroundTruth, Prediction, judge

Head = tuple[str, int]
"""An attention layer's path, and the number of one of its heads."""


@dataclass(frozen=True, kw_only=True)
class Intervention:
    """Plain data: it can be compared, hashed, pickled, and rebuilt from its JSON.

    Args:
        muted_heads: Pairs of a layer's path and a head. These put out zeros.
        uniform_heads: Such pairs. These give every neighbour the same score.
        muted_blocks: Paths of modules. These pass their input on unchanged.
        transport: The rule that all attention and pooling uses in place of its own.
    """

    muted_heads: tuple[Head, ...] = ()
    uniform_heads: tuple[Head, ...] = ()
    muted_blocks: tuple[str, ...] = ()
    transport: str | None = None

    def __post_init__(self) -> None:
        for name in ("muted_heads", "uniform_heads"):
            try:
                pairs = tuple((layer, head) for layer, head in getattr(self, name))
            except (TypeError, ValueError) as error:
                raise InputError(f"{name} must be a list of (layer, head) pairs") from error
            object.__setattr__(self, name, pairs)
        if isinstance(self.muted_blocks, str):
            raise InputError("muted_blocks must be a list of paths, not one path")
        object.__setattr__(self, "muted_blocks", tuple(self.muted_blocks))
        if self.transport is not None and self.transport not in TRANSPORT_RULES:
            raise InputError(f"transport must be one of {', '.join(TRANSPORT_RULES)}")


def every_head(model: nn.Module) -> tuple[Head, ...]:
    layers = attention_layers(network_of(model))
    return tuple((name, head) for name, layer in layers.items() for head in range(layer.heads))


@contextmanager
def intervene(model: nn.Module, intervention: Intervention) -> Iterator[None]:
    """Whatever runs the model inside this context runs the changed one. No weight is touched.

    Args:
        model: A model, or any module built from the library's layers.
        intervention: What to change.
    """
    carrying = [x for x in model.modules() if isinstance(x, Attention | Pool | Unpool)]
    if intervention != Intervention() and not carrying:
        needs_layers(model, "an intervention")
        if intervention.transport:
            needs_attention(model, "another transport rule")
    modules = dict(model.named_modules()) | dict(network_of(model).named_modules())

    def layer_of(name: str, head: int) -> Attention:
        layer = attention_layer(model, name)
        check_index(head, layer.heads, f"the head of {name}")
        return layer

    # The hooks go first, so that those which record see the changed values.
    with ExitStack() as undo:
        for name, head in intervention.muted_heads:
            hook = partial(_muted, head)
            outputs = layer_of(name, head).head_outputs
            undo.enter_context(outputs.register_forward_hook(hook, prepend=True))
        for name, head in intervention.uniform_heads:
            layer = layer_of(name, head)
            undo.enter_context(assigned(layer, "uniform_heads", (*layer.uniform_heads, head)))
        for name in intervention.muted_blocks:
            block, hook = named(modules, name, "block"), partial(_passed_on, name)
            undo.enter_context(block.register_forward_hook(hook, prepend=True, with_kwargs=True))
        if intervention.transport:
            for module in carrying:
                undo.enter_context(assigned(module, "transport", intervention.transport))
        yield


@contextmanager
def assigned(module: nn.Module, name: str, value: Any) -> Iterator[None]:
    before = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, before)


def _muted(head: int, module: nn.Module, args: tuple, output: Tensor) -> Tensor:
    output = output.clone()
    output[:, head] = 0
    return output


def _passed_on(name: str, module: nn.Module, args: tuple, kwargs: dict, output: Any) -> Tensor:
    given = next((x for x in (*args, *kwargs.values()) if isinstance(x, Tensor)), None)
    if given is None or given.shape != getattr(output, "shape", None):
        raise InputError(f"{name} cannot be muted, as its input and output differ in shape")
    return given


@dataclass(frozen=True)
class HeadHarm:
    """What muting one head does."""

    layer: str
    head: int
    harm: float
    """The rise in the error: the accuracy that is lost, or the relative error that is added."""
    loss_rise: float
    """Of the mean cross-entropy, in nats. NaN where there is none, as for fields."""


def head_harm(model: Model, base: Prediction, truth: GroundTruth | None, head: Head) -> HeadHarm:
    """`base` is the model's prediction as it is. Without a truth, that stands in for it."""
    with intervene(model.network, Intervention(muted_heads=(head,))):
        muted = run_model(model, base.geometry)
    if truth is None and not base.config.class_names:
        return HeadHarm(*head, judge(base).relative_change(muted), math.nan)
    if truth is None:
        truth = np.take(base.config.class_labels, judge(base).answer().argmax(1))
    before, after = (judge(x).rightness(truth) for x in (base, muted))
    return HeadHarm(*head, after.error - before.error, after.loss - before.loss)


def rank_heads(
    model: nn.Module,
    mesh: Any,
    labels: GroundTruth | None = None,
    *,
    signals: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> list[HeadHarm]:
    """Mute each head in turn. The most harmful come first: by `harm`, and then by loss.

    Args:
        model: A model, or any module built from the library's layers.
        mesh: A mesh as `predict` takes it, or a `Geometry`.
        labels: The true labels, or the true fields by name. By default the model's own prediction.
        signals: The inputs that the model reads, as for `predict`.
        progress: Called with the stage and the share that is done.
    """
    needs_attention(model, "ranking heads")
    runner, geometry = model_and_geometry(model, mesh, progress, signals=signals)
    base, heads, harms = predict(runner, geometry), every_head(runner), []
    for done, head in enumerate(heads):
        progress("Muting heads", done / len(heads))
        harms.append(head_harm(runner, base, labels, head))
    return sorted(harms, key=lambda x: (-x.harm, -np.nan_to_num(x.loss_rise)))
