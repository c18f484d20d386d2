"""Equivariant linear maps of regular fields on the CPU, skipping their zeros."""

import math
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from get_core.groups import fourier_matrix, taylor_basis
from get_core.groups.couplings import couplings
from get_core.kernels.constants import constant
from get_core.kernels.cpu import blocks
from get_core.kernels.cpu.blocks import Shape
from get_core.kernels.cpu.launch import Kernel, launch, thread_count
from get_core.kernels.derived import derived
from get_core.kernels.second_order import traced_gradients


def has_blocks(order: int, terms: int = 1) -> bool:
    """Plain channels have no zeros to skip, and the largest kernels would take long to compile."""
    return order > 1 and terms * order <= 160


def linear(
    features: Float[Tensor, "samples order fields"],
    weight: Float[Tensor, "outputs fields order"],
    bias: Float[Tensor, " outputs"] | None,
    *,
    to_spectrum: bool = False,
) -> Float[Tensor, "samples order outputs"]:
    """`weight` is in the Taylor basis of degree 0."""
    outputs, fields, order = weight.shape
    if features.shape[1:] != (order, fields):
        raise ValueError(f"expected samples × {order} × {fields} features, not {features.shape}")
    shape = Shape(order, 0, False, 1, fields, outputs, False, to_spectrum)
    return _Product.apply(features, weight, bias, shape)


def value_kernel(
    moments: Float[Tensor, "heads samples terms order fields"],
    weight: Float[Tensor, "outputs fields rank"],
    degree: int,
    exact: bool,
) -> Float[Tensor, "samples order outputs"]:
    """Each head makes its share of the outputs from its own moments (Eq. 18)."""
    heads, _, _, order, fields = moments.shape
    if fields != weight.shape[1]:
        raise ValueError(f"expected the moments of {weight.shape[1]} fields, not of {fields}")
    shape = Shape(order, degree, exact, heads, fields, len(weight) // heads, True, False)
    return _Product.apply(moments, weight, None, shape)


@derived
def _expanded(weight: Tensor, bias: Tensor | None, s: Shape) -> tuple[Tensor, Tensor]:
    """The entries that are not zero, and the blocks that the forward kernel reads."""
    entries = weight.reshape(-1, weight.shape[2]) @ _basis(weight, s)
    columns = weight.new_zeros(s.heads, s.blocks, s.depth, s.width)
    _fill(columns.mT, entries, s)
    if bias is not None:
        columns[0, 0, s.one, : s.outputs] = bias * math.sqrt(s.order)
    return entries, columns


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None, s: Shape) -> Tensor:
        ctx.save_for_backward(inputs, weight, bias)
        ctx.shape, (ctx.entries, columns) = s, _expanded(weight, bias, s)
        out = inputs.new_empty(inputs.numel() // (s.heads * s.moments), s.order, len(weight))
        _run(blocks.forward, s, len(out), inputs.contiguous(), columns, out)
        return out

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight, bias), s = ctx.saved_tensors, ctx.shape
        if torch.is_grad_enabled():
            return traced_gradients(_plain, (inputs, weight, bias, s), upstream)
        rows = weight.new_zeros(s.heads, s.blocks, 2 * s.outputs, s.depth)
        _fill(rows, ctx.entries, s)
        gradient, partial = (
            inputs.new_empty(inputs.shape),
            rows.new_zeros(thread_count(), *rows.shape),
        )
        given = inputs.contiguous(), rows, upstream.contiguous()
        _run(blocks.backward, s, len(upstream), *given, gradient, partial)
        rows = partial.sum(0)
        of_weight = _entries(rows, s).reshape(ctx.entries.shape) @ _basis(weight, s).T
        of_bias = None if bias is None else rows[0, 0, : s.outputs, s.one] * math.sqrt(s.order)
        return gradient, of_weight.view(weight.shape), of_bias, None


def _flat_basis(order: int, degree: int, exact: bool) -> np.ndarray:
    basis = couplings(order, degree, exact).basis
    return basis.reshape(len(basis), -1)


def _basis(like: Tensor, s: Shape) -> Tensor:
    return constant(like, _flat_basis, s.order, s.degree, s.exact)


def _entries(
    matrices: Float[Tensor, "heads blocks rows columns"], s: Shape
) -> Float[Tensor, "heads outputs fields blocks parts combinations"]:
    """A view of the blocks' matrices without their padding, in the order of a layer's weights."""
    head, block, output, step = matrices.stride()
    sizes = s.heads, s.outputs, s.fields, s.blocks, 2, max(s.couplings.counts)
    return matrices.as_strided(
        sizes, (head, output, step, block, s.outputs * output, s.fields * step)
    )


def _fill(matrices: Tensor, entries: Tensor, s: Shape) -> None:
    places = _entries(matrices, s)
    places.copy_(entries.view(places.shape))


def _run(kernel: Kernel, s: Shape, samples: int, inputs: Tensor, *own: Tensor) -> None:
    threads = thread_count()
    launch(kernel, s, threads, threads, samples, inputs.new_zeros(threads, s.scratch), inputs, *own)


def _dense_basis(
    order: int, degree: int, exact: bool, from_spectrum: bool, to_spectrum: bool
) -> np.ndarray:
    basis, fourier = (
        taylor_basis("regular", "regular", order, degree, exact=exact),
        fourier_matrix(order),
    )
    basis = basis @ fourier.T if from_spectrum else basis
    return fourier @ basis if to_spectrum else basis


def _plain(inputs: Tensor, weight: Tensor, bias: Tensor | None, s: Shape) -> Tensor:
    basis = constant(
        weight, _dense_basis, s.order, s.degree, s.exact, s.from_spectrum, s.to_spectrum
    )
    matrices = torch.einsum("hofr,rtab->haotbf", weight.unflatten(0, (s.heads, -1)), basis)
    moments = inputs.reshape(s.heads, -1, *matrices.shape[3:])
    out = torch.einsum("haotbf,hstbf->saho", matrices, moments).flatten(2)
    if bias is None:
        return out
    ones = bias.expand(s.order, -1)
    return out + (constant(bias, fourier_matrix, s.order) @ ones if s.to_spectrum else ones)
