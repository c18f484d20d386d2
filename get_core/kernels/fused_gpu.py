"""The Triton attention kernels as an autograd function.

Nothing here waits for the device, so a pass can be captured in a CUDA graph. The forward pass
repeats itself exactly; the gradient is summed atomically, so its last bits vary from run to run.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from triton import knobs

from get_core.errors import InputError
from get_core.groups import fourier_matrix
from get_core.kernels.constants import constant
from get_core.kernels.edges import Edges, Score
from get_core.kernels.triton_plan import Plan, plan


def attend(packed: Tensor, edges: Edges, heads: int, score: Score) -> tuple[Tensor, Tensor]:
    """See `dispatch.attend`."""
    _check(packed, edges)
    (_, order, width), terms = packed.shape, edges.monomials.shape[1]
    kernels = plan(order, width - 2 * heads, heads, terms, score == "square")
    return _Attend.apply(packed.contiguous(), edges, heads, kernels)


def _check(packed: Tensor, edges: Edges) -> None:
    geometry, indices = (
        (edges.monomials, edges.turns, edges.weight),
        (edges.offsets, edges.neighbour),
    )
    if wrong := [x.dtype for x in (packed, *geometry) if x.dtype != torch.float32]:
        need = f"the model and the graph in float32, not {wrong[0]}"
    elif not (packed.is_cuda or knobs.runtime.interpret):
        need = f"a CUDA device, not {packed.device}"
    elif any(x.device != packed.device for x in (*geometry, *indices)):
        need = f"the graph on the model's device, {packed.device}"
    elif any(x.dtype != torch.int64 for x in indices):
        need = "the graph's indices in int64"
    elif torch.is_grad_enabled() and any(x.requires_grad for x in geometry):
        need = "a graph that asks for no gradient"
    else:
        return
    raise InputError(f"the triton backend needs {need}; use the backend auto or plain")


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, packed: Tensor, edges: Edges, heads: int, kernels: Plan
    ) -> tuple[Tensor, Tensor]:
        samples, order, width = packed.shape
        fields, (count, terms) = width - 2 * heads, edges.monomials.shape
        for_scores, for_moments = _tables(packed, edges)
        probes = packed[..., fields:].mT.contiguous()
        scores, attention = packed.new_empty(count, heads), packed.new_empty(count, heads)
        totals = packed.new_empty(samples, heads)
        moments = packed.new_empty(heads, samples, terms, order, fields)
        # Triton launches on the current device, wherever the tensors are.
        with torch.cuda.device_of(packed):
            kernels.scores_forward(samples, *for_scores, probes, scores, totals, attention)
            kernels.moments_forward(samples, *for_moments, packed, attention, moments)
        ctx.options = edges, kernels, fields
        ctx.save_for_backward(packed, probes, totals, attention)
        ctx.mark_non_differentiable(attention)
        ctx.set_materialize_grads(False)
        return moments, attention

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor, _: None) -> tuple[Tensor, None, None, None]:
        (edges, kernels, fields), (packed, probes, totals, attention) = (
            ctx.options,
            ctx.saved_tensors,
        )
        for_scores, for_moments = _tables(packed, edges)
        samples, upstream = len(packed), upstream.contiguous()
        packed_grad, probes_grad, attention_grad = map(
            torch.zeros_like, (packed, probes, attention)
        )
        with torch.cuda.device_of(packed):
            kernels.moments_backward(
                samples, *for_moments, packed, attention, upstream, attention_grad, packed_grad
            )
            kernels.scores_backward(
                samples, *for_scores, probes, totals, attention, attention_grad, probes_grad
            )
        packed_grad[..., fields:] = probes_grad.mT
        return packed_grad, None, None, None


def _bases(order: int) -> np.ndarray:
    return np.stack([fourier_matrix(order), fourier_matrix(order).T])


def _tables(packed: Tensor, edges: Edges) -> tuple[list[Tensor], list[Tensor]]:
    """The first arguments of the score kernels, and those of the moment kernels."""
    shared = [x.contiguous() for x in (edges.offsets, edges.neighbour, edges.turns)]
    bases = constant(packed, _bases, packed.shape[1])
    return [*shared, edges.weight.contiguous(), bases], [*shared, edges.monomials.contiguous()]
