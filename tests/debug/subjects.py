"""A model as a user would write it, and faults to plant in models."""

import torch
from torch import nn

from get_core import Quantity, as_model
from get_core.kernels.transport import extension
from get_core.nn import EquivariantLinear, GlobalPool, GroupPool, Pool, SelfAttention, Unpool
from tests.shapes import untrained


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


class Windy(nn.Module):
    """Reads `wind`, and gives `velocity` and `pressure` with the vector in the chosen form."""

    def __init__(self, form="tangent", named=False):
        super().__init__()
        torch.manual_seed(0)
        self.form, self.named = form, named
        self.lift = EquivariantLinear(2, 4, 5, source="local")
        self.near = SelfAttention(4, 4, 5, heads=2, exact=True)
        self.arrow = EquivariantLinear(4, 1, 5, target="local")
        self.level = EquivariantLinear(4, 1, 5, target="scalar")
        self.double()

    def read(self, graph):
        return self.lift(torch.stack([4 * graph.local_coordinates, graph.local("wind")], dim=2))

    def forward(self, graph):
        x = self.read(graph)
        x = x + self.near(x, graph.fine)
        local, pressure = self.arrow(x), 1e5 + self.level(x)[:, 0]
        velocity = {"tangent": local[:, :2], "local": local, "vector": graph.frames.mT @ local}
        if self.named:
            return {"pressure": pressure[:, 0], "velocity": velocity[self.form]}
        return torch.cat([velocity[self.form][..., 0], pressure], dim=1)


def declared(module, form=None, **options):
    targets = {"velocity": form or module.form, "pressure": "scalar"}
    return as_model(module, signals={"wind": "vector"}, targets=targets, **options)


class Tied(Own):
    """Holds a number for each sample of one mesh, and fails on any other."""

    def __init__(self, geometry):
        super().__init__()
        self.register_buffer("own", geometry.graph.positions.norm(dim=1, keepdim=True))

    def forward(self, graph):
        return super().forward(graph) * self.own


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


WIND = {"wind": [1.0, 2.0, 0.5]}
_READS = {"samples": 256, "order": 5, "exact": True, "relief": True, "fine_blocks": 1}


def regressor(**options):
    wind = Quantity(name="wind", kind="vector", on="mesh")
    velocity = Quantity(name="velocity", kind="tangent", scale=(2.0,) * 3)
    targets = velocity, Quantity(name="pressure", mean=(1.0,), scale=(3.0,))
    options = _READS | {"signals": (wind,), "targets": targets, "space": True} | options
    return untrained(task="regression", class_names=(), **options)


def describer():
    return untrained(task="parts", class_names=(), detail=True, **_READS)


def reading_segmenter():
    signals = Quantity(name="wind", kind="vector"), Quantity(name="heat")
    return untrained(signals=signals, detail=True, **_READS)
