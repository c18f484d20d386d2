"""Start a model of fields as the best linear map of its inputs."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch

from get_core._support.quantities import Quantity, spans
from get_core.geometry import Graph, Points
from get_core.nn import ModelConfig
from get_core.nn.models.detailed import own_points
from get_core.nn.models.regressor import Regressor, linear_terms
from get_core.nn.pooling import mesh_means
from get_core.training.items import Item

_ROUNDS = 30
_LEAST_VARIANCE = 1e-9
"""A mix of inputs with less than this share of the largest is rounding, and gets no weight."""


class _Sums(NamedTuple):
    """Over one mesh by area, for the terms X and the standardised target Y."""

    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray
    """For each column."""
    size: float
    """The truth's mean square, in the user's units."""


@torch.no_grad()
def start_as_linear(model: Regressor, items: Iterable[Item]) -> None:
    """Fit the model's linear map to these meshes, and let its network add nothing yet."""
    config = model.config
    meshes = [[_sums(config, item, *x) for x in spans(config.targets)] for item in items]
    for index, target in enumerate(config.targets):
        if known := [mesh[index] for mesh in meshes if mesh[index].xx.any()]:
            model.linear_map(index).copy_(torch.from_numpy(_solve(known, target)))
    model.zero_network()


def _sums(config: ModelConfig, item: Item, target: Quantity, columns: slice) -> _Sums:
    def terms(graph: Graph, points: Points) -> torch.Tensor:
        if target.on != "mesh":
            return linear_terms(config, target, points).flatten(1)
        own = linear_terms(config, target, own_points(graph)).flatten(1)
        return mesh_means(own, graph.fine, area_weights=True).expand(len(points), -1)

    x, y, area = (
        part.cpu().double().numpy()
        for part in (item.run(terms), item.truth.values[:, columns], item.truth.weight)
    )
    known = np.isfinite(y).all(1)
    x, y, area = x[known], y[known], area[known] / (area[known].sum() or 1)
    size = float(area @ np.square(y * target.scale + target.mean).sum(1))
    if target.turns:  # One factor serves all three coordinates.
        x, y, area = x.reshape(y.size, x.shape[1] // 3), y.reshape(-1, 1), area.repeat(3)
    return _Sums(x.T * area @ x, x.T * area @ y, area @ y**2, size)


def _solve(meshes: list[_Sums], target: Quantity) -> np.ndarray:
    """With the least relative error, as `eval` measures it.

    That is a mean of roots over the meshes, which least squares reaches by reweighting them.
    """
    xx, xy, yy, size = map(np.array, zip(*meshes, strict=True))
    weight, units = np.ones(len(meshes)), np.square(target.scale[: yy.shape[1]])
    for _ in range(_ROUNDS):
        left, right = np.tensordot(weight, xx, 1), np.tensordot(weight, xy, 1)
        found = np.linalg.lstsq(left, right, rcond=_LEAST_VARIANCE)[0]
        if target.on == "mesh" or not size.any():
            break
        error = (yy + (found * (xx @ found - 2 * xy)).sum(1)).clip(min=1e-12) @ units
        weight = np.divide(1, np.sqrt(error * size), out=np.zeros(len(size)), where=size > 0)
    return found
