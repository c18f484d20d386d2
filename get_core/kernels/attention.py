"""What `nn.SelfAttention.attend` computes, without a matrix product on any edge.

Two facts allow that. Queries commute with transport, so they are made once for each sample and
packed beside the features. The value kernel is Σ_t m_t(u) W_t, so the sum over the neighbours can
come first, and the W_t then apply once for each sample.
"""

from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from get_core.groups import fourier_matrix, taylor_basis
from get_core.kernels import block_products, plain
from get_core.kernels.constants import constant
from get_core.kernels.derived import derived
from get_core.kernels.dispatch import attend, fuses_on_cpu
from get_core.kernels.edges import Edges
from get_core.kernels.linear import affine, dense_matrix, dense_offset


def self_attention(
    features: Float[Tensor, "samples order in_fields"],
    scoring: tuple[Tensor, Tensor, Tensor] | None,
    uniform_heads: tuple[int, ...],
    *,
    edges: Edges,
    value: Float[Tensor, "out_fields in_fields rank"],
    order: int,
    heads: int,
    degree: int,
    exact: bool,
) -> tuple[Float[Tensor, "samples heads order head_fields"], Float[Tensor, "edges heads"]]:
    """Each head's output, and the weights α, which carry no gradient.

    `scoring` is the query's weight, the key's weight and the key's bias; None in a convolution.
    """
    packed = _pack(features, value, scoring, order, heads)
    if uniform_heads:
        packed = packed.clone()
        packed[..., [head - x * heads for head in uniform_heads for x in (1, 2)]] = 0
    moments, weights = attend(packed, edges, heads, "square" if exact else "relu")
    return _values(moments, value, order, heads, degree, exact), weights


def integrate_values(
    weights: Float[Tensor, "edges heads"],
    carried: Float[Tensor, "edges order in_fields"],
    *,
    edges: Edges,
    value: Float[Tensor, "out_fields in_fields rank"],
    order: int,
    heads: int,
    degree: int,
    exact: bool,
) -> Float[Tensor, "samples heads order head_fields"]:
    """The second half of `self_attention`, for weights that were made in some other way."""
    slot, present = plain.padded(edges)
    values = carried.index_select(0, slot.flatten()).unflatten(0, slot.shape)
    moments = plain.sum_moments(weights[slot] * present[..., None], edges.monomials[slot], values)
    spectra = constant(value, fourier_matrix, order) @ moments
    return _values(spectra, value, order, heads, degree, exact)


def _pack(
    features: Tensor, value: Tensor, scoring: tuple[Tensor, ...] | None, order: int, heads: int
) -> Tensor:
    """The features, a query for each head and a key for each head, in the Fourier basis."""
    if not (block_products.has_blocks(order) and fuses_on_cpu(features, value)):
        return affine(features, *_packing(value, order, heads, *(scoring or ())))
    fields = value.shape[1]
    weight, bias = constant(value, _identity_weight, order, fields), None
    if scoring is None:
        weight = pad(weight, (0, 0, 0, 0, 0, 2 * heads))
    else:
        query, key, key_bias = scoring
        weight, bias = torch.cat([weight, query, key]), pad(key_bias, (fields + heads, 0))
    return block_products.linear(features, weight, bias, to_spectrum=True)


@derived
def _packing(value: Tensor, order: int, heads: int, *scoring: Tensor) -> tuple[Tensor, Tensor]:
    fields = value.shape[1]
    same = constant(value, _identity, order * fields).view(order, fields, order, fields)
    if scoring:
        query, key, key_bias = scoring
        maps = [dense_matrix(x, "regular", "regular", order) for x in (query, key)]
        matrix = torch.cat([same, *maps], dim=-1)
        offset = pad(dense_offset(key, key_bias, "regular", order), (fields + heads, 0))
    else:
        matrix, offset = pad(same, (0, 2 * heads)), value.new_zeros(order, fields + 2 * heads)
    fourier = constant(value, fourier_matrix, order)
    return fourier @ matrix, fourier @ offset


def _identity(size: int) -> np.ndarray:
    """The compiler would put a function of its own in the place of `np.eye`."""
    return np.eye(size)


def _identity_weight(order: int, fields: int) -> np.ndarray:
    """The weight of the `EquivariantLinear` that changes nothing."""
    coefficients = np.einsum("raa->r", taylor_basis("regular", "regular", order, 0)[:, 0])
    return np.eye(fields)[:, :, None] * coefficients


def _values(
    moments: Tensor, value: Tensor, order: int, heads: int, degree: int, exact: bool
) -> Float[Tensor, "samples heads order head_fields"]:
    if block_products.has_blocks(order, moments.shape[2]) and fuses_on_cpu(moments, value):
        outputs = block_products.value_kernel(moments, value, degree, exact)
        return outputs.unflatten(2, (heads, -1)).transpose(1, 2)
    matrices = _head_matrices(value, order, heads, degree, exact)
    outputs = _TransposedProduct.apply(matrices, moments.flatten(2))
    return outputs.unflatten(1, (order, -1)).permute(3, 0, 1, 2)


@derived
def _head_matrices(
    value: Tensor, order: int, heads: int, degree: int, exact: bool
) -> Float[Tensor, "heads outputs moments"]:
    matrices = torch.tensordot(value, constant(value, _spectral_basis, order, degree, exact), 1)
    return matrices.unflatten(0, (heads, -1)).permute(0, 4, 1, 3, 5, 2).flatten(3).flatten(1, 2)


def _spectral_basis(order: int, degree: int, exact: bool) -> np.ndarray:
    """Rank × monomials × output directions × input spectrum."""
    return taylor_basis("regular", "regular", order, degree, exact=exact) @ fourier_matrix(order).T


class _TransposedProduct(torch.autograd.Function):
    """a @ bᵀ, with the gradient of b in b's own layout: autograd's would need a large copy."""

    generate_vmap_rule = True

    @staticmethod
    def forward(a: Tensor, b: Tensor) -> Tensor:
        return a @ b.mT

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        upstream = upstream.to(b.dtype)  # Under `torch.autocast` it is narrower.
        return upstream @ b, upstream.mT @ a.to(b.dtype)
