"""Attention in plain PyTorch: any device, any floating-point type. The reference path."""

import torch
from torch import Tensor

from get_core.groups import fourier_matrix
from get_core.kernels.constants import constant
from get_core.kernels.edges import SCORE_FLOOR, Edges, Score
from get_core.kernels.transport import turn_spectrum


def attend(packed: Tensor, edges: Edges, heads: int, score: Score) -> tuple[Tensor, Tensor]:
    """See `dispatch.attend`. Neighbourhoods are padded to one size for batched products."""
    samples, order, width = packed.shape
    fields = width - 2 * heads
    slot = edges.offsets[:-1, None] + torch.arange(edges.max_neighbours, device=packed.device)
    present = slot < edges.offsets[1:, None]
    slot = torch.where(present, slot, edges.offsets[:-1, None])
    neighbour = edges.neighbour[slot]

    sources, keys = packed.split([fields + heads, heads], dim=-1)
    gathered = sources.index_select(0, neighbour.flatten()).unflatten(0, neighbour.shape)
    values, queries = turn_spectrum(gathered, edges.turns[slot]).split([fields, heads], dim=-1)
    summed = (keys[:, None] + queries).transpose(2, 3) @ constant(packed, fourier_matrix, order)
    scores = (summed.relu() if score == "relu" else summed.square()).mean(-1) + SCORE_FLOOR
    scores = scores * (edges.weight[neighbour] * present)[..., None]
    attention = scores / scores.sum(1, keepdim=True)

    mixing = (attention[..., None] * edges.monomials[slot][:, :, None]).flatten(2)
    moments = (mixing.transpose(1, 2) @ values.flatten(2)).view(samples, heads, -1, order, fields)
    place = torch.arange(len(edges.centre), device=packed.device) - edges.offsets[edges.centre]
    return moments.transpose(0, 1), attention.detach()[edges.centre, place]
