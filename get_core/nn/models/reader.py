"""Turn the signals and the relief at each sample into regular fields."""

import torch
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.geometry import Graph, Signals, relief
from get_core.nn.linear import EquivariantLinear
from get_core.nn.models.config import ModelConfig
from get_core.nn.pointwise import Field


def input_counts(config: ModelConfig) -> tuple[int, int]:
    """How many scalars and how many vectors a place has."""
    scalars = sum(x.columns for x in config.signals if not x.turns)
    vectors = sum(x.turns for x in config.signals)
    if not config.relief:
        return scalars, vectors
    return scalars + relief.SCALARS, vectors * (1 + len(relief.SCALES)) + relief.VECTORS


def stacked(
    config: ModelConfig, signals: Signals, shape: Signals
) -> tuple[list[Tensor], list[Tensor]]:
    """The scalars and the vectors that the model reads, in a fixed order."""
    scalars = [signals[x.name] for x in config.signals if not x.turns]
    vectors = [signals[x.name] for x in config.signals if x.turns]
    if not config.relief:
        return scalars, vectors
    if len(shape.vectors) + len(vectors) != input_counts(config)[1]:
        raise InputError(
            "the graph lacks the relief that this model reads; "
            "use get_core.geometry_for(model, mesh).graph"
        )
    return [*scalars, *shape.scalars.values()], [*vectors, *shape.vectors.values()]


class Reader(nn.Module):
    """Vectors are read in each sample's own frame, as the local coordinates are."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        (scalars, vectors), size = input_counts(config), (config.fields, config.field_order)
        self.scalars = self.vectors = None
        if config.plain_channels:  # Its channels take coordinates as plain numbers.
            scalars, vectors = scalars + 3 * vectors, 0
        if scalars:
            self.scalars = EquivariantLinear(scalars, *size, source="scalar", bias=False)
        if vectors:
            self.vectors = EquivariantLinear(vectors, *size, source="local", bias=False)

    def forward(self, features: Field, graph: Graph) -> Field:
        """Add the inputs to `features`."""
        scalars, vectors = stacked(self.config, graph.signals, graph.relief)
        if vectors:
            local = graph.frames @ torch.stack(vectors, dim=2)
            if self.vectors is None:
                scalars.append(local.flatten(1))
            else:
                features = features + self.vectors(local)
        if self.scalars is not None:
            features = features + self.scalars(torch.cat(scalars, dim=1)[:, None])
        return features
