"""A transformer block round `GlobalAttention`. Every part is exact for every angle."""

from typing import Any

import torch
from torch import nn

from get_core.geometry import Graph
from get_core.nn.global_attention import GlobalAttention
from get_core.nn.linear import EquivariantLinear
from get_core.nn.pointwise import Field

_PROBES = 16


class SampleNorm(nn.Module):
    """At each sample, bring the fields' means to an RMS of one, and likewise the rest of them."""

    def __init__(self, fields: int) -> None:
        super().__init__()
        self.mean_gain = nn.Parameter(torch.ones(fields))
        self.wave_gain = nn.Parameter(torch.ones(fields))

    def forward(self, features: Field) -> Field:
        mean = features.mean(1, keepdim=True)
        mean, waves = (
            x * (x.square().mean((1, 2), keepdim=True) + 1e-2).rsqrt()
            for x in (mean, features - mean)
        )
        return self.mean_gain * mean + self.wave_gain * waves


class GatedPerceptron(nn.Module):
    """Reads each field's mean, and lengths and inner products of vectors mixed from the fields.

    It gives new means, and scales more such vectors.
    """

    def __init__(self, fields: int, order: int) -> None:
        super().__init__()
        self.probes = EquivariantLinear(fields, 4 * _PROBES, order, target="local", bias=False)
        self.hidden = nn.Linear(fields + 2 * _PROBES, 3 * fields)
        self.means, self.gates = nn.Linear(3 * fields, fields), nn.Linear(3 * fields, _PROBES)
        self.mix = EquivariantLinear(_PROBES, fields, order, source="local", bias=False)

    def forward(self, features: Field) -> Field:
        measured, left, right, passed = self.probes(features).chunk(4, dim=2)
        lengths = (measured[:, :2].square().sum(1) + 1e-2).sqrt()
        products = (left * right)[:, :2].mean(1)
        invariants = torch.cat([features.mean(1), lengths, products], dim=1)
        hidden = nn.functional.silu(self.hidden(invariants))
        return self.means(hidden)[:, None] + self.mix(self.gates(hidden)[:, None] * passed)


class GlobalBlock(nn.Module):
    """Global attention and then a perceptron, each with a norm before it and a skip round it.

    It takes regular fields on the coarse samples, and the whole graph.

    Args:
        fields: The number of regular fields, in and out.
        order: N, the directions of a field.
        attention: The class of the attention layer: `GlobalAttention`, or a subclass of it.
        **options: Further options of the attention layer, such as `heads`.
    """

    def __init__(
        self,
        fields: int,
        order: int,
        *,
        attention: type[GlobalAttention] = GlobalAttention,
        **options: Any,
    ) -> None:
        super().__init__()
        self.attention_norm = SampleNorm(fields)
        self.attention = attention(fields, fields, order, **options)
        self.perceptron_norm = SampleNorm(fields)
        self.perceptron = GatedPerceptron(fields, order)
        with torch.no_grad():  # So that the block starts near the identity.
            self.attention.mix.weight.mul_(0.3)

    def forward(self, features: Field, graph: Graph) -> Field:
        features = features + self.attention(self.attention_norm(features), graph)
        return features + self.perceptron(self.perceptron_norm(features))
