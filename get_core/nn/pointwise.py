"""Normalisation and activation of regular fields."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.geometry.graph import Level
from get_core.groups import fourier_matrix
from get_core.kernels.constants import constant
from get_core.kernels.cpu.standardise import VARIANCE_FLOOR
from get_core.kernels.dispatch import fuses_on_cpu
from get_core.kernels.norm import normalise
from get_core.nn.pooling import mesh_means, sample_weights

Field = Float[Tensor, "samples order fields"]


class FieldNorm(nn.Module):
    """Standardise each field over samples and directions, which commutes with any gauge.

    The statistics are each mesh's own, or with `batch` those of the batch, kept as running means.
    """

    running: Tensor

    def __init__(self, fields: int, *, batch: bool = False, area_weights: bool = True) -> None:
        super().__init__()
        self.batch, self.area_weights = batch, area_weights
        self.weight, self.bias = nn.Parameter(torch.ones(fields)), nn.Parameter(torch.zeros(fields))
        if batch:
            self.register_buffer("running", torch.stack([torch.zeros(fields), torch.ones(fields)]))

    def forward(self, features: Field, level: Level) -> Field:
        if self._is_fused(features, level):
            weight = sample_weights(level, self.area_weights)
            parameters = self.weight, self.bias
            return normalise(features, *parameters, weight, level.mesh_index, level.mesh_count)
        if self.batch and not self.training:
            mean, variance = self.running
            centred = features - mean
        else:
            centred = features - self._mean(features, level)
            variance = self._mean(centred.square(), level)
            if self.batch:
                with torch.no_grad():
                    now = torch.stack([self._mean(features, level), variance])
                    self.running.lerp_(now.view_as(self.running), 0.1)
        return torch.addcmul(self.bias, centred, self.weight * (variance + VARIANCE_FLOOR).rsqrt())

    def _is_fused(self, features: Field, level: Level) -> bool:
        if self.batch or not fuses_on_cpu(features, self.weight, self.bias, level.area):
            return False
        fits = features.ndim == 3 and features.shape[::2] == (len(level), len(self.weight))
        in_order = level.mesh_count == 1 or bool((level.mesh_index.diff() >= 0).all())
        return fits and in_order and not level.area.requires_grad

    def _mean(self, values: Field, level: Level) -> Tensor:
        if self.batch or level.mesh_count == 1:
            means = mesh_means(values, level, area_weights=self.area_weights)
            return means.mean((0, 1), keepdim=True)
        means = mesh_means(values.mean(1, keepdim=True), level, area_weights=self.area_weights)
        return means.index_select(0, level.mesh_index)


def _refine(order: int) -> np.ndarray:
    """Evaluates a field at enough directions for its square to alias on no kept frequency."""
    return fourier_matrix(order, 3 * (order // 2) + 1).T @ fourier_matrix(order)


class Activation(nn.Module):
    """ReLU at each direction, or with `exact` a stand-in that commutes with every angle.

    ReLU is (x + |x|) / 2. The stand-in puts x² / r for |x|, with r the field's RMS: a square is
    band-limited, so it can be projected back onto the field's frequencies without aliasing.
    """

    def __init__(self, *, exact: bool = False) -> None:
        super().__init__()
        self.exact = exact

    def forward(self, features: Field) -> Field:
        if not self.exact:
            return features.relu()
        refine = constant(features, _refine, features.shape[1])
        directions, order = refine.shape
        flat = features.transpose(0, 1).flatten(1)
        square = (refine @ flat).square()
        inverse = (square.mean(0) + 1e-4).rsqrt() * (0.5 * order / directions)
        result = torch.addcmul(0.5 * flat, refine.T @ square, inverse)
        return result.view(order, len(features), -1).transpose(0, 1).contiguous()
