"""Tell a stock model, which its config describes in full, from one that needs its code."""

from typing import Any

import torch
from torch import nn

from get_core.nn.models.base import Model
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.networks import build_model, head_shape, is_built_in

_NO_PART_OF_THE_DESIGN = {"training", "config", "card", "familiar", "shipped_name", "_modules"}


def is_stock(module: nn.Module) -> bool:
    """Whether `build_model` makes this very network, apart from the values of its weights.

    A swapped or added layer, a changed attribute and a hook each make it the user's own.
    """
    if not isinstance(module, Model) or not is_built_in(module):
        return False
    with torch.random.fork_rng(devices=[]):
        return _design(module) == _design(build_model(module.config))


def _design(model: nn.Module) -> list[tuple]:
    layers: list[tuple] = [
        (name, type(x), {k: _shown(v) for k, v in vars(x).items() if _is_design(k, v)})
        for name, x in model.named_modules(remove_duplicate=False)
    ]
    # Of weights that are tied, only the first is listed.
    return [*layers, tuple(name for name, _ in model.named_parameters())]


def _is_design(name: str, value: Any) -> bool:
    """PyTorch's own notes, which it leaves on a module that it has compiled or hooked, are not."""
    private = name.startswith("_") and not (isinstance(value, dict) and value)
    return name not in _NO_PART_OF_THE_DESIGN and not private


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _shown(entry) for name, entry in value.items()}
    return value.shape if isinstance(value, torch.Tensor) else repr(value)


def has_stock_head(model: Model) -> bool:
    """Whether it ends in a linear map named `head` as our networks do, edited or not."""
    return model.network is model and type(getattr(model, "head", None)) is nn.Linear


def renew_head(model: Model, config: ModelConfig) -> None:
    """Give a model that `has_stock_head` a last layer with random weights, for this config."""
    old = model.get_submodule("head")
    assert isinstance(old, nn.Linear)
    model.head = nn.Linear(old.in_features, head_shape(config)[0]).to(old.weight)
