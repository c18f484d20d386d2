"""The network for regression: scalars and vectors at any vertex, or for the whole mesh."""

import torch
from jaxtyping import Float
from torch import Tensor

from get_core._support.quantities import Quantity, spans
from get_core.geometry import Graph, Points
from get_core.nn.attention import SelfAttention
from get_core.nn.lift import tangential
from get_core.nn.models.base import Decoding
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.detailed import DetailedSegmenter, own_points
from get_core.nn.pooling import mesh_means


class Regressor(DetailedSegmenter):
    """Its rows hold the standardised targets side by side, with vectors in space.

    A target for the whole mesh is the mean of the samples' outputs, and is the same in every row.
    With `linear`, the network's output is added to a fixed linear map of the inputs.

    Args:
        config: Its sizes, signals and targets.
        attention: The class of its attention layers.
    """

    def __init__(self, config: ModelConfig, attention: type[SelfAttention] = SelfAttention) -> None:
        super().__init__(config, attention)
        scalars = 1 + sum(x.columns for x in config.signals if not x.turns)
        vectors = sum(x.turns for x in config.signals)
        for index, target in enumerate(config.targets if config.linear else ()):
            shape = (vectors, 1) if target.turns else (scalars, target.columns)
            self.register_buffer(f"linear_{index}", torch.zeros(shape))

    def linear_map(self, target: int) -> Float[Tensor, "terms columns"]:
        """The factors of the `linear_terms` of the target with this index."""
        return self.get_buffer(f"linear_{target}")

    @torch.no_grad()
    def zero_network(self) -> None:
        """Leave only the linear map in the output. Frozen weights stay as they are."""
        vectors = sum(x.turns for x in self.config.targets)
        for weight, rows in ((self.detail.combine.weight, vectors), (self.head.weight, None)):
            if weight.requires_grad:
                weight[:rows] = 0
        if self.head.bias.requires_grad:
            self.head.bias.zero_()

    def decoding(self, graph: Graph) -> Decoding:
        decode, targets = super().decoding(graph), self.config.targets
        if all(x.on != "mesh" for x in targets):
            return decode
        means = mesh_means(decode(own_points(graph)), graph.fine, area_weights=True)

        def with_means(points: Points) -> Tensor:
            own, whole = decode(points), means[graph.fine.mesh_index[points.nearest]]
            parts = [(whole if x.on == "mesh" else own)[:, span] for x, span in spans(targets)]
            return torch.cat(parts, dim=1)

        return with_means

    def _rows(self, features: Tensor, vectors: Tensor, points: Points) -> Tensor:
        scalars, flat = self.head(features), tangential(vectors, points.normals[:, :, None])
        parts, scalar, vector = [], 0, 0
        for target in self.config.targets:
            if target.turns:
                parts.append((flat if target.kind == "tangent" else vectors)[:, :, vector])
                vector += 1
            else:
                parts.append(scalars[:, scalar : scalar + target.columns])
                scalar += target.columns
        for index, target in enumerate(self.config.targets if self.config.linear else ()):
            terms = linear_terms(self.config, target, points)
            parts[index] = parts[index] + (terms @ self.linear_map(index)).flatten(1)
        return torch.cat(parts, dim=1)


def linear_terms(
    config: ModelConfig, target: Quantity, points: Points
) -> Float[Tensor, "points coordinates terms"]:
    """What a target can be a sum of, if it is to turn with the mesh as it should.

    For a vector, those are the input vectors. For numbers, they are 1 and the input numbers.
    """
    inputs = [points.signals[x.name] for x in config.signals if x.turns == target.turns]
    normals = points.normals[:, :, None]
    if not target.turns:
        return torch.cat([normals.new_ones(len(points), 1), *inputs], dim=1)[:, None]
    vectors = torch.stack(inputs, dim=2) if inputs else normals[:, :, :0]
    return tangential(vectors, normals) if target.kind == "tangent" else vectors
