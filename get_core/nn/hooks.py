"""Tell whether a user has changed a module, so that no faster path may stand in for it."""

from collections.abc import Callable
from typing import Any

from torch import nn
from torch.utils.hooks import RemovableHandle


class _Observer:
    def __init__(self, hook: Callable[..., None]) -> None:
        self.hook = hook

    def __call__(self, *arguments: Any) -> None:
        self.hook(*arguments)


def observe(module: nn.Module, hook: Callable[..., None], **options: bool) -> RemovableHandle:
    """Register a forward hook that changes nothing, and that a faster path may therefore skip."""
    return module.register_forward_hook(_Observer(hook), **options)


def is_untouched(module: nn.Module, kind: type[nn.Module]) -> bool:
    """Whether calling it only runs the `forward` of that class. Hooks from `observe` do not count.

    PyTorch has no public way to ask for a module's hooks.
    """
    if module._forward_pre_hooks or module._backward_hooks or module._backward_pre_hooks:
        return False
    observed = all(isinstance(hook, _Observer) for hook in module._forward_hooks.values())
    return observed and has_method(module, "forward", kind.forward)


def has_method(module: nn.Module, name: str, function: Callable[..., Any]) -> bool:
    """Whether neither a subclass nor an assignment has put another method in its place."""
    return getattr(type(module), name) is function and name not in module.__dict__
