"""What the attention kernels need to know of each edge."""

from typing import Literal, NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor

from get_core.geometry.graph import Level
from get_core.geometry.shared import shared
from get_core.groups import monomial_powers
from get_core.kernels.transport import TRANSPORT_RULES, Turns

Score = Literal["relu", "square"]
"""The function of key + query whose mean over directions is the score (Eq. 20)."""

SCORE_FLOOR = 1e-3
"""Added to every score, because all of a neighbourhood's ReLUs can be zero."""


class Edges(NamedTuple):
    """A level as the kernels read it. `edge_table` makes one."""

    offsets: Int[Tensor, " samples_plus_one"]
    centre: Int[Tensor, " edges"]
    neighbour: Int[Tensor, " edges"]
    weight: Float[Tensor, " samples"]
    monomials: Float[Tensor, "edges terms"]
    """The first is 1."""
    turns: Turns
    max_neighbours: int

    def __repr__(self) -> str:
        samples, (edges, terms) = len(self.weight), self.monomials.shape
        return f"Edges({samples} samples, {edges} edges, {terms} monomials)"


@shared
def edge_table(level: Level, *, order: int, degree: int, rule: str, area_weights: bool) -> Edges:
    """The table for one level, shared by all the layers that read that level alike.

    Args:
        level: The samples and their edges.
        order: N, the directions of a field.
        degree: The highest degree of the monomials.
        rule: A name in `TRANSPORT_RULES`.
        area_weights: Whether a neighbour counts by its area.
    """
    return Edges(
        offsets=level.offsets,
        centre=level.centre,
        neighbour=level.neighbour,
        weight=level.area if area_weights else torch.ones_like(level.area),
        monomials=monomials(level.log_map * (2 / level.radius), degree),
        turns=TRANSPORT_RULES[rule](level.transport_angle, order),
        max_neighbours=level.max_neighbours,
    )


def monomials(points: Float[Tensor, "n 2"], degree: int) -> Float[Tensor, "n terms"]:
    """The terms of Eq. 16. Layers pass u / (σ/2), which keeps them of order one."""
    x, y = points.unbind(1)
    terms = {(0, 0): torch.ones_like(x)}
    for i, j in monomial_powers(degree)[1:]:
        terms[i, j] = terms[i - 1, j] * x if i else terms[i, j - 1] * y
    return torch.stack(list(terms.values()), dim=1)
