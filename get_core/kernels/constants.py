"""Fixed matrices as tensors.

They are not buffers of the modules: a buffer that has been float32 once would keep its rounding
after `model.double()`, and would fill every checkpoint.
"""

from collections.abc import Callable, Hashable
from functools import cache

import numpy as np
import torch
from torch import Tensor


def constant(like: Tensor, make: Callable[..., np.ndarray], *args: Hashable) -> Tensor:
    """`make(*args)` with the type and device of `like`, computed once."""
    return _constant(like.dtype, like.device, make, args)


@cache
def _constant(
    dtype: torch.dtype, device: torch.device, make: Callable[..., np.ndarray], args: tuple
) -> Tensor:
    with torch.inference_mode(False):
        return torch.tensor(np.ascontiguousarray(make(*args)), dtype=dtype, device=device)
