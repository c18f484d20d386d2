"""Equivariant linear maps. Features have shape (samples, dimension of the field type, fields)."""

import math

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.groups import FieldType, taylor_basis
from get_core.kernels.constants import constant
from get_core.kernels.dispatch import fuses_on_cpu
from get_core.kernels.linear import has_blocks, linear
from get_core.nn.derived import derived


def _basis(source: FieldType, target: FieldType, order: int) -> np.ndarray:
    return taylor_basis(source, target, order, 0)[:, 0]


def _invariant(target: FieldType, order: int) -> np.ndarray:
    """The one direction that every turn leaves alone, along which a bias may point."""
    direction = _basis("scalar", target, order)[0]
    return direction / np.abs(direction).max()


class EquivariantLinear(nn.Module):
    """A linear map at each sample that satisfies Eq. 17a, and does so for every angle."""

    def __init__(
        self,
        in_fields: int,
        out_fields: int,
        order: int,
        *,
        source: FieldType = "regular",
        target: FieldType = "regular",
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.source, self.target, self.order = source, target, order
        rank, dimension, _ = _basis(source, target, order).shape
        spread = math.sqrt(dimension / (rank * in_fields))
        self.weight = nn.Parameter(spread * torch.randn(out_fields, in_fields, rank))
        self.bias = nn.Parameter(torch.zeros(out_fields)) if bias else None

    @derived
    def matrix(self) -> Float[Tensor, "source in_fields target out_fields"]:
        basis = constant(self.weight, _basis, self.source, self.target, self.order)
        return torch.tensordot(self.weight, basis, 1).permute(3, 1, 2, 0).contiguous()

    @derived
    def offset(self) -> Float[Tensor, "target out_fields"]:
        bias = self.weight.new_zeros(len(self.weight)) if self.bias is None else self.bias
        return constant(self.weight, _invariant, self.target, self.order) * bias

    def forward(
        self, features: Float[Tensor, "samples source in_fields"]
    ) -> Float[Tensor, "samples target out_fields"]:
        regular = self.source == self.target == "regular" and features.ndim == 3
        if regular and has_blocks(self.order) and fuses_on_cpu(features, self.weight):
            return linear(features, self.weight, self.bias)
        return affine(features, self.matrix(), self.offset())


def affine(features: Tensor, matrix: Tensor, offset: Tensor) -> Tensor:
    """Apply a layer's `matrix` and `offset` as one product."""
    flat = matrix.reshape(-1, offset.numel())
    return torch.addmm(offset.flatten(), features.flatten(1), flat).view(-1, *offset.shape)
