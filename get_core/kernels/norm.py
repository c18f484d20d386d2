"""Standardise each field over each mesh's samples and directions, on the CPU."""

from typing import Any

import torch
from jaxtyping import Float, Int
from torch import Tensor

from get_core.kernels.cpu import standardise
from get_core.kernels.cpu.launch import Kernel, launch, thread_count
from get_core.kernels.second_order import traced_gradients


def normalise(
    features: Float[Tensor, "samples order fields"],
    gain: Float[Tensor, " fields"],
    bias: Float[Tensor, " fields"],
    weight: Float[Tensor, " samples"],
    mesh_index: Int[Tensor, " samples"],
    meshes: int,
) -> Float[Tensor, "samples order fields"]:
    """Each mesh's samples must follow one another. `weight` gets no gradient."""
    starts = torch.searchsorted(mesh_index, torch.arange(meshes + 1))
    return _Normalise.apply(features, gain, bias, weight, starts)


class _Normalise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: Tensor) -> Tensor:
        features, gain, bias, _, starts = arguments
        out, ctx.statistics = (
            features.new_empty(features.shape),
            gain.new_empty(len(starts) - 1, 2, len(gain)),
        )
        ctx.save_for_backward(*arguments)
        _run(standardise.forward, arguments, ctx.statistics, bias.contiguous(), out)
        return out

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        arguments = ctx.saved_tensors
        if torch.is_grad_enabled():
            return traced_gradients(_plain, arguments, upstream)
        gradient, sums = upstream.new_empty(upstream.shape), torch.empty_like(ctx.statistics)
        _run(standardise.backward, arguments, ctx.statistics, upstream.contiguous(), gradient, sums)
        return gradient, *sums.sum(0), None, None


def _run(kernel: Kernel, arguments: tuple[Tensor, ...], *own: Tensor) -> None:
    features, gain, _, weight, starts = (x.contiguous() for x in arguments)
    shape, meshes = standardise.Shape(*features.shape[1:]), len(starts) - 1
    threads = min(thread_count(), meshes)
    launch(kernel, shape, threads, threads, meshes, starts, weight, features, gain, *own)


def _plain(features: Tensor, gain: Tensor, bias: Tensor, weight: Tensor, starts: Tensor) -> Tensor:
    parts, counts = [], starts.diff().tolist()
    for own, area in zip(features.split(counts), weight.split(counts), strict=True):
        share = area / area.sum()
        centred = own - share @ own.mean(1)
        variance = share @ centred.square().mean(1)
        parts.append(centred * (variance + standardise.VARIANCE_FLOOR).rsqrt())
    return torch.cat(parts) * gain + bias
