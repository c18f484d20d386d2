"""Standardise each field over each mesh's samples and directions: plainly, or fused on the CPU."""

from typing import Any

import torch
from jaxtyping import Float, Int
from torch import Tensor

from get_core.kernels.cpu import standardise
from get_core.kernels.cpu.launch import Kernel, launch, thread_count
from get_core.kernels.dispatch import fuses_on_cpu
from get_core.kernels.means import group_means
from get_core.kernels.second_order import traced_gradients


def mesh_norm(
    features: Float[Tensor, "samples order fields"],
    gain: Float[Tensor, " fields"],
    bias: Float[Tensor, " fields"],
    weight: Float[Tensor, " samples"],
    mesh_index: Int[Tensor, " samples"],
    meshes: int,
) -> Float[Tensor, "samples order fields"]:
    """What `nn.FieldNorm` computes for each mesh, on the fastest path that suits the arguments."""
    arguments = features, gain, bias, weight, mesh_index, meshes
    if fuses_on_cpu(features, gain, bias, weight) and not weight.requires_grad:
        fits = features.ndim == 3 and features.shape[::2] == (len(weight), len(gain))
        if fits and (meshes == 1 or bool((mesh_index.diff() >= 0).all())):
            return _Fused.apply(*arguments)
    return _plain(*arguments)


def rescale(centred: Tensor, variance: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    return torch.addcmul(bias, centred, gain * (variance + standardise.VARIANCE_FLOOR).rsqrt())


def _plain(
    features: Tensor, gain: Tensor, bias: Tensor, weight: Tensor, mesh_index: Tensor, meshes: int
) -> Tensor:
    def mean(values: Tensor) -> Tensor:
        if meshes == 1:
            return group_means(values, weight, mesh_index, 1).mean((0, 1), keepdim=True)
        means = group_means(values.mean(1, keepdim=True), weight, mesh_index, meshes)
        return means.index_select(0, mesh_index)

    centred = features - mean(features)
    return rescale(centred, mean(centred.square()), gain, bias)


class _Fused(torch.autograd.Function):
    """Each mesh's samples must follow one another. The samples' weights get no gradient."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        features, gain, bias, _, mesh_index, meshes = arguments
        ctx.save_for_backward(*arguments[:-1])
        ctx.starts = torch.searchsorted(mesh_index, torch.arange(meshes + 1))
        ctx.statistics = gain.new_empty(meshes, 2, len(gain))
        out = features.new_empty(features.shape)
        _run(standardise.forward, ctx, arguments, bias.contiguous(), out)
        return out

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        arguments = *ctx.saved_tensors, len(ctx.statistics)
        if torch.is_grad_enabled():
            return traced_gradients(_plain, arguments, upstream)
        gradient, sums = upstream.new_empty(upstream.shape), torch.empty_like(ctx.statistics)
        _run(standardise.backward, ctx, arguments, upstream.contiguous(), gradient, sums)
        return gradient, *sums.sum(0), None, None, None


def _run(kernel: Kernel, ctx: Any, arguments: tuple[Any, ...], *own: Tensor) -> None:
    features, gain, _, weight = (x.contiguous() for x in arguments[:4])
    shape, meshes = standardise.Shape(*features.shape[1:]), len(ctx.statistics)
    threads, shared = min(thread_count(), meshes), (ctx.starts, weight, features, gain)
    launch(kernel, shape, threads, threads, meshes, *shared, ctx.statistics, *own)
