"""An equivariant linear map: as one dense product, or on the CPU without its zeros."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from get_core.groups import FieldType, taylor_basis
from get_core.kernels import block_products
from get_core.kernels.constants import constant
from get_core.kernels.derived import derived
from get_core.kernels.dispatch import fuses_on_cpu


def linear(
    features: Float[Tensor, "samples source in_fields"],
    weight: Float[Tensor, "out_fields in_fields rank"],
    bias: Float[Tensor, " out_fields"] | None,
    source: FieldType,
    target: FieldType,
    order: int,
) -> Float[Tensor, "samples target out_fields"]:
    """What `nn.EquivariantLinear` computes, on the fastest path that suits the arguments."""
    regular = source == target == "regular" and features.ndim == 3
    if regular and block_products.has_blocks(order) and fuses_on_cpu(features, weight):
        return block_products.linear(features, weight, bias)
    matrix = dense_matrix(weight, source, target, order)
    return affine(features, matrix, dense_offset(weight, bias, target, order))


def affine(features: Tensor, matrix: Tensor, offset: Tensor) -> Tensor:
    """Apply a `dense_matrix` and a `dense_offset` as one product."""
    flat = matrix.reshape(-1, offset.numel())
    return torch.addmm(offset.flatten(), features.flatten(1), flat).view(-1, *offset.shape)


@derived
def dense_matrix(
    weight: Tensor, source: FieldType, target: FieldType, order: int
) -> Float[Tensor, "source in_fields target out_fields"]:
    basis = constant(weight, _basis, source, target, order)
    return torch.tensordot(weight, basis, 1).permute(3, 1, 2, 0).contiguous()


@derived
def dense_offset(
    weight: Tensor, bias: Tensor | None, target: FieldType, order: int
) -> Float[Tensor, "target out_fields"]:
    bias = weight.new_zeros(len(weight)) if bias is None else bias
    return constant(weight, _invariant, target, order) * bias


def _basis(source: FieldType, target: FieldType, order: int) -> np.ndarray:
    return taylor_basis(source, target, order, 0)[:, 0]


def _invariant(target: FieldType, order: int) -> np.ndarray:
    """The one direction that every turn leaves alone, along which a bias may point."""
    direction = _basis("scalar", target, order)[0]
    return direction / np.abs(direction).max()
