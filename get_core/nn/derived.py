"""Matrices that layers expand from their parameters, reused while those are known not to change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

import torch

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


def derived(method: Callable[[Any], Result]) -> Callable[[Any], Result]:
    """Marks a method whose result depends on the layer's parameters alone."""

    @wraps(method)
    def remembered(layer: Any) -> Result:
        store = None if torch.compiler.is_compiling() else _store.get()
        if store is None:
            return method(layer)
        if (layer, method) not in store:
            store[layer, method] = method(layer)
        return store[layer, method]

    return remembered
