"""Gradients under `create_graph`, for kernels whose own gradients have no graph."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def traced_gradients(
    plain: Callable[..., Tensor], arguments: tuple[Any, ...], upstream: Tensor
) -> tuple[Tensor | None, ...]:
    """The gradient of each argument, by running the `plain` form of the kernel."""
    wanted = [i for i, x in enumerate(arguments) if isinstance(x, Tensor) and x.requires_grad]
    # Of views, or the hooks on the arguments would run twice.
    given = [x.view_as(x) if i in wanted else x for i, x in enumerate(arguments)]
    found = torch.autograd.grad(
        plain(*given), [given[i] for i in wanted], upstream, create_graph=True
    )
    return tuple(found[wanted.index(i)] if i in wanted else None for i in range(len(arguments)))
