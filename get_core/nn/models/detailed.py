"""The option `detail`: the U-Net, and then a light decoder that gives a row for any vertex."""

from jaxtyping import Float
from torch import Tensor

from get_core._support.errors import InputError
from get_core.geometry import Graph, Points
from get_core.nn.attention import SelfAttention
from get_core.nn.linear import EquivariantLinear
from get_core.nn.models.base import Decoding
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.detail import SCALARS, VECTORS, Detail, output_features
from get_core.nn.models.spatial import SpaceLayers
from get_core.nn.models.unet import UNet, make_head
from get_core.nn.pooling import GroupPool


class DetailedSegmenter(UNet):
    def __init__(self, config: ModelConfig, attention: type[SelfAttention] = SelfAttention) -> None:
        super().__init__(config, attention)
        fields, order = config.fields, config.field_order
        self.space = SpaceLayers.of(config) if config.space else None
        self.widen = EquivariantLinear(fields, SCALARS, order)
        self.arrows = EquivariantLinear(fields, VECTORS, order, target="local")
        self.group_pool = GroupPool(exact=config.exact)
        self.detail = Detail(config)
        self.head = make_head(config, output_features(config))

    def forward(self, graph: Graph, points: Points | None = None) -> Float[Tensor, "rows outputs"]:
        """A row for each sample, or for each of the `points` if they are given."""
        return self.decoding(graph)(own_points(graph) if points is None else points)

    def decoding(self, graph: Graph) -> Decoding:
        fields = self.fields(graph) if self.space is None else self.space.around(self, graph)
        scalars, local = self.group_pool(self.widen(fields)), self.arrows(fields)

        def decode(points: Points) -> Tensor:
            features, vectors = self.detail(scalars, local, graph, points)
            return self._rows(features, vectors, points)

        return decode

    def _rows(self, features: Tensor, vectors: Tensor, points: Points) -> Tensor:
        return self.head(features)


def own_points(graph: Graph) -> Points:
    if graph.points is None:
        raise InputError(
            "the graph lacks the vertices that this model decodes; "
            "use get_core.geometry_for(model, mesh).graph"
        )
    return graph.points
