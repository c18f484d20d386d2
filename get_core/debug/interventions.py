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
from get_core.analysis.prediction import model_and_geometry, predict
from get_core.debug.fields import Values, known_values, relative_change, relative_error
from get_core.debug.find import Truth, accuracy_and_loss
from get_core.debug.subject import attention_layer, attention_layers, check_index, named
from get_core.kernels import TRANSPORT_RULES
from get_core.nn import Pool, SelfAttention, Unpool
from get_core.nn.models.wrapping import network_of
from get_core.tasks import TASKS, Prediction

Head = tuple[str, int]
"""An attention layer's path, and the number of one of its heads."""


@dataclass(frozen=True, kw_only=True)
class Intervention:
    """Plain data: it can be compared, hashed, pickled, and rebuilt from its JSON."""

    muted_heads: tuple[Head, ...] = ()
    """These put out zeros."""
    uniform_heads: tuple[Head, ...] = ()
    """These give every neighbour the same score."""
    muted_blocks: tuple[str, ...] = ()
    """These pass their input on unchanged."""
    transport: str | None = None
    """The rule that all attention and pooling uses in place of its own."""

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
    """Whatever runs the model inside this context runs the changed one. No weight is touched."""
    modules = dict(model.named_modules()) | dict(network_of(model).named_modules())

    def layer_of(name: str, head: int) -> SelfAttention:
        layer = attention_layer(model, name)
        check_index(head, layer.heads, f"the head of {name}")
        return layer

    # The hooks go first, so that those which record see the changed values.
    with ExitStack() as undo:
        for name, head in intervention.muted_heads:
            hook = partial(_zeroed, np.s_[:, head])
            outputs = layer_of(name, head).head_outputs
            undo.enter_context(outputs.register_forward_hook(hook, prepend=True))
        for name, head in intervention.uniform_heads:
            layer = layer_of(name, head)
            hook = partial(_zeroed, np.s_[..., [head - 2 * layer.heads, head - layer.heads]])
            undo.enter_context(layer.packed.register_forward_hook(hook, prepend=True))
        for name in intervention.muted_blocks:
            block, hook = named(modules, name, "block"), partial(_passed_on, name)
            undo.enter_context(block.register_forward_hook(hook, prepend=True, with_kwargs=True))
        for module in model.modules():
            if intervention.transport and isinstance(module, SelfAttention | Pool | Unpool):
                undo.callback(setattr, module, "transport", module.transport)
                module.transport = intervention.transport
        yield


def _zeroed(where: Any, module: nn.Module, args: tuple, output: Tensor) -> Tensor:
    output = output.clone()
    output[where] = 0
    return output


def _passed_on(name: str, module: nn.Module, args: tuple, kwargs: dict, output: Any) -> Tensor:
    given = next((x for x in (*args, *kwargs.values()) if isinstance(x, Tensor)), None)
    if given is None or given.shape != getattr(output, "shape", None):
        raise InputError(f"{name} cannot be muted, as its input and output differ in shape")
    return given


@dataclass(frozen=True)
class HeadHarm:
    """What muting one head does. A measure that does not apply to the model is NaN."""

    layer: str
    head: int
    accuracy_drop: float = math.nan
    loss_rise: float = math.nan
    """Of the mean cross-entropy, in nats."""
    error_rise: float = math.nan
    """Of the relative error of fields. Without a truth, the relative change of the output."""

    @property
    def harm(self) -> float:
        """The measure that heads are ranked by."""
        return self.error_rise if math.isnan(self.accuracy_drop) else self.accuracy_drop


def rank_heads(
    model: nn.Module,
    mesh: Any,
    labels: Truth | Values | None = None,
    *,
    signals: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> list[HeadHarm]:
    """Mute each head in turn. The most harmful come first: by `harm`, and then by loss.

    For fields, `labels` holds the true values by name. Without labels, the model's own prediction
    stands in for them.
    """
    runner, geometry = model_and_geometry(model, mesh, progress, signals=signals)
    model, base = runner.network, predict(runner, geometry)
    if labels is None and base.config.class_names:
        labels = np.take(base.config.class_labels, TASKS[base.config.task].answer(base).argmax(1))
    heads, before, harms = every_head(model), _faults(base, base, labels), []
    for done, (layer, head) in enumerate(heads):
        progress("Muting heads", done / len(heads))
        with intervene(model, Intervention(muted_heads=((layer, head),))):
            after = _faults(predict(runner, geometry), base, labels)
        harms.append(HeadHarm(layer, head, **{key: after[key] - before[key] for key in after}))
    return sorted(harms, key=lambda x: (-x.harm, -np.nan_to_num(x.loss_rise)))


def _faults(found: Prediction, base: Prediction, labels: Truth | Values | None) -> dict[str, float]:
    """The numbers whose rises a `HeadHarm` holds."""
    if labels is None:
        return {"error_rise": relative_change(base, found)}
    if found.config.targets or isinstance(labels, Mapping):
        return {"error_rise": relative_error(found, known_values(labels))}
    accuracy, loss = accuracy_and_loss(found, labels)
    return {"accuracy_drop": -accuracy, "loss_rise": loss}
