"""An outline of a user's network, by which its stored weights and its run know it again."""

import hashlib
import inspect
from contextlib import suppress
from typing import Any

from torch import nn


def outline(network: nn.Module) -> dict[str, str]:
    """Each submodule's class, plain attributes and number of hooks, by their paths."""
    modules = dict(network.named_modules())
    found = {"the number of modules": str(len(modules))}
    for path, module in modules.items():
        name = path or "the network"
        found[name] = type(module).__name__
        found[f"the hooks of {name}"] = str(len(module._forward_hooks | module._forward_pre_hooks))
        for key, value in vars(module).items():
            plain = isinstance(value, bool | int | float | str) and not key.startswith("_")
            if plain and key not in ("training", "shipped_name"):
                found[f"{path}.{key}".lstrip(".")] = repr(value)
    return found


def difference(stored: dict[str, str], now: dict[str, str]) -> str | None:
    """The first, in words. An entry that only one has is passed over, as releases add some."""
    changed = (name for name in now if stored.get(name, now[name]) != now[name])
    return next((f"{name} was {stored[name]}, not {now[name]}" for name in changed), None)


def code_of(function: Any) -> str:
    """The name of a function or a callable object, with a hash of its source and its tensors."""
    owner = function if inspect.isroutine(function) else type(function)
    text = str(function.state_dict()) if isinstance(function, nn.Module) else ""
    with suppress(OSError, TypeError):  # Not all code has its source at hand.
        text += "" if owner.__module__.startswith("torch") else inspect.getsource(owner)
    return f"{owner.__name__} {hashlib.sha256(text.encode()).hexdigest()[:8]}"


def own_sources(network: nn.Module) -> dict[str, str]:
    """A hash of the source of each class in it that is neither ours nor PyTorch's."""
    found = {}
    for kind in {type(x) for x in network.modules()}:
        if kind.__module__.partition(".")[0] not in ("torch", "get_core"):
            with suppress(OSError, TypeError):
                source = inspect.getsource(kind).encode()
                found[f"the code of {kind.__name__}"] = hashlib.sha256(source).hexdigest()[:8]
    return found
