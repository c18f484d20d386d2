"""Normalisation and activation of regular fields."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.geometry.graph import Level
from get_core.groups import fourier_matrix
from get_core.kernels.constants import constant
from get_core.kernels.norm import mesh_norm, rescale
from get_core.nn.pooling import mesh_means, sample_weights

Field = Float[Tensor, "samples order fields"]


class FieldNorm(nn.Module):
    """Standardise each field over samples and directions, which commutes with any gauge.

    Args:
        fields: The number of fields, each of which gets a gain and a bias.
        batch: Use the batch's statistics, kept as running means, in place of each mesh's own.
        area_weights: Whether a sample counts by its area.
    """

    running: Tensor

    def __init__(self, fields: int, *, batch: bool = False, area_weights: bool = True) -> None:
        super().__init__()
        self.batch, self.area_weights = batch, area_weights
        self.weight, self.bias = nn.Parameter(torch.ones(fields)), nn.Parameter(torch.zeros(fields))
        if batch:
            self.register_buffer("running", torch.stack([torch.zeros(fields), torch.ones(fields)]))

    def forward(self, features: Field, level: Level) -> Field:
        if not self.batch:
            weight, meshes = sample_weights(level, self.area_weights), level.mesh_count
            return mesh_norm(features, self.weight, self.bias, weight, level.mesh_index, meshes)
        if not self.training:
            mean, variance = self.running
            return rescale(features - mean, variance, self.weight, self.bias)
        mean = self._batch_mean(features, level)
        centred = features - mean
        variance = self._batch_mean(centred.square(), level)
        with torch.no_grad():
            self.running.lerp_(torch.stack([mean, variance]), 0.1)
        return rescale(centred, variance, self.weight, self.bias)

    def _batch_mean(self, values: Field, level: Level) -> Float[Tensor, " fields"]:
        return mesh_means(values, level, area_weights=self.area_weights).mean((0, 1))


def _refine(order: int) -> np.ndarray:
    """Evaluates a field at enough directions for its square to alias on no kept frequency."""
    return fourier_matrix(order, 3 * (order // 2) + 1).T @ fourier_matrix(order)


class Activation(nn.Module):
    """ReLU at each direction, or with `exact` a stand-in that commutes with every angle.

    ReLU is (x + |x|) / 2. The stand-in puts x² / r for |x|, with r the field's RMS: a square is
    band-limited, so it can be projected back onto the field's frequencies without aliasing.

    Args:
        exact: Whether to use the stand-in.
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
