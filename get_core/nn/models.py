"""The segmenter and the classifier. The controls and ablations are options of these two."""

from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.geometry import Graph, Level
from get_core.nn.blocks import ResidualBlock, Stem
from get_core.nn.config import ModelConfig
from get_core.nn.familiar import Familiar
from get_core.nn.linear import EquivariantLinear
from get_core.nn.pooling import GlobalPool, GroupPool, Pool, Unpool


class Model(nn.Module):
    """Maps a graph to logits, and describes itself: `card` says what it was trained on."""

    head: nn.Linear
    familiar: Familiar | None = None
    """What its training shapes were like. Training sets it."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.card: dict[str, Any] = {}
        self.stem = Stem(config)


class Stage(nn.ModuleList):
    """Residual blocks in a row, on one level."""

    def forward(self, features: Tensor, level: Level) -> Tensor:
        for block in self:
            features = block(features, level)
        return features


def _stage(config: ModelConfig, blocks: int) -> Stage:
    return Stage(
        ResidualBlock(
            config.fields,
            config.field_order,
            exact=config.exact,
            batch_norm=config.norm == "batch",
            area_weights=config.area_weights,
            heads=config.heads,
            degree=0 if config.layer == "graph_attention" else config.degree,
            scored=config.layer != "convolution",
            transport=config.transport,
        )
        for _ in range(blocks)
    )


class Segmenter(Model):
    """Two blocks, four more on the coarse level, and two on the fine level joined with the skip."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.encoder = _stage(config, 2)
        self.pool = Pool(transport=config.transport, area_weights=config.area_weights)
        self.middle = _stage(config, 4)
        self.unpool = Unpool(transport=config.transport)
        self.join = EquivariantLinear(2 * config.fields, config.fields, config.field_order)
        self.decoder = _stage(config, 2)
        self.group_pool = GroupPool(exact=config.exact)
        self.head = nn.Linear(config.fields, len(config.class_names))
        if config.exact:  # Its features are larger, so the usual head would start far too sure.
            nn.init.normal_(self.head.weight, std=0.04)

    def forward(self, graph: Graph) -> Float[Tensor, "samples classes"]:
        skip = self.encoder(self.stem(graph), graph.fine)
        coarse = self.middle(self.pool(skip, graph), graph.coarse)
        joined = self.join(torch.cat([skip, self.unpool(coarse, graph)], dim=2))
        return self.head(self.group_pool(self.decoder(joined, graph.fine)))


class Classifier(Model):
    """One block, group pooling, the mean over the surface and a linear map (supplement D.2).

    With `hidden`, each sample's pooled fields first pass through a layer of that many ReLUs.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.encoder = _stage(config, 1)
        self.group_pool = GroupPool(exact=config.exact)
        self.hidden: nn.Module = nn.Identity()
        if config.hidden:
            self.hidden = nn.Sequential(nn.Linear(config.fields, config.hidden), nn.ReLU())
        self.head = nn.Linear(config.hidden or config.fields, len(config.class_names))
        self.global_pool = GlobalPool(area_weights=config.area_weights)

    def evidence(self, graph: Graph) -> Float[Tensor, "samples classes"]:
        """Each sample's vote. The head is linear, so the logits are exactly their mean."""
        scalars = self.group_pool(self.encoder(self.stem(graph), graph.fine))
        return self.head(self.hidden(scalars))

    def forward(self, graph: Graph) -> Float[Tensor, "meshes classes"]:
        return self.global_pool(self.evidence(graph), graph.fine)


def build_model(config: ModelConfig) -> Model:
    """An untrained model for the config's task."""
    return Segmenter(config) if config.task == "segmentation" else Classifier(config)
