"""Equivariant linear maps. Features have shape (samples, dimension of the field type, fields)."""

import math

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.groups import FieldType, taylor_basis
from get_core.kernels.linear import dense_matrix, linear


class EquivariantLinear(nn.Module):
    """A linear map at each sample that satisfies Eq. 17a, and does so for every angle.

    Its `weight` holds coefficients in the basis of all such maps. The rows may be edges too.

    Args:
        in_fields: The number of fields that it takes.
        out_fields: The number of fields that it gives.
        order: N, the directions of a regular field. It must be odd.
        source: The type of the input: "scalar", "local" or "regular", of dimension 1, 3 or N.
        target: The type of the output.
        bias: Whether to add a number to each field, along the direction that no turn moves.
    """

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
        rank, _, dimension, _ = taylor_basis(source, target, order, 0).shape
        spread = math.sqrt(dimension / (rank * in_fields))
        self.weight = nn.Parameter(spread * torch.randn(out_fields, in_fields, rank))
        self.bias = nn.Parameter(torch.zeros(out_fields)) if bias else None

    def matrix(self) -> Float[Tensor, "source in_fields target out_fields"]:
        """The map as an ordinary matrix."""
        return dense_matrix(self.weight, self.source, self.target, self.order)

    def forward(
        self, features: Float[Tensor, "samples source in_fields"]
    ) -> Float[Tensor, "samples target out_fields"]:
        return linear(features, self.weight, self.bias, self.source, self.target, self.order)
