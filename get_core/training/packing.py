"""Hold thousands of training graphs in about half the memory. `to(torch.float32)` unpacks one."""

from dataclasses import replace
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from get_core.geometry import Pairs
from get_core.geometry.values import Tensors

T = TypeVar("T", bound=Tensors)

_narrowed = WeakIdKeyDictionary()
"""Tensors that several items share stay shared."""


def packed(whole: T) -> T:
    """With indices in the narrowest type that holds them, and pairs in half precision.

    That rounds an angle by up to 0.001, far less than remeshing moves it.
    """

    def pack(value: Any) -> Any:
        if isinstance(value, Tensors):
            return packed(value)
        if isinstance(value, Tensor) and value.dtype == torch.int64 and value.numel():
            return _narrow(value, torch.int16 if value.max() < 2**15 else torch.int32)
        if isinstance(whole, Pairs) and value.is_floating_point():
            return _narrow(value, torch.float16)
        return value

    return replace(whole, **{name: pack(x) for name, x in vars(whole).items()})  # type: ignore[type-var]


def _narrow(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    if tensor not in _narrowed:
        _narrowed[tensor] = tensor.to(dtype)
    return _narrowed[tensor]
