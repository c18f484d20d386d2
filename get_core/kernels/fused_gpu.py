"""The Triton attention kernels, behind the operators of `fused.py`.

Nothing here waits for the device, so a pass can be captured in a CUDA graph. The forward pass
repeats itself exactly; the gradient is summed atomically, so its last bits vary from run to run.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from triton import knobs

from get_core._support.errors import InputError
from get_core.groups import fourier_matrix
from get_core.kernels.constants import constant
from get_core.kernels.triton_plan import Plan, plan


def forward(
    packed: Tensor, table: Sequence[Tensor], heads: int, square: bool, results: Sequence[Tensor]
) -> None:
    """Fills the `results`."""
    if not (packed.is_cuda or knobs.runtime.interpret):
        raise InputError(
            f"the triton backend needs a CUDA device, not {packed.device}; "
            "use the backend auto or plain"
        )
    kernels, for_scores, for_moments = _launches(packed, table, heads, square)
    samples, packed = len(packed), packed.contiguous()
    probes = packed[..., -2 * heads :].mT.contiguous()
    moments, attention, totals = results
    scores = torch.empty_like(attention)
    # Triton launches on the current device, wherever the tensors are.
    with torch.cuda.device_of(packed):
        kernels.scores_forward(samples, *for_scores, probes, scores, totals, attention)
        kernels.moments_forward(samples, *for_moments, packed, attention, moments)


def backward(
    packed: Tensor,
    table: Sequence[Tensor],
    heads: int,
    square: bool,
    results: Sequence[Tensor],
    upstream: Tensor,
) -> Tensor:
    kernels, for_scores, for_moments = _launches(packed, table, heads, square)
    samples, packed, upstream = len(packed), packed.contiguous(), upstream.contiguous()
    probes = packed[..., -2 * heads :].mT.contiguous()
    attention, totals = (x.contiguous() for x in results[1:])
    packed_grad, probes_grad, attention_grad = map(torch.zeros_like, (packed, probes, attention))
    with torch.cuda.device_of(packed):
        kernels.moments_backward(
            samples, *for_moments, packed, attention, upstream, attention_grad, packed_grad
        )
        kernels.scores_backward(
            samples, *for_scores, probes, totals, attention, attention_grad, probes_grad
        )
    packed_grad[..., -2 * heads :] = probes_grad.mT
    return packed_grad


def _bases(order: int) -> np.ndarray:
    return np.stack([fourier_matrix(order), fourier_matrix(order).T])


def _launches(
    packed: Tensor, table: Sequence[Tensor], heads: int, square: bool
) -> tuple[Plan, list[Tensor], list[Tensor]]:
    """The kernels, the first arguments of those for scores, and of those for moments."""
    offsets, neighbour, weight, monomials, turns = (x.contiguous() for x in table)
    _, order, width = packed.shape
    kernels = plan(order, width - 2 * heads, heads, monomials.shape[1], square)
    shared = [offsets, neighbour, turns]
    return kernels, [*shared, weight, constant(packed, _bases, order)], [*shared, monomials]
