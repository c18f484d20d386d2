"""Weighted sums of rows: a sparse matrix times a dense one."""

from typing import Any

import torch
from jaxtyping import Float, Int
from scipy.sparse import coo_array
from torch import Tensor

from get_core.kernels.dispatch import fuses_on_cpu


def weighted_sums(
    values: Float[Tensor, "columns width"],
    row: Int[Tensor, " entries"],
    column: Int[Tensor, " entries"],
    weight: Float[Tensor, " entries"],
    rows: int,
) -> Float[Tensor, "rows width"]:
    """Entry e adds `weight[e]` times `values[column[e]]` to the result's `row[e]`."""
    if fuses_on_cpu(values, weight) and not weight.requires_grad:
        return _SparseProduct.apply(values, row, column, weight, rows)
    terms = values.index_select(0, column) * weight[:, None]
    return terms.new_zeros(rows, terms.shape[1]).index_add_(0, row, terms)


class _SparseProduct(torch.autograd.Function):
    """Makes no row for each entry. Its gradient is the same product, transposed."""

    @staticmethod
    def forward(
        ctx: Any, values: Tensor, row: Tensor, column: Tensor, weight: Tensor, rows: int
    ) -> Tensor:
        ctx.save_for_backward(column, row, weight)
        ctx.columns = len(values)
        matrix = coo_array((weight.numpy(), (row.numpy(), column.numpy())), (rows, len(values)))
        return torch.from_numpy(matrix.tocsr() @ values.detach().numpy())

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        gradient = _SparseProduct.apply(upstream, *ctx.saved_tensors, ctx.columns)
        return gradient, None, None, None, None
