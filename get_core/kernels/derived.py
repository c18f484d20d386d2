"""Matrices that are expanded from parameters, reused while those are known not to change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

Result = TypeVar("Result")
_store: ContextVar[dict | None] = ContextVar("store", default=None)


@contextmanager
def frozen_weights(store: dict) -> Iterator[None]:
    """Keep the expanded matrices in `store`, and take them from it if they are there."""
    token = _store.set(store)
    try:
        yield
    finally:
        _store.reset(token)


def derived(function: Callable[..., Result]) -> Callable[..., Result]:
    """Marks a function of parameters and options alone."""

    @wraps(function)
    def remembered(*arguments: Any) -> Result:
        store = None if torch.compiler.is_compiling() else _store.get()
        # A weight that is computed in each pass would add an entry each time.
        if store is None or any(_is_computed(x) for x in arguments):
            return function(*arguments)
        if (function, arguments) not in store:
            store[function, arguments] = function(*arguments)
        return store[function, arguments]

    return remembered


def _is_computed(argument: Any) -> bool:
    return isinstance(argument, Tensor) and not isinstance(argument, nn.Parameter)
