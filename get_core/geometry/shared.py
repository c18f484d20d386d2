"""Tables that follow from a part of a graph alone, made once for all the layers that read it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import torch

from get_core.geometry.tracing import is_traced
from get_core.geometry.values import Tensors

Owner = TypeVar("Owner", bound=Tensors)
Options = ParamSpec("Options")
Table = TypeVar("Table")

_tables: WeakKeyDictionary[Tensors, dict[tuple, Any]] = WeakKeyDictionary()


def shared(
    make: Callable[Concatenate[Owner, Options], Table],
) -> Callable[Concatenate[Owner, Options], Table]:
    """Keep the result for as long as the first argument lives. Nobody may write into it."""

    @wraps(make)
    def remembered(owner: Owner, /, *options: Options.args, **named: Options.kwargs) -> Table:
        # A table with a gradient serves one backward pass only.
        if is_traced() or owner.requires_grad:
            return make(owner, *options, **named)
        known = _tables.setdefault(owner, {})
        modes = torch.is_inference_mode_enabled(), *map(torch.is_autocast_enabled, ("cpu", "cuda"))
        key = make, options, *named.items(), modes
        if key not in known:
            known[key] = make(owner, *options, **named)
        return known[key]

    return remembered
