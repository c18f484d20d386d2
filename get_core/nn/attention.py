"""Gauge equivariant multi-head self-attention (sections 4.1 to 4.4)."""

import math
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.geometry.graph import Level
from get_core.groups import fourier_matrix, taylor_basis
from get_core.kernels import Score, attend, edge_table
from get_core.kernels.constants import constant
from get_core.kernels.dispatch import fuses_on_cpu
from get_core.kernels.linear import has_blocks, linear, value_kernel
from get_core.nn.derived import derived
from get_core.nn.linear import EquivariantLinear, affine


def _identity(size: int) -> np.ndarray:
    """The compiler would put a function of its own in the place of `np.eye`."""
    return np.eye(size)


def _identity_weight(order: int, fields: int) -> np.ndarray:
    """The weight of the `EquivariantLinear` that changes nothing."""
    coefficients = np.einsum("raa->r", taylor_basis("regular", "regular", order, 0)[:, 0])
    return np.eye(fields)[:, :, None] * coefficients


def _value_basis(order: int, degree: int, exact: bool) -> np.ndarray:
    """Rank × monomials × output directions × input spectrum."""
    return taylor_basis("regular", "regular", order, degree, exact=exact) @ fourier_matrix(order).T


class _TransposedProduct(torch.autograd.Function):
    """a @ bᵀ, with the gradient of b in b's own layout: autograd's would need a large copy."""

    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor) -> Tensor:
        ctx.save_for_backward(a, b)
        return a @ b.mT

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        return upstream @ b, upstream.mT @ a


class SelfAttention(nn.Module):
    """Attention over geodesic neighbourhoods, from regular fields to regular fields (Eq. 5).

    Each head makes its share of the output fields from all input fields. With `exact` the layer
    commutes with every angle, not only C_N; without `scored` it is a convolution.

    Three identity submodules are there for forward hooks: `packed` (see `kernels.attend`) and
    `head_outputs` (samples × heads × N × fields per head), whose values a hook may replace, and
    `weights` (α, edges × heads), which it may read.
    """

    def __init__(
        self,
        in_fields: int,
        out_fields: int,
        order: int,
        *,
        heads: int = 1,
        degree: int = 2,
        exact: bool = False,
        scored: bool = True,
        transport: str = "extension",
        area_weights: bool = True,
    ) -> None:
        super().__init__()
        if heads < 1 or out_fields % heads:
            raise InputError(f"{out_fields} fields cannot be shared among {heads} heads")
        self.order, self.heads, self.degree, self.exact = order, heads, degree, exact
        self.transport, self.area_weights = transport, area_weights
        self.score: Score = "square" if exact else "relu"
        rank = len(taylor_basis("regular", "regular", order, degree, exact=exact))
        spread = math.sqrt(order / (rank * in_fields))
        self.value = nn.Parameter(spread * torch.randn(out_fields, in_fields, rank))
        self.query = EquivariantLinear(in_fields, heads, order, bias=False) if scored else None
        self.key = EquivariantLinear(in_fields, heads, order) if scored else None
        self.mix = EquivariantLinear(out_fields, out_fields, order)
        if self.key is not None and self.key.bias is not None:
            nn.init.constant_(self.key.bias, 0.5)  # Keeps the score's ReLUs alive at the start.
        self.packed, self.weights, self.head_outputs = nn.Identity(), nn.Identity(), nn.Identity()

    def value_matrices(self) -> Float[Tensor, "terms order out_fields order in_fields"]:
        """The W_t of Eq. 18, for u in units of half the radius."""
        fourier = constant(self.value, fourier_matrix, self.order)
        return (self._spectral_values() @ fourier).permute(2, 3, 0, 4, 1)

    def _spectral_values(self) -> Float[Tensor, "out_fields in_fields terms order order"]:
        basis = constant(self.value, _value_basis, self.order, self.degree, self.exact)
        return torch.tensordot(self.value, basis, 1)

    @derived
    def _head_matrices(self) -> Float[Tensor, "heads outputs moments"]:
        values = self._spectral_values().unflatten(0, (self.heads, -1)).permute(0, 4, 1, 3, 5, 2)
        return values.flatten(3).flatten(1, 2)

    @derived
    def _packing(self) -> tuple[Tensor, Tensor]:
        """One affine map that gives values, queries and keys in the Fourier basis."""
        order, fields = self.order, self.value.shape[1]
        same = constant(self.value, _identity, order * fields).view(order, fields, order, fields)
        offset = self.value.new_zeros(order, fields + self.heads)
        if self.query is None or self.key is None:
            matrix = nn.functional.pad(same, (0, 2 * self.heads))
            offset = nn.functional.pad(offset, (0, self.heads))
        else:
            matrix = torch.cat([same, self.query.matrix(), self.key.matrix()], dim=-1)
            offset = torch.cat([offset, self.key.offset()], dim=-1)
        fourier = constant(self.value, fourier_matrix, order)
        return fourier @ matrix, fourier @ offset

    def forward(
        self, features: Float[Tensor, "samples order in_fields"], level: Level
    ) -> Float[Tensor, "samples order out_fields"]:
        edges = edge_table(
            level,
            order=self.order,
            degree=self.degree,
            rule=self.transport,
            area_weights=self.area_weights,
        )
        packed = self.packed(self._pack(features))
        moments, weights = attend(packed, edges, self.heads, self.score)
        self.weights(weights)
        return self.mix(self.head_outputs(self._values(moments)).transpose(1, 2).flatten(2))

    def _pack(self, features: Tensor) -> Tensor:
        if not (has_blocks(self.order) and fuses_on_cpu(features, self.value)):
            return affine(features, *self._packing())
        fields = self.value.shape[1]
        weight, bias = constant(self.value, _identity_weight, self.order, fields), None
        if self.query is None or self.key is None or self.key.bias is None:
            weight = nn.functional.pad(weight, (0, 0, 0, 0, 0, 2 * self.heads))
        else:
            weight = torch.cat([weight, self.query.weight, self.key.weight])
            bias = nn.functional.pad(self.key.bias, (fields + self.heads, 0))
        return linear(features, weight, bias, to_spectrum=True)

    def _values(self, moments: Tensor) -> Float[Tensor, "samples heads order outputs"]:
        if has_blocks(self.order, moments.shape[2]) and fuses_on_cpu(moments, self.value):
            outputs = value_kernel(moments, self.value, self.degree, self.exact)
            return outputs.unflatten(2, (self.heads, -1)).transpose(1, 2)
        outputs = _TransposedProduct.apply(self._head_matrices(), moments.flatten(2))
        return outputs.unflatten(1, (self.order, -1)).permute(3, 0, 1, 2)
