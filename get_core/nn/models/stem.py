"""The first layer, which turns a graph into regular fields."""

from torch import nn

from get_core.geometry import Graph
from get_core.geometry.build import PROFILE_SIZE
from get_core.nn.linear import EquivariantLinear
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.reader import Reader
from get_core.nn.pointwise import Activation, Field, FieldNorm

POSITION_SCALE = 4.0
"""Brings positions on a surface of unit area to order one."""


class Stem(nn.Module):
    """Reads the local coordinates (or raw xyz), and the profile, relief and signals if asked."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        fields, order = config.fields, config.field_order
        self.inputs = config.inputs
        if config.inputs == "local" and not config.plain_channels:
            self.linear = EquivariantLinear(1, fields, order, source="local")
        else:
            self.linear = EquivariantLinear(3, fields, order, source="scalar")
        self.profile = None
        if config.profile:
            self.profile = EquivariantLinear(
                PROFILE_SIZE, fields, order, source="scalar", bias=False
            )
        self.norm = FieldNorm(
            fields, batch=config.norm == "batch", area_weights=config.area_weights
        )
        self.reader = Reader(config) if config.signals or config.relief else None
        self.activation = Activation(exact=config.exact)

    def forward(self, graph: Graph) -> Field:
        points = graph.local_coordinates if self.inputs == "local" else graph.positions
        points = POSITION_SCALE * points
        features = self.linear(points.unsqueeze(2 if self.linear.source == "local" else 1))
        if self.profile is not None:
            features = features + self.profile(graph.profile[:, None])
        features = self.norm(features, graph.fine)
        if self.reader is not None:  # After the norm, which would erase a signal's level.
            features = self.reader(features, graph)
        return self.activation(features)
