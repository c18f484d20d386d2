"""The graph that a network reads.

An edge (p, q) has the centre p and a neighbour q; p is its own neighbour. Angles turn
counter-clockwise seen from outside. Turning the frame at each sample by g turns the coordinates
of everything there by −g.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate
from typing import Self

import torch
from jaxtyping import Float, Int
from torch import Tensor

from get_core.symmetries import Motion

Device = torch.device | str


def turn(vectors: Float[Tensor, "n 2"], angle: Float[Tensor, " n"]) -> Float[Tensor, "n 2"]:
    cos, sin = angle.cos(), angle.sin()
    x, y = vectors.unbind(-1)
    return torch.stack([cos * x - sin * y, sin * x + cos * y], dim=-1)


class _Tensors:
    def to(self, device: Device | None = None, dtype: torch.dtype | None = None) -> Self:
        """A copy on another device, or with another floating-point type."""
        moved = {}
        for name, value in vars(self).items():
            if isinstance(value, Tensor):
                moved[name] = value.to(device, dtype if value.is_floating_point() else None)
            elif isinstance(value, _Tensors):
                moved[name] = value.to(device, dtype)  # type: ignore[assignment]
        return replace(self, **moved)  # type: ignore[type-var]


@dataclass(frozen=True, eq=False)
class Level(_Tensors):
    """Samples and their geodesic neighbourhoods at one scale. Edges are sorted by centre."""

    offsets: Int[Tensor, " samples+1"]
    """The edges of centre p are `offsets[p]:offsets[p + 1]`."""
    centre: Int[Tensor, " edges"]
    neighbour: Int[Tensor, " edges"]
    log_map: Float[Tensor, "edges 2"]
    """Where the neighbour lies, in the centre's frame."""
    transport_angle: Float[Tensor, " edges"]
    """Turns coordinates at the neighbour into coordinates at the centre."""
    area: Float[Tensor, " samples"]
    """The area that each sample stands for."""
    mesh_index: Int[Tensor, " samples"]
    mesh_count: int
    max_neighbours: int
    radius: float

    def __len__(self) -> int:
        return len(self.area)

    def edges_of(self, sample: int) -> slice:
        return slice(int(self.offsets[sample]), int(self.offsets[sample + 1]))

    def regauge(self, angle: Float[Tensor, " samples"]) -> "Level":
        at_centre = angle.index_select(0, self.centre)
        at_neighbour = angle.index_select(0, self.neighbour)
        return replace(
            self,
            log_map=turn(self.log_map, -at_centre),
            transport_angle=self.transport_angle + (at_neighbour - at_centre),
        )


@dataclass(frozen=True, eq=False)
class Graph(_Tensors):
    """One mesh or a batch of them, at two scales. Every coarse sample is also a fine one."""

    fine: Level
    coarse: Level
    coarse_sample: Int[Tensor, " coarse"]
    """The fine sample that each coarse one is."""
    parent: Int[Tensor, " samples"]
    """The coarse sample that each fine one is pooled into."""
    parent_angle: Float[Tensor, " samples"]
    """Turns coordinates at a sample into coordinates at its parent."""
    positions: Float[Tensor, "samples 3"]
    """From the centroid of the sample's own object, on the surface of unit area."""
    frames: Float[Tensor, "samples 3 3"]
    """Rows e₁, e₂ and the outward normal."""
    profile: Float[Tensor, "samples scalars"]
    """Intrinsic scalars that a change of pose leaves alone; see `build.shape_profile`."""

    @property
    def local_coordinates(self) -> Float[Tensor, "samples 3"]:
        """Each position in its own frame (section 4.5): the input that ignores rotations."""
        return (self.frames * self.positions[:, None]).sum(-1)

    def regauge(self, angle: Float[Tensor, " samples"]) -> "Graph":
        """The same surface with each sample's frame turned by its angle."""
        angle = angle.to(self.positions)
        coarse_angle = angle[self.coarse_sample]
        cos, sin = angle.cos()[:, None], angle.sin()[:, None]
        first, second, normal = self.frames.unbind(1)
        return replace(
            self,
            fine=self.fine.regauge(angle),
            coarse=self.coarse.regauge(coarse_angle),
            parent_angle=self.parent_angle + (angle - coarse_angle[self.parent]),
            frames=torch.stack([cos * first + sin * second, cos * second - sin * first, normal], 1),
        )

    def rotate(self, rotation: Float[Tensor, "3 3"]) -> "Graph":
        """The surface turned in space, with its frames carried along."""
        rotation = rotation.to(self.positions)
        return replace(self, positions=self.positions @ rotation.T, frames=self.frames @ rotation.T)

    def move(self, motion: Motion) -> "Graph":
        angles, rotation = map(torch.as_tensor, motion)
        return self.rotate(rotation).regauge(angles)

    @staticmethod
    def batch(graphs: Sequence["Graph"]) -> "Graph":
        """Graphs of any sizes side by side, as one."""
        if len(graphs) == 1:
            return graphs[0]
        fine, coarse = [g.fine for g in graphs], [g.coarse for g in graphs]
        shifts = {"coarse_sample": [len(x) for x in fine], "parent": [len(x) for x in coarse]}
        joined = {
            field.name: _join([getattr(g, field.name) for g in graphs], shifts.get(field.name))
            for field in fields(Graph)
            if field.name not in ("fine", "coarse")
        }
        return Graph(fine=_join_levels(fine), coarse=_join_levels(coarse), **joined)


def _join(parts: Sequence[Tensor], sizes: Sequence[int] | None = None) -> Tensor:
    """Concatenate, shifting each part's indices by the sizes of those before it."""
    if sizes is not None:
        parts = [part + shift for part, shift in zip(parts, accumulate([0, *sizes]), strict=False)]
    return torch.cat(list(parts))


def _join_levels(levels: Sequence[Level]) -> Level:
    if len({level.radius for level in levels}) > 1:
        raise ValueError("graphs in a batch must share their radii")
    samples, meshes = [len(x) for x in levels], [x.mesh_count for x in levels]
    ends = _join([x.offsets[1:] for x in levels], [len(x.centre) for x in levels])
    return Level(
        offsets=torch.cat([levels[0].offsets[:1], ends]),
        centre=_join([x.centre for x in levels], samples),
        neighbour=_join([x.neighbour for x in levels], samples),
        log_map=_join([x.log_map for x in levels]),
        transport_angle=_join([x.transport_angle for x in levels]),
        area=_join([x.area for x in levels]),
        mesh_index=_join([x.mesh_index for x in levels], meshes),
        mesh_count=sum(meshes),
        max_neighbours=max(x.max_neighbours for x in levels),
        radius=levels[0].radius,
    )
