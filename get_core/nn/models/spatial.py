"""The option `space`: a `SpaceLayer` before and after each stage on the U-Net's fine level."""

from jaxtyping import Float
from torch import Tensor, nn

from get_core.geometry import Graph
from get_core.nn.attention import SelfAttention
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.unet import UNet, make_head
from get_core.nn.pointwise import Field
from get_core.nn.pooling import GroupPool
from get_core.nn.space import SpaceLayer, space_kernels


class SpaceLayers(nn.ModuleList):
    @classmethod
    def of(cls, config: ModelConfig) -> "SpaceLayers":
        return cls(SpaceLayer(config.fields, config.field_order) for _ in range(4))

    def around(self, unet: UNet, graph: Graph) -> Field:
        """As `unet.fields`, with these layers between its stages."""
        kernels = space_kernels(graph)
        features = self[0](unet.stem(graph), graph, kernels)
        skip = self[1](unet.encoder(features, graph.fine), graph, kernels)
        joined = self[2](unet.through_coarse(skip, graph), graph, kernels)
        return self[3](unet.decoder(joined, graph.fine), graph, kernels)


class SpaceSegmenter(UNet):
    """A `Segmenter` whose samples also act on each other through space."""

    def __init__(self, config: ModelConfig, attention: type[SelfAttention] = SelfAttention) -> None:
        super().__init__(config, attention)
        self.space = SpaceLayers.of(config)
        self.group_pool = GroupPool(exact=config.exact)
        self.head = make_head(config, config.fields)

    def forward(self, graph: Graph) -> Float[Tensor, "samples outputs"]:
        return self.head(self.group_pool(self.space.around(self, graph)))
