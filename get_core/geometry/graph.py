"""The graph that a network reads.

An edge (p, q) has the centre p and a neighbour q; p is its own neighbour. Angles turn
counter-clockwise seen from outside. Turning the frame at each sample by g turns the coordinates
of everything there by −g.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from jaxtyping import Float, Int
from torch import Tensor

from get_core._support.errors import InputError
from get_core._support.symmetries import Motion
from get_core.geometry.file_mesh import FileMesh
from get_core.geometry.pairs import Pairs
from get_core.geometry.values import Points, Signals, Tensors, join, turned


def turn(vectors: Float[Tensor, "*#n 2"], angle: Float[Tensor, "*#n"]) -> Float[Tensor, "... 2"]:
    cos, sin = angle.cos(), angle.sin()
    x, y = vectors.unbind(-1)
    return torch.stack([cos * x - sin * y, sin * x + cos * y], dim=-1)


@dataclass(frozen=True, eq=False, repr=False)
class Level(Tensors):
    """Samples and their geodesic neighbourhoods at one scale. Edges are sorted by centre.

    Args:
        offsets: The edges of centre p are `offsets[p]:offsets[p + 1]`.
        centre: The sample p of each edge.
        neighbour: The sample q of each edge.
        log_map: Where the neighbour lies, in the centre's frame.
        transport_angle: Turns coordinates at the neighbour into coordinates at the centre.
        area: The area that each sample stands for.
        mesh_index: The mesh of the batch that each sample lies on.
        mesh_count: The meshes in the batch.
        max_neighbours: The size of the largest neighbourhood.
        radius: Of a neighbourhood, on a surface of unit area.
    """

    offsets: Int[Tensor, " samples_plus_one"]
    centre: Int[Tensor, " edges"]
    neighbour: Int[Tensor, " edges"]
    log_map: Float[Tensor, "edges 2"]
    transport_angle: Float[Tensor, " edges"]
    area: Float[Tensor, " samples"]
    mesh_index: Int[Tensor, " samples"]
    mesh_count: int
    max_neighbours: int
    radius: float

    def __len__(self) -> int:
        return len(self.area)

    def __repr__(self) -> str:
        return f"Level({len(self)} samples, {len(self.centre)} edges, radius {self.radius:g})"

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


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Tensors):
    """One mesh or a batch of them, at two scales. Every coarse sample is also a fine one.

    Args:
        fine: All the samples.
        coarse: A quarter of them, with twice the radius. With `pairs`, at most 256.
        coarse_sample: The fine sample that each coarse one is.
        parent: The coarse sample that each fine one is pooled into.
        parent_angle: Turns coordinates at a sample into coordinates at its parent.
        positions: From the centroid of the sample's own object, on the surface of unit area.
        frames: Rows e₁, e₂ and the outward normal.
        profile: Intrinsic scalars that a change of pose leaves alone; see `build.shape_profile`.
        signals: The mean of each signal over the area that a sample stands for.
        relief: The same for the fine shape of the surface, if the model reads it; see `relief.py`.
        placing: For a `SpaceLayer`: the `origin` of each position, and the mean `normal` round it.
        points: The samples' own vertices, if the model has a decoder for single vertices.
        mesh: The file's own mesh, if that is what the network reads. Such a graph joins no batch.
        pairs: What global attention reads between all coarse samples, if the settings ask for it.
        sizes: In a batch, the number of samples of each mesh.
    """

    fine: Level
    coarse: Level
    coarse_sample: Int[Tensor, " coarse"]
    parent: Int[Tensor, " samples"]
    parent_angle: Float[Tensor, " samples"]
    positions: Float[Tensor, "samples 3"]
    frames: Float[Tensor, "samples 3 3"]
    profile: Float[Tensor, "samples scalars"]
    signals: Signals = field(default_factory=Signals)
    relief: Signals = field(default_factory=Signals)
    placing: Signals = field(default_factory=Signals)
    points: Points | None = None
    mesh: FileMesh | None = None
    pairs: Pairs | None = None
    sizes: tuple[int, ...] = ()

    def __repr__(self) -> str:
        meshes = f"{self.fine.mesh_count} meshes, " if self.fine.mesh_count > 1 else ""
        sizes = f"{len(self.fine)} samples, {len(self.fine.centre)} edges"
        return f"Graph({meshes}{sizes}, {self.signals!r}, {self.positions.dtype})"

    def local(self, name: str) -> Float[Tensor, "samples 3"]:
        """A vector signal in each sample's own frame: a field of the type `local`."""
        return turned(self.signals[name], self.frames)

    @property
    def local_coordinates(self) -> Float[Tensor, "samples 3"]:
        """Each position in its own frame (section 4.5): the input that ignores rotations."""
        return (self.frames * self.positions[:, None]).sum(-1)

    def global_level(self) -> Level:
        """The coarse samples with an edge for every joined pair. Its radius holds the longest."""
        if (pairs := self.pairs) is None:
            raise InputError("the graph has no pairs; prepare it with `pairs=True`")
        (centre, neighbour), distance = pairs.edges(), pairs.distance[pairs.joined]
        counts, angle = pairs.by_sample(pairs.joined.sum(2)), pairs.direction_angle[pairs.joined]
        return replace(
            self.coarse,
            offsets=torch.cat([counts.new_zeros(1), counts.cumsum(0)]),
            centre=centre,
            neighbour=neighbour,
            log_map=distance[:, None] * torch.stack([angle.cos(), angle.sin()], dim=1),
            transport_angle=pairs.transport_angle[pairs.joined],
            max_neighbours=int(counts.max()),
            radius=max(float(distance.max()), self.coarse.radius),
        )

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
            pairs=None if self.pairs is None else self.pairs.regauge(coarse_angle),
            parent_angle=self.parent_angle + (angle - coarse_angle[self.parent]),
            frames=torch.stack([cos * first + sin * second, cos * second - sin * first, normal], 1),
        )

    def rotate(self, rotation: Float[Tensor, "3 3"]) -> "Graph":
        """The surface turned in space, with its frames and vectors carried along."""
        rotation = rotation.to(self.positions)
        moved = replace(
            self, positions=self.positions @ rotation.T, frames=self.frames @ rotation.T
        )
        mesh = None if self.mesh is None else self.mesh.turn(rotation)
        return replace(moved.turn_vectors(rotation), mesh=mesh)

    def turn_vectors(self, matrices: Float[Tensor, "*samples 3 3"]) -> "Graph":
        """Turn the signals, the relief and the points, after the frames have turned alike."""
        return replace(
            self,
            signals=self.signals.turn(matrices),
            relief=self.relief.turn(matrices),
            placing=self.placing.turn(matrices),
            points=None if self.points is None else self.points.turn(matrices),
        )

    def move(self, motion: Motion) -> "Graph":
        angles, rotation = map(torch.as_tensor, motion)
        return self.rotate(rotation).regauge(angles)

    @staticmethod
    def batch(graphs: Sequence["Graph"]) -> "Graph":
        """Graphs of any sizes side by side, as one."""
        if len(graphs) == 1:
            return graphs[0]
        fine, coarse = [g.fine for g in graphs], [g.coarse for g in graphs]
        samples, points = [len(x) for x in fine], [g.points for g in graphs if g.points is not None]
        pairs = [g.pairs for g in graphs if g.pairs is not None]
        return Graph(
            fine=_join_levels(fine),
            coarse=_join_levels(coarse),
            coarse_sample=join([g.coarse_sample for g in graphs], samples),
            parent=join([g.parent for g in graphs], [len(x) for x in coarse]),
            parent_angle=join([g.parent_angle for g in graphs]),
            positions=join([g.positions for g in graphs]),
            frames=join([g.frames for g in graphs]),
            profile=join([g.profile for g in graphs]),
            signals=Signals.batch([g.signals for g in graphs]),
            relief=Signals.batch([g.relief for g in graphs]),
            placing=Signals.batch([g.placing for g in graphs]),
            points=Points.batch(points, samples) if points else None,
            pairs=Pairs.batch(pairs) if len(pairs) == len(graphs) else None,
            sizes=tuple(size for g in graphs for size in g.sizes or [len(g.fine)]),
        )


def _join_levels(levels: Sequence[Level]) -> Level:
    if len({level.radius for level in levels}) > 1:
        raise ValueError("graphs in a batch must share their radii")
    samples, meshes = [len(x) for x in levels], [x.mesh_count for x in levels]
    ends = join([x.offsets[1:] for x in levels], [len(x.centre) for x in levels])
    return Level(
        offsets=torch.cat([levels[0].offsets[:1], ends]),
        centre=join([x.centre for x in levels], samples),
        neighbour=join([x.neighbour for x in levels], samples),
        log_map=join([x.log_map for x in levels]),
        transport_angle=join([x.transport_angle for x in levels]),
        area=join([x.area for x in levels]),
        mesh_index=join([x.mesh_index for x in levels], meshes),
        mesh_count=sum(meshes),
        max_neighbours=max(x.max_neighbours for x in levels),
        radius=levels[0].radius,
    )
