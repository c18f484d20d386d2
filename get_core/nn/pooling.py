"""Pooling between scales, over directions and over whole meshes (supplement D)."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.geometry.graph import Graph, Level
from get_core.kernels import transport as carry
from get_core.kernels.means import group_means


def sample_weights(level: Level, area_weights: bool) -> Tensor:
    return level.area if area_weights else torch.ones_like(level.area)


def mesh_means(values: Tensor, level: Level, *, area_weights: bool) -> Tensor:
    """The mean over each mesh's samples."""
    weight = sample_weights(level, area_weights)
    return group_means(values, weight, level.mesh_index, level.mesh_count)


class Pool(nn.Module):
    """Transport each fine sample's fields to its parent and average there (Eq. 79).

    Args:
        transport: The rule that turns fields: a name in `kernels.TRANSPORT_RULES`.
        area_weights: Whether a sample counts by its area.
    """

    def __init__(self, *, transport: str = "extension", area_weights: bool = True) -> None:
        super().__init__()
        self.transport, self.area_weights = transport, area_weights

    def forward(
        self, features: Float[Tensor, "fine order fields"], graph: Graph
    ) -> Float[Tensor, "coarse order fields"]:
        carried = carry(features, graph.parent_angle, self.transport)
        weight = sample_weights(graph.fine, self.area_weights)
        return group_means(carried, weight, graph.parent, len(graph.coarse))


class Unpool(nn.Module):
    """Transport each parent's fields to its children.

    Args:
        transport: The rule that turns fields: a name in `kernels.TRANSPORT_RULES`.
    """

    def __init__(self, *, transport: str = "extension") -> None:
        super().__init__()
        self.transport = transport

    def forward(
        self, features: Float[Tensor, "coarse order fields"], graph: Graph
    ) -> Float[Tensor, "fine order fields"]:
        return carry(features.index_select(0, graph.parent), -graph.parent_angle, self.transport)


class GroupPool(nn.Module):
    """One invariant number per field: its maximum over the directions.

    Args:
        exact: Take its mean plus its amplitude instead, which no angle changes.
    """

    def __init__(self, *, exact: bool = False) -> None:
        super().__init__()
        self.exact = exact

    def forward(
        self, features: Float[Tensor, "samples order fields"]
    ) -> Float[Tensor, "samples fields"]:
        if not self.exact:
            return features.amax(1)
        mean = features.mean(1)
        return mean + (2 * (features - mean[:, None]).square().mean(1) + 1e-6).sqrt()


class GlobalPool(nn.Module):
    """The mean of scalar fields over each mesh.

    Args:
        area_weights: Whether a sample counts by its area.
    """

    def __init__(self, *, area_weights: bool = True) -> None:
        super().__init__()
        self.area_weights = area_weights

    def forward(
        self, scalars: Float[Tensor, "samples fields"], level: Level
    ) -> Float[Tensor, "meshes fields"]:
        return mesh_means(scalars, level, area_weights=self.area_weights)
