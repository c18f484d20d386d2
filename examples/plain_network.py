"""Bring an ordinary PyTorch network: train it, score it, and see which symmetries it lacks.

python examples/plain_network.py
get-viewer --run runs/plain --model examples/plain_network.py:build
"""

import torch
from torch import Tensor, nn

import get_core
from get_core.training import Recipe, Schedule


class PointNet(nn.Module):
    """Labels each vertex from its own place and a summary of the whole shape."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.local = nn.Sequential(nn.Linear(3, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.head = nn.Sequential(nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, classes))

    def forward(self, vertices: Tensor, faces: Tensor) -> Tensor:
        centred = vertices - vertices.mean(0)
        features = self.local(centred / centred.std())
        return self.head(torch.cat([features, features.amax(0).expand_as(features)], dim=1))


def build() -> nn.Module:
    return get_core.as_model(PointNet(classes=8), reads="mesh")


if __name__ == "__main__":
    data = get_core.open_dataset("bodies")
    path = get_core.train(data, "runs/plain", Recipe(train=Schedule(epochs=10)), init=build())

    model = get_core.load_model(path, into=build())
    print(f"{get_core.evaluate(model, data).accuracy:.0%} of the test vertices are right")
    for name, change in get_core.check(model, data.splits["test"][0].path).items():
        print(f"{name} changes {change.labels_changed:.0%} of the labels")
