"""The file's own mesh as tensors, for a network that reads vertices and faces and no graph."""

from dataclasses import dataclass, replace

import torch
from jaxtyping import Float, Int
from torch import Tensor

from get_core.geometry.values import Signals, Tensors


@dataclass(frozen=True, eq=False, repr=False)
class FileMesh(Tensors):
    """In the file's order and units, with nothing mended. Polygons are split into triangles."""

    vertices: Float[Tensor, "vertices 3"]
    triangles: Int[Tensor, "triangles 3"]
    face: Int[Tensor, " triangles"]
    """The file's face that each triangle is, or is a part of."""
    sample_vertex: Int[Tensor, " samples"]
    signals: Signals
    """With a row for each vertex."""

    def __repr__(self) -> str:
        return f"FileMesh({len(self.vertices)} vertices, {len(self.triangles)} triangles)"

    def turn(self, matrix: Float[Tensor, "3 3"]) -> "FileMesh":
        """About the file's origin."""
        return replace(self, vertices=self.vertices @ matrix.T, signals=self.signals.turn(matrix))

    def at_vertices(self, rows: Float[Tensor, "rows columns"], on: str) -> Tensor:
        """From rows `on` the "vertices" themselves, or the mean of those on the "faces" round."""
        if on == "vertices":
            return rows
        return _means(rows.repeat_interleave(3, 0), self.triangles.flatten(), len(self.vertices))

    def at_faces(self, rows: Float[Tensor, "triangles columns"]) -> Tensor:
        """For the file's faces, from a row for each triangle."""
        return _means(rows, self.face, int(self.face.max()) + 1)


def _means(rows: Tensor, group: Tensor, count: int) -> Tensor:
    sums = rows.new_zeros(count, rows.shape[1]).index_add_(0, group, rows)
    return sums / torch.bincount(group, minlength=count).clamp_min(1)[:, None]
