"""A light decoder that gives every vertex an output of its own, finer than the samples."""

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.linalg import cross

from get_core.geometry import Graph, Points
from get_core.nn.lift import interpolate, interpolate_tangents, tangential
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.reader import input_counts, stacked

SCALARS, VECTORS = 32, 6
"""What it takes from each sample."""
_WIDTH, _MIXES, _LEAST_OUTPUTS = 96, 16, 8


def output_vectors(config: ModelConfig) -> int:
    return max(_LEAST_OUTPUTS, sum(x.turns for x in config.targets))


def output_features(config: ModelConfig) -> int:
    return _WIDTH + output_vectors(config)


class Detail(nn.Module):
    """Reads the nearby samples' features, and a point's own signals, relief and place among them.

    It works in space, where no gauge acts. Vectors are only mixed, scaled by invariants and
    multiplied into invariants, so its output turns with the mesh exactly.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config, self.transport = config, config.transport
        scalars, vectors = input_counts(config)
        scalars += 2 * SCALARS
        vectors += 3 * VECTORS + 2 + sum(x.turns for x in config.signals)
        self.mix = nn.Linear(vectors, 4 * _MIXES, bias=False)
        self.first = _perceptron(scalars + vectors + 2 * _MIXES)
        self.gates = nn.Linear(_WIDTH, 2 * _MIXES)
        self.combine = nn.Linear(_MIXES, output_vectors(config), bias=False)
        self.second = _perceptron(output_features(config))

    def forward(
        self,
        scalars: Float[Tensor, "samples scalars"],
        local: Float[Tensor, "samples 3 vectors"],
        graph: Graph,
        points: Points,
    ) -> tuple[Float[Tensor, "points features"], Float[Tensor, "points 3 outputs"]]:
        """`local` is in the samples' frames. The vectors that come out are in space."""
        scalars, vectors = self._gather(scalars, local, graph, points)
        normals = points.normals[:, :, None]
        upward = (vectors * normals).sum(1)
        measured, left, right, passed = self.mix(tangential(vectors, normals)).chunk(4, dim=2)
        lengths = (measured.square().sum(1) + 1e-2).sqrt()
        hidden = self.first(torch.cat([scalars, upward, lengths, (left * right).sum(1)], dim=1))
        gain, lift = self.gates(hidden)[:, None].chunk(2, dim=2)
        outputs = self.combine((1 + gain) * passed + lift * normals)
        squares = tangential(outputs, normals).square().sum(1)
        hidden = hidden + self.second(torch.cat([hidden, squares.log1p()], dim=1))
        return torch.cat([hidden, squares], dim=1), outputs

    def _gather(
        self, scalars: Tensor, local: Tensor, graph: Graph, points: Points
    ) -> tuple[Tensor, Tensor]:
        """The samples' values twice over: blurred, and from the nearest on the point's own side."""
        normals = graph.frames[:, 2]
        facing = (normals[points.sample] * points.normals[points.point]).sum(1)
        sharp = (points.weight * (1.05 + facing)).square()
        sharp = (
            sharp / sharp.new_zeros(len(points)).index_add_(0, points.point, sharp)[points.point]
        )
        own_scalars, own_vectors = stacked(self.config, points.signals, points.relief)
        arrows = [points.signals[x.name] for x in self.config.signals if x.turns]
        around = [points.offsets, interpolate(normals, points)]
        around += [cross(points.normals, x) for x in arrows]
        blurred, near = interpolate(scalars, points), interpolate(scalars, points, sharp)
        own = torch.stack([*around, *own_vectors], dim=2)
        vectors = torch.cat([*self._carry(local, graph, points, sharp), own], dim=2)
        return torch.cat([blurred, near, *own_scalars], dim=1), vectors

    def _carry(self, local: Tensor, graph: Graph, points: Points, sharp: Tensor) -> list[Tensor]:
        """The samples' vectors at the points: as vectors in space twice, then as tangent ones."""
        if self.transport == "none":
            # The control copies coordinates into the frame of the point's nearest sample.
            frames = graph.frames[points.nearest].mT
            blurred, near = (frames @ interpolate(local, points, x) for x in (None, sharp))
            return [blurred, near, tangential(blurred, points.normals[:, :, None])]
        vectors = graph.frames.mT @ local
        carried = [interpolate(vectors, points, x) for x in (None, sharp)]
        return [*carried, interpolate_tangents(vectors, graph, points)]


def _perceptron(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, _WIDTH), nn.SiLU())
