"""The network for regression: scalars and vectors at any vertex, or for the whole mesh."""

import torch
from torch import Tensor

from get_core._support.quantities import spans
from get_core.geometry import Graph, Points
from get_core.nn.lift import tangential
from get_core.nn.models.base import Decoding
from get_core.nn.models.detailed import DetailedSegmenter, own_points
from get_core.nn.pooling import mesh_means


class Regressor(DetailedSegmenter):
    """Its rows hold the standardised targets side by side, with vectors in space.

    A target for the whole mesh is the mean of the samples' outputs, and is the same in every row.

    Args:
        config: Its sizes, signals and targets.
        attention: The class of its attention layers.
    """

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
        return torch.cat(parts, dim=1)
