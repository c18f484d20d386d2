"""Pooling between scales, over directions and over whole meshes (supplement D)."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.geometry.graph import Graph, Level
from get_core.kernels import transport as carry


def _means(values: Tensor, weight: Tensor, group: Tensor, count: int) -> Tensor:
    flat = values.flatten(1)
    if count == 1:
        return ((weight / weight.sum()) @ flat).view(1, *values.shape[1:])
    share = weight / weight.new_zeros(count).index_add_(0, group, weight)[group]
    sums = flat.new_zeros(count, flat.shape[1]).index_add_(0, group, flat * share[:, None])
    return sums.view(count, *values.shape[1:])


def sample_weights(level: Level, area_weights: bool) -> Tensor:
    return level.area if area_weights else torch.ones_like(level.area)


def mesh_means(values: Tensor, level: Level, *, area_weights: bool) -> Tensor:
    """The mean over each mesh's samples."""
    return _means(values, sample_weights(level, area_weights), level.mesh_index, level.mesh_count)


class Pool(nn.Module):
    """Transport each fine sample's fields to its parent and average there (Eq. 79)."""

    def __init__(self, *, transport: str = "extension", area_weights: bool = True) -> None:
        super().__init__()
        self.transport, self.area_weights = transport, area_weights

    def forward(
        self, features: Float[Tensor, "fine order fields"], graph: Graph
    ) -> Float[Tensor, "coarse order fields"]:
        carried = carry(features, graph.parent_angle, self.transport)
        weight = sample_weights(graph.fine, self.area_weights)
        return _means(carried, weight, graph.parent, len(graph.coarse))


class Unpool(nn.Module):
    """Transport each parent's fields to its children."""

    def __init__(self, *, transport: str = "extension") -> None:
        super().__init__()
        self.transport = transport

    def forward(
        self, features: Float[Tensor, "coarse order fields"], graph: Graph
    ) -> Float[Tensor, "fine order fields"]:
        return carry(features.index_select(0, graph.parent), -graph.parent_angle, self.transport)


class GroupPool(nn.Module):
    """One invariant number per field: its maximum, or with `exact` its mean plus its amplitude."""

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
    """The mean of scalar fields over each mesh."""

    def __init__(self, *, area_weights: bool = True) -> None:
        super().__init__()
        self.area_weights = area_weights

    def forward(
        self, scalars: Float[Tensor, "samples fields"], level: Level
    ) -> Float[Tensor, "meshes fields"]:
        return mesh_means(scalars, level, area_weights=self.area_weights)
