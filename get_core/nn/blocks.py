"""The residual block."""

from typing import Any

from torch import nn

from get_core.geometry import Level
from get_core.nn.attention import SelfAttention
from get_core.nn.pointwise import Activation, Field, FieldNorm


class ResidualBlock(nn.Module):
    """Two attention layers, each followed by a norm, and a skip.

    Args:
        fields: The number of regular fields, in and out.
        order: N, the directions of a field.
        attention: The class of the two layers: `SelfAttention`, or a subclass of it.
        exact: Whether to commute with every angle.
        batch_norm: Whether the norms use the batch's statistics, and not each mesh's own.
        area_weights: Whether a sample counts by its area.
        **options: Further options of the attention layers, such as `heads`.
    """

    def __init__(
        self,
        fields: int,
        order: int,
        *,
        attention: type[SelfAttention] = SelfAttention,
        exact: bool = False,
        batch_norm: bool = False,
        area_weights: bool = True,
        **options: Any,
    ) -> None:
        super().__init__()
        options |= {"exact": exact, "area_weights": area_weights}
        self.first = attention(fields, fields, order, **options)
        self.first_norm = FieldNorm(fields, batch=batch_norm, area_weights=area_weights)
        self.second = attention(fields, fields, order, **options)
        self.second_norm = FieldNorm(fields, batch=batch_norm, area_weights=area_weights)
        if exact:  # The exact activation sharpens peaks, which would compound along the skips.
            nn.init.constant_(self.second_norm.weight, 0.4)
        self.activation = Activation(exact=exact)

    def forward(self, features: Field, level: Level) -> Field:
        hidden = self.activation(self.first_norm(self.first(features, level), level))
        return self.activation(features + self.second_norm(self.second(hidden, level), level))
