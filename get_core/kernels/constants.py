"""Fixed matrices as tensors.

They are not buffers of the modules: a buffer that has been float32 once would keep its rounding
after `model.double()`, and would fill every checkpoint.
"""

import operator
from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor


def constant(like: Tensor, make: Callable[..., np.ndarray], *args: int | str) -> Tensor:
    """`make(*args)` with the type and device of `like`, computed once.

    `make` is a function at the top level of its module.
    """
    if not torch.compiler.is_compiling():
        return _constant(like.dtype, like.device, make, args)
    from get_core.kernels.traced import traced_constant

    # A size may be symbolic here, and `index` pins it to its value.
    pinned = [x if isinstance(x, (str, bool)) else operator.index(x) for x in args]
    return traced_constant(like.dtype, like.device, make.__module__, make.__name__, *pinned)


@cache
def _constant(
    dtype: torch.dtype, device: torch.device, make: Callable[..., np.ndarray], args: tuple
) -> Tensor:
    with torch.inference_mode(False):
        return torch.tensor(np.ascontiguousarray(make(*args)), dtype=dtype, device=device)
