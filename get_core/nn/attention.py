"""Gauge equivariant multi-head self-attention (sections 4.1 to 4.4). Start at `forward`."""

import math
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.geometry.graph import Level
from get_core.groups import taylor_basis
from get_core.kernels import SCORE_FLOOR, edge_table, transport
from get_core.kernels.attention import integrate_values, self_attention
from get_core.kernels.constants import constant
from get_core.kernels.edges import monomials
from get_core.nn.hooks import has_method, is_untouched
from get_core.nn.linear import EquivariantLinear
from get_core.nn.messages import normalise, sum_at_centres

HeadOutputs = Float[Tensor, "samples heads order head_fields"]


class SelfAttention(nn.Module):
    """Attention over geodesic neighbourhoods, from regular fields to regular fields.

    Override `score` or `value` to change it. A forward hook on `key`, `query`, `scores`, `weights`,
    `values` or `head_outputs` sees that step's result, and may replace it.

    Args:
        in_fields: The number of fields that it takes.
        out_fields: The number that it gives. Each head makes its share from all input fields.
        order: N, the directions of a field. It must be odd.
        heads: The number of heads.
        degree: The degree of the value kernel's Taylor series.
        exact: Whether to commute with every angle, and not only with multiples of 2π/N.
        scored: False makes it a convolution, without `key`, `query` or `score`.
        transport: The rule that turns fields: a name in `kernels.TRANSPORT_RULES`.
        area_weights: Whether a neighbour counts by its area.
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
        self.uniform_heads: tuple[int, ...] = ()  # `debug.intervene` sets these to score alike.
        rank = len(_value_basis(order, degree, exact))
        spread = math.sqrt(order / (rank * in_fields))
        self.value_weight = nn.Parameter(spread * torch.randn(out_fields, in_fields, rank))
        self.query = EquivariantLinear(in_fields, heads, order, bias=False) if scored else None
        self.key = EquivariantLinear(in_fields, heads, order) if scored else None
        self.mix = EquivariantLinear(out_fields, out_fields, order)
        if self.key is not None and self.key.bias is not None:
            nn.init.constant_(self.key.bias, 0.5)  # Keeps the score's ReLUs alive at the start.
        # These do nothing, and are there to be hooked.
        self.scores, self.weights, self.values = nn.Identity(), nn.Identity(), nn.Identity()
        self.head_outputs = nn.Identity()

    def forward(
        self, features: Float[Tensor, "samples order in_fields"], level: Level
    ) -> Float[Tensor, "samples order out_fields"]:
        """Put the heads side by side and mix them (Eq. 5)."""
        attend = self._attend_fused if self.is_fused() else self.attend
        heads = self.head_outputs(attend(features, level))
        return self.mix(heads.transpose(1, 2).flatten(2))

    def attend(
        self, features: Float[Tensor, "samples order in_fields"], level: Level
    ) -> HeadOutputs:
        """Each head's weighted mean of its neighbours' values."""
        # Eq. 7: take each neighbour's fields into the centre's frame.
        carried = transport(features[level.neighbour], level.transport_angle, self.transport)

        # Eq. 8: score the neighbour's query against the centre's key, and divide by the sum.
        if self.key is None or self.query is None:
            scores = carried.new_full((len(carried), self.heads), SCORE_FLOOR)
        else:
            key, query = self.key(features)[level.centre], self.query(carried)
            scores = self.score(key, query, level)
        scores = self._with_uniform_heads(self.scores(scores), level)
        weights = self.weights(normalise(scores, level, area_weights=self.area_weights))

        # Eq. 6: integrate weight × value over the neighbourhood.
        if self._has_stock_values():
            return self._integrate_fused(weights, carried, level)
        values = self.values(self.value(carried, level))
        if values.shape != (wanted := (len(carried), self.order, len(self.value_weight))):
            raise InputError(f"values must have the shape {wanted}, not {tuple(values.shape)}")
        by_head = values.unflatten(2, (self.heads, -1)).transpose(1, 2)
        return sum_at_centres(weights[:, :, None, None] * by_head, level)

    def score(
        self,
        key: Float[Tensor, "edges order heads"],
        query: Float[Tensor, "edges order heads"],
        level: Level,
    ) -> Float[Tensor, "edges heads"]:
        """The mean over the directions of ReLU(key + query), or of its square if exact (Eq. 20).

        A score must not be negative, and must not change when the centre's frame turns.

        Args:
            key: The key of each edge's centre.
            query: The query of each edge's neighbour, in the centre's frame.
            level: The edges, for a score that reads `log_map` or the like.
        """
        summed = key + query
        return (summed.square() if self.exact else summed.relu()).mean(1) + SCORE_FLOOR

    def value(
        self, carried: Float[Tensor, "edges order in_fields"], level: Level
    ) -> Float[Tensor, "edges order out_fields"]:
        """W_V(u) f, where the kernel W_V(u) = Σ_t m_t(u) W_t is a Taylor series (Eq. 18).

        A value must turn with the centre's frame. The heads share the output fields in order.

        Args:
            carried: The fields f of each edge's neighbour, in the centre's frame.
            level: The edges, whose `log_map` is u.
        """
        terms = monomials(level.log_map / (level.radius / 2), self.degree)
        return torch.einsum("et,ejf,tiojf->eio", terms, carried, self.value_matrices())

    def value_matrices(self) -> Float[Tensor, "terms order out_fields order in_fields"]:
        """The W_t, for u in units of half the radius: `value_weight` times a basis (Eq. 19)."""
        basis = constant(self.value_weight, _value_basis, self.order, self.degree, self.exact)
        return torch.einsum("ofr,rtij->tiojf", self.value_weight, basis)

    # The rest chooses and calls the kernels, which give the same results faster.

    def is_fused(self) -> bool:
        """Whether the kernels stand in for all of `attend`, as no step is changed or hooked."""
        maps = [x for x in (self.query, self.key) if x is not None]
        return (
            self._has_stock_values()
            and all(has_method(self, name, _STOCK[name]) for name in ("attend", "score"))
            and all(is_untouched(x, nn.Identity) for x in (self.scores, self.weights))
            and all(is_untouched(x, EquivariantLinear) for x in maps)
            and [x.bias is not None for x in maps] in ([], [False, True])
        )

    def _has_stock_values(self) -> bool:
        same = all(has_method(self, name, _STOCK[name]) for name in ("value", "value_matrices"))
        return same and is_untouched(self.values, nn.Identity)

    def _attend_fused(self, features: Tensor, level: Level) -> HeadOutputs:
        scoring: Any = None
        if self.query is not None and self.key is not None:
            scoring = self.query.weight, self.key.weight, self.key.bias
        outputs, weights = self_attention(
            features, scoring, self.uniform_heads, **self._kernel_arguments(level)
        )
        self.weights(weights)  # For `record`, which only observes.
        return outputs

    def _integrate_fused(self, weights: Tensor, carried: Tensor, level: Level) -> HeadOutputs:
        return integrate_values(weights, carried, **self._kernel_arguments(level))

    def _kernel_arguments(self, level: Level) -> dict[str, Any]:
        sizes = {"order": self.order, "degree": self.degree}
        edges = edge_table(level, rule=self.transport, area_weights=self.area_weights, **sizes)
        return dict(sizes, edges=edges, value=self.value_weight, heads=self.heads, exact=self.exact)

    def _with_uniform_heads(self, scores: Tensor, level: Level) -> Tensor:
        if scores.shape != (wanted := (len(level.centre), self.heads)):
            found = tuple(scores.shape)
            raise InputError(f"scores must have the shape (edges, heads) = {wanted}, not {found}")
        if self.uniform_heads:
            scores = scores.clone()
            scores[:, list(self.uniform_heads)] = SCORE_FLOOR
        return scores

    def _load_from_state_dict(self, state_dict: dict, prefix: str, *args: Any) -> None:
        """Before version 0.2, `value_weight` was stored as `value`."""
        if f"{prefix}value" in state_dict:
            state_dict[f"{prefix}value_weight"] = state_dict.pop(f"{prefix}value")
        super()._load_from_state_dict(state_dict, prefix, *args)


_STOCK = {x: getattr(SelfAttention, x) for x in ("attend", "score", "value", "value_matrices")}
"""What the kernels compute."""


def _value_basis(order: int, degree: int, exact: bool) -> np.ndarray:
    return taylor_basis("regular", "regular", order, degree, exact=exact)
