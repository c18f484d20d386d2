"""The option `global_blocks`: what then stands in the middle of the U-Net."""

from torch import nn

from get_core.geometry import Graph
from get_core.nn.global_block import GlobalBlock, SampleNorm
from get_core.nn.linear import EquivariantLinear
from get_core.nn.models.config import ModelConfig
from get_core.nn.pointwise import Field


class GlobalStage(nn.Module):
    """Global blocks in a row. They have few samples, so they can afford more fields."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        fields, order = config.global_fields, config.order
        self.widen = EquivariantLinear(config.fields, fields, order)
        self.blocks = nn.ModuleList(
            GlobalBlock(
                fields,
                order,
                heads=config.global_heads,
                scored=config.global_scores == "content",
                transport=config.transport,
                area_weights=config.area_weights,
            )
            for _ in range(config.global_blocks)
        )
        self.norm = SampleNorm(fields)
        self.narrow = EquivariantLinear(fields, config.fields, order)

    def forward(self, features: Field, graph: Graph) -> Field:
        features = self.widen(features)
        for block in self.blocks:
            features = block(features, graph)
        return self.narrow(self.norm(features))
