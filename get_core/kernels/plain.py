"""Attention in plain PyTorch: any device, any floating-point type. The reference path."""

from typing import Any

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from get_core.geometry.tracing import is_transformed
from get_core.groups import fourier_matrix
from get_core.kernels.constants import constant
from get_core.kernels.edges import SCORE_FLOOR, Edges, Score
from get_core.kernels.transport import turn_spectrum


def attend(packed: Tensor, edges: Edges, heads: int, score: Score) -> tuple[Tensor, Tensor]:
    """See `dispatch.attend`. The backward pass computes the features on the edges again.

    Keeping them would take over a gigabyte for each mesh.
    """
    inputs = packed, edges.weight, edges.monomials, edges.turns
    arguments = packed, heads, score, packed.new_full((), SCORE_FLOOR), *edges
    if is_transformed() or not (torch.is_grad_enabled() and any(x.requires_grad for x in inputs)):
        return _attend(*arguments)
    return checkpoint(_attend, *arguments, use_reentrant=False, preserve_rng_state=False)


def _attend(
    packed: Tensor, heads: int, score: Score, floor: Tensor, *table: Any
) -> tuple[Tensor, Tensor]:
    """Neighbourhoods are padded to one size for batched products.

    The `Edges` come one by one, because `checkpoint` saves only the tensors among its arguments.
    `floor` is a tensor, because with `dynamic=True` the compiler fails on a float in a checkpoint.
    """
    edges = Edges(*table)
    _, order, width = packed.shape
    fields = width - 2 * heads
    slot, present = padded(edges)
    neighbour = edges.neighbour[slot]

    sources, keys = packed.split([fields + heads, heads], dim=-1)
    gathered = sources.index_select(0, neighbour.flatten()).unflatten(0, neighbour.shape)
    values, queries = turn_spectrum(gathered, edges.turns[slot]).split([fields, heads], dim=-1)
    summed = (keys[:, None] + queries).transpose(2, 3) @ constant(packed, fourier_matrix, order)
    scores = (summed.relu() if score == "relu" else summed.square()).mean(-1) + floor
    scores = scores * (edges.weight[neighbour] * present)[..., None]
    attention = scores / scores.sum(1, keepdim=True)

    moments = sum_moments(attention, edges.monomials[slot], values)
    place = torch.arange(len(edges.centre), device=packed.device) - edges.offsets[edges.centre]
    return moments, attention.detach()[edges.centre, place]


def padded(edges: Edges) -> tuple[Int[Tensor, "samples slots"], Bool[Tensor, "samples slots"]]:
    """The edge in each slot of each neighbourhood, and whether it is more than padding."""
    first = edges.offsets[:-1, None]
    slot = first + torch.arange(edges.max_neighbours, device=first.device)
    present = slot < edges.offsets[1:, None]
    return torch.where(present, slot, first), present


def sum_moments(
    attention: Float[Tensor, "samples slots heads"],
    monomials: Float[Tensor, "samples slots terms"],
    values: Float[Tensor, "samples slots order fields"],
) -> Float[Tensor, "heads samples terms order fields"]:
    mixing = (attention[..., None] * monomials[:, :, None]).flatten(2)
    moments = mixing.transpose(1, 2) @ values.flatten(2)
    return moments.view(len(values), attention.shape[2], -1, *values.shape[2:]).transpose(0, 1)
