"""The steps of message passing over a `Level`, whose edges run from a neighbour to a centre.

`features[level.neighbour]` and `features[level.centre]` give a row for each edge. `transport` takes
the former into the centre's frame, and the functions here bring the edges back to the samples.
"""

import torch
from jaxtyping import Float
from torch import Tensor

from get_core._support.errors import InputError
from get_core.geometry import Level
from get_core.kernels.dispatch import can_read_values


def sum_at_centres(
    messages: Float[Tensor, "edges ..."], level: Level
) -> Float[Tensor, "samples ..."]:
    """Add up what the edges bring to each sample.

    Args:
        messages: A row for each edge, in the frame of the edge's centre.
        level: The samples and their edges.
    """
    return messages.new_zeros(len(level), *messages.shape[1:]).index_add(0, level.centre, messages)


def normalise(
    scores: Float[Tensor, "edges ..."], level: Level, *, area_weights: bool = True
) -> Float[Tensor, "edges ..."]:
    """Turn scores into weights that sum to one over each neighbourhood (Eq. 8).

    A neighbourhood whose scores are all zero gets weights of zero.

    Args:
        scores: A row for each edge. None may be negative; for a softmax, pass their `exp()`.
        level: The samples and their edges.
        area_weights: Whether a neighbour counts by its area, as in an integral.
    """
    if can_read_values(scores) and (scores < 0).any():
        raise InputError(
            "scores must not be negative, as they are divided by their sum; "
            "for a softmax, give their exp()"
        )
    if area_weights:
        scores = scores * level.area[level.neighbour].view(-1, *[1] * (scores.ndim - 1))
    totals = sum_at_centres(scores, level)
    return scores / torch.where(totals == 0, 1, totals)[level.centre]
