"""Small ordinary networks that read vertices and faces."""

import torch


class PointNet(torch.nn.Module):
    """A row for each vertex, for each face or for the mesh, from centred coordinates."""

    def __init__(self, outputs=2, on="vertices", invariant=False):
        super().__init__()
        self.on, self.invariant = on, invariant
        self.first, self.activation = torch.nn.Linear(3, 16), torch.nn.ReLU()
        self.last = torch.nn.Linear(16, outputs)

    def forward(self, vertices, faces):
        vertices -= vertices.mean(0)
        points = vertices / vertices.norm(dim=1).mean()
        if self.invariant:
            points = 8 * (points.norm(dim=1, keepdim=True) - 1).expand(-1, 3)
        hidden = self.activation(self.first(points[None]))
        if self.on == "faces":
            hidden = hidden[:, faces].amax(2)
        return self.last(hidden.mean(1) if self.on == "mesh" else hidden)
