"""A model as a user would write it, and faults to plant in models."""

import torch
from torch import nn

from get_core.kernels.transport import extension
from get_core.nn import EquivariantLinear, GlobalPool, GroupPool, Pool, SelfAttention, Unpool


class Own(nn.Module):
    """No config, a skip written by hand, and PyTorch's own layers in between."""

    def __init__(self, classifies=False):
        super().__init__()
        torch.manual_seed(0)
        self.lift = EquivariantLinear(1, 4, 5, source="local")
        self.near, self.far = SelfAttention(4, 4, 5, heads=2), SelfAttention(4, 4, 5, heads=2)
        self.pool, self.unpool = Pool(), Unpool()
        self.readout = nn.Sequential(nn.ReLU(), GroupPool(), nn.Linear(4, 3))
        self.mean = GlobalPool() if classifies else None
        self.double()

    def forward(self, graph):
        x = self.lift(4 * graph.local_coordinates[..., None])
        x = x + self.near(x.tanh(), level=graph.fine)
        x = x + self.unpool(self.far(self.pool(x, graph), graph.coarse), graph)
        return self.mean(self.readout(x), graph.fine) if self.mean else self.readout(x)


class DirectionalBias(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, features):
        ramp = torch.linspace(0, 0.5, features.shape[1]).to(features)
        return self.inner(features) + ramp[:, None]


def bias_by_direction(layer):
    layer.mix = DirectionalBias(layer.mix)
    layer.mix.matrix = layer.mix.inner.matrix


def flipped(angle, order):
    return extension(-angle, order)
