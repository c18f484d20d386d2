"""Constants under `torch.compile`. Importing this file imports the compiler."""

from importlib import import_module

import numpy as np
import torch

from get_core.kernels import proof


@torch.compiler.allow_in_graph
def traced_constant(
    dtype: torch.dtype, device: torch.device, module: str, function: str, *args: int | str
) -> torch.Tensor:
    """The compiler does not look inside. It can pass a function's name, but not a function."""
    make = getattr(import_module(module), function)
    return torch.tensor(np.ascontiguousarray(make(*args)), dtype=dtype, device=device)


@torch.compiler.assume_constant_result
def traced_proof(device: torch.device, *shape: int) -> bool:
    return proof.is_proved(device, *shape)
