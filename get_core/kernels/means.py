"""Weighted means over groups of samples, for pooling and norms."""

from jaxtyping import Float, Int
from torch import Tensor


def group_means(
    values: Float[Tensor, "samples ..."],
    weight: Float[Tensor, " samples"],
    group: Int[Tensor, " samples"],
    count: int,
) -> Float[Tensor, "groups ..."]:
    flat = values.flatten(1)
    if count == 1:
        return ((weight / weight.sum()) @ flat).view(1, *values.shape[1:])
    share = weight / weight.new_zeros(count).index_add_(0, group, weight)[group]
    terms = flat * share[:, None]
    sums = terms.new_zeros(count, flat.shape[1]).index_add(0, group, terms)
    return sums.view(count, *values.shape[1:])
