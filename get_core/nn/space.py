"""A layer by which samples act on each other through space, and not along the surface."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.geometry import Graph
from get_core.nn.linear import EquivariantLinear
from get_core.nn.pointwise import Field

SOFTENINGS = (0.025, 0.09)
"""Distances within which a source is spread out, on a surface of unit area."""
_SOURCES = 4

Kernels = list[Float[Tensor, "samples samples"]]


def _places(graph: Graph) -> Float[Tensor, "samples 3"]:
    return graph.positions + graph.placing["origin"]


def space_kernels(graph: Graph) -> Kernels:
    """1 / distance³ between all samples of one mesh, which takes memory as their count squared."""
    x, y, z = _places(graph).T.contiguous()
    square = (x[:, None] - x).square() + (y[:, None] - y).square() + (z[:, None] - z).square()
    # A sample does not pull itself. Its huge term would cancel, but for its rounding error.
    mesh = graph.fine.mesh_index
    square = square.masked_fill((mesh[:, None] != mesh) | (square == 0), torch.inf)
    return [(square + softening**2).rsqrt() ** 3 for softening in SOFTENINGS]


class SpaceLayer(nn.Module):
    """Each sample puts out vectors. What crosses the surface of them is a source, whose
    inverse-square field all samples read. So a finger can feel the next one across the gap.
    """

    def __init__(self, fields: int, order: int) -> None:
        super().__init__()
        self.emit = EquivariantLinear(fields, _SOURCES, order, target="local")
        self.read = EquivariantLinear(
            _SOURCES * len(SOFTENINGS), fields, order, source="local", bias=False
        )

    def forward(self, features: Field, graph: Graph, kernels: Kernels) -> Field:
        normal = graph.frames @ graph.placing["normal"][:, :, None]
        sources = (self.emit(features) * normal).sum(1, keepdim=True)
        sources = sources * graph.fine.area[:, None, None]
        places = _places(graph)[:, :, None]
        # Σ k s (x_p − x_q) is x_p Σ k s − Σ k s x_q: one product for each kernel.
        moments = torch.cat([sources, sources * places], dim=1)
        sums = torch.cat([(k @ moments.flatten(1)).view_as(moments) for k in kernels], dim=2)
        pulls = (places * sums[:, :1] - sums[:, 1:]) / torch.pi
        return features + self.read(graph.frames @ pulls)
