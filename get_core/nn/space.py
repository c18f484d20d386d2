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

Kernels = list[Float[Tensor, "softenings _ _"]]
"""For each mesh of a batch."""


def _places(graph: Graph) -> Float[Tensor, "samples 3"]:
    return graph.positions + graph.placing["origin"]


def _by_mesh(rows: Tensor, graph: Graph) -> tuple[Tensor, ...]:
    return rows.split(list(graph.sizes)) if graph.sizes else (rows,)


def space_kernels(graph: Graph) -> Kernels:
    """1 / distance³ between all samples of each mesh, which takes memory as their count squared."""
    kernels = []
    for places in _by_mesh(_places(graph), graph):
        x, y, z = places.T.contiguous()
        square = (x[:, None] - x).square() + (y[:, None] - y).square() + (z[:, None] - z).square()
        # A sample does not pull itself. Its huge term would cancel, but for its rounding error.
        square = square.masked_fill(square == 0, torch.inf)
        kernels.append(torch.stack([(square + x**2).rsqrt() ** 3 for x in SOFTENINGS]))
    return kernels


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
        pairs = zip(kernels, _by_mesh(moments.flatten(1), graph), strict=True)
        sums = torch.cat([kernel @ own for kernel, own in pairs], dim=1)
        sums = sums.unflatten(2, moments.shape[1:]).permute(1, 2, 0, 3).flatten(2)
        pulls = (places * sums[:, :1] - sums[:, 1:]) / torch.pi
        return features + self.read(graph.frames @ pulls)
