"""Reach into the model under study, which may be any module built from the library's layers."""

from difflib import get_close_matches
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.analysis.recording import Attention
from get_core.geometry.inputs import InputSpec
from get_core.nn import GlobalAttention
from get_core.nn.models.mesh_network import needs_layers
from get_core.nn.models.wrapping import config_of, network_of
from get_core.tasks import Prediction, judge

J = TypeVar("J")


def attention_layers(model: nn.Module) -> dict[str, Attention]:
    """A model's attention layers by their paths."""
    return {name: x for name, x in model.named_modules() if isinstance(x, Attention)}


def attention_layer(model: nn.Module, name: str) -> Attention:
    """By its path in the model, or in the module that `as_model` wrapped."""
    needs_attention(model, "looking into attention")
    layers = attention_layers(model) | attention_layers(network_of(model))
    return named(layers, name, "attention layer")


def has_scores(layer: Attention) -> bool:
    """A convolution has none. A global layer without keys still scores by distance."""
    return isinstance(layer, GlobalAttention) or layer.key is not None


def needs_attention(model: nn.Module, tool: str) -> None:
    if not attention_layers(model):
        needs_layers(model, tool)
        name = type(network_of(model)).__name__
        raise InputError(f"{tool} needs a SelfAttention layer, and {name} has no attention layer")


def input_spec_of(model: nn.Module) -> InputSpec:
    """What the model reads, or else the first model within it."""
    return next((x.input_spec for x in map(config_of, model.modules()) if x), InputSpec())


def judge_as(kind: type[J], prediction: Prediction, lack: str) -> J:
    """For a tool that only some tasks have. `lack` ends the refusal of the others."""
    if not isinstance(found := judge(prediction), kind):
        raise InputError(f"a model for {prediction.config.task} {lack}")
    return found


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
