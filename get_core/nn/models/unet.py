"""The paper's network for segmentation (supplement D): a U-Net of residual blocks."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.geometry import Graph, Level
from get_core.nn.attention import SelfAttention
from get_core.nn.blocks import ResidualBlock
from get_core.nn.linear import EquivariantLinear
from get_core.nn.models.base import Model
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.global_stage import GlobalStage
from get_core.nn.models.stem import Stem
from get_core.nn.pointwise import Field
from get_core.nn.pooling import GroupPool, Pool, Unpool


class Blocks(nn.ModuleList):
    """Residual blocks in a row, on one level."""

    def forward(self, features: Field, level: Level) -> Field:
        for block in self:
            features = block(features, level)
        return features


class UNet(Model):
    """Blocks on the fine level, four on the coarse, and more on the fine joined with the skip.

    With `global_blocks`, those stand on the coarse level instead.
    """

    def __init__(self, config: ModelConfig, attention: type[SelfAttention]) -> None:
        super().__init__(config)
        self.stem = Stem(config)
        self.encoder = make_blocks(config, config.fine_blocks, attention)
        self.pool = Pool(transport=config.transport, area_weights=config.area_weights)
        self.middle = (
            GlobalStage(config) if config.global_blocks else make_blocks(config, 4, attention)
        )
        self.unpool = Unpool(transport=config.transport)
        self.join = EquivariantLinear(2 * config.fields, config.fields, config.field_order)
        self.decoder = make_blocks(config, config.fine_blocks, attention)

    def fields(self, graph: Graph) -> Field:
        skip = self.encoder(self.stem(graph), graph.fine)
        return self.decoder(self.through_coarse(skip, graph), graph.fine)

    def through_coarse(self, skip: Field, graph: Graph) -> Field:
        where = graph if isinstance(self.middle, GlobalStage) else graph.coarse
        coarse = self.middle(self.pool(skip, graph), where)
        return self.join(torch.cat([skip, self.unpool(coarse, graph)], dim=2))


class Segmenter(UNet):
    """The paper's segmenter: the U-Net, group pooling, and a linear map at each sample.

    Args:
        config: Its sizes and classes. For one with `space` or `detail`, use `build_model`.
        attention: The class of its attention layers.
    """

    def __init__(self, config: ModelConfig, attention: type[SelfAttention] = SelfAttention) -> None:
        if config.space or config.detail:
            raise InputError("Segmenter is the paper's U-Net; for space or detail use build_model")
        super().__init__(config, attention)
        self.group_pool = GroupPool(exact=config.exact)
        self.head = make_head(config, config.fields)

    def forward(self, graph: Graph) -> Float[Tensor, "samples outputs"]:
        return self.head(self.group_pool(self.fields(graph)))


def make_blocks(config: ModelConfig, count: int, attention: type[SelfAttention]) -> Blocks:
    return Blocks(
        ResidualBlock(
            config.fields,
            config.field_order,
            attention=attention,
            exact=config.exact,
            batch_norm=config.norm == "batch",
            area_weights=config.area_weights,
            heads=config.heads,
            degree=0 if config.layer == "graph_attention" else config.degree,
            scored=config.layer != "convolution",
            transport=config.transport,
        )
        for _ in range(count)
    )


def make_head(config: ModelConfig, features: int) -> nn.Linear:
    head = nn.Linear(features, scalar_outputs(config))
    if config.exact:  # Its features are larger, so the usual head would start far too sure.
        nn.init.normal_(head.weight, std=0.04)
    return head


def scalar_outputs(config: ModelConfig) -> int:
    """The outputs of the last linear map. Vectors do not pass through it."""
    return max(config.outputs - 3 * sum(x.turns for x in config.targets), 1)
