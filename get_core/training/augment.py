"""Random changes to a batch that need no new geometry. All of it runs on the batch's device."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.linalg import cross
from torch.nn.functional import normalize

from get_core._support.quantities import Quantity, spans
from get_core.geometry import Graph, Level
from get_core.geometry.values import turned
from get_core.nn.pooling import mesh_means
from get_core.training.items import TIPS, Item
from get_core.training.recipe import Augmentation

_BENDS = 4


def augment(
    item: Item,
    settings: Augmentation,
    generator: torch.Generator,
    targets: Sequence[Quantity] = (),
    keep_frames: bool = False,
) -> Item:
    """Every vector, in the signals and among the `targets`, follows the surface where it lies."""
    if item.graph.mesh is not None:
        return _turned_mesh(item, settings, generator, targets)
    graph = item.graph
    level, device = graph.fine, graph.positions.device

    def uniform(*shape: int) -> Tensor:
        return torch.rand(shape, generator=generator, device=device)

    def normal(columns: int) -> Tensor:
        """The same random row at every sample of a mesh."""
        rows = torch.randn(level.mesh_count, columns, generator=generator, device=device)
        return rows[level.mesh_index]

    def mean(values: Tensor) -> Tensor:
        return mesh_means(values, level, area_weights=True)[level.mesh_index]

    # Rows: the position, then the frame.
    state = torch.cat([graph.positions[:, None], graph.frames], dim=1)
    for _ in range(_BENDS if settings.bend else 0):
        # Swing all that lies within some distance of a tip about the ring at that distance: a
        # change of pose, which leaves the intrinsic graph as it is.
        tip, length, angle = uniform(level.mesh_count, 3)[level.mesh_index].split(1, dim=1)
        distance = item.reach.gather(1, (tip * TIPS).long())
        inside = ((0.1 + 0.55 * length - distance) / 0.02).sigmoid()
        ring = inside * (1 - inside) + 1e-9
        pivot = mean(ring * state[:, 0]) / mean(ring)
        state[:, 0] -= pivot
        state = _rotate(state, normal(3), inside * angle * math.radians(settings.bend or 0))
        state[:, 0] += pivot
    if settings.rotate:
        real, axis = normalize(normal(4)).split([1, 3], dim=1)
        state = _rotate(state, axis, 2 * real.clamp(-1, 1).acos())
    positions = state[:, 0] - mean(state[:, 0]) + settings.shift * normal(3)
    graph = replace(graph, positions=positions, frames=state[:, 1:])

    scale = 1 + settings.scale * (2 * uniform(level.mesh_count) - 1)
    side = 1 - 2 * (uniform(level.mesh_count) < 0.5 * settings.mirror).to(scale.dtype)
    graph = scale_and_mirror(graph, scale, side)
    item = _with_vectors(item, graph, side[level.mesh_index], targets)
    if keep_frames:
        return item
    return replace(item, graph=item.graph.regauge(2 * math.pi * uniform(len(level))))


def _turned_mesh(
    item: Item, settings: Augmentation, generator: torch.Generator, targets: Sequence[Quantity]
) -> Item:
    """A mesh network reads the file's own coordinates, which change only if that was asked for."""
    mesh, values = item.graph.mesh, item.truth.values
    if mesh is None or not (settings.rotate or settings.mirror):
        return item
    draw = torch.randn(1, 5, generator=generator, device=mesh.vertices.device)
    matrix = torch.eye(3, device=draw.device)
    if settings.rotate:
        real, axis = normalize(draw[:, :4]).split([1, 3], dim=1)
        matrix = _rotate(matrix[None], axis, 2 * real.clamp(-1, 1).acos())[0]
    if settings.mirror and draw[0, 4] < 0:
        matrix = matrix * matrix.new_tensor([-1, 1, 1])
        mesh = replace(mesh, triangles=mesh.triangles.flip(1))
    if targets:
        parts = [values[:, s] @ matrix.T if x.turns else values[:, s] for x, s in spans(targets)]
        values = torch.cat(parts, dim=1)
    graph = replace(item.graph, mesh=mesh.turn(matrix))
    return replace(item, graph=graph, truth=item.truth._replace(values=values))


def _with_vectors(item: Item, moved: Graph, side: Tensor, targets: Sequence[Quantity]) -> Item:
    """The item on its moved graph. Vectors keep their coordinates, but for a mirror's flip."""
    one = torch.ones_like(side)
    matrices = moved.frames.mT @ (item.graph.frames * torch.stack([one, side, one], 1)[:, :, None])
    item = replace(item, graph=moved.turn_vectors(matrices))
    if item.points is None:
        return item
    values = item.truth.values
    if any(x.turns for x in targets):
        first = torch.searchsorted(item.row, torch.arange(len(values), device=values.device))
        own = matrices[item.points.nearest[item.column[first]]]
        parts = [turned(values[:, s], own) if x.turns else values[:, s] for x, s in spans(targets)]
        values = torch.cat(parts, dim=1)
    return replace(
        item, points=item.points.turn(matrices), truth=item.truth._replace(values=values)
    )


def _rotate(vectors: Tensor, axis: Tensor, angle: Tensor) -> Tensor:
    """Rodrigues' formula, with one axis and angle for each sample's rows."""
    axis, angle = normalize(axis)[:, None], angle[:, None]
    across = cross(axis, vectors)
    return vectors + angle.sin() * across + (1 - angle.cos()) * cross(axis, across)


def scale_and_mirror(graph: Graph, scale: Tensor, side: Tensor) -> Graph:
    """Scale each mesh, and reflect x where its `side` is −1. Neighbourhoods keep their members.

    A reflected frame is left-handed, so its second axis is reversed, and every angle with it.
    """

    def changed(level: Level) -> Level:
        mesh = level.mesh_index.index_select(0, level.centre)
        factor = torch.stack([scale, scale * side], dim=1).index_select(0, mesh)
        angle = level.transport_angle * side.index_select(0, mesh)
        return replace(level, log_map=level.log_map * factor, transport_angle=angle)

    if (pairs := graph.pairs) is not None:
        pairs = replace(
            pairs,
            distance=pairs.distance * scale[:, None, None],
            direction_angle=pairs.direction_angle * side[:, None, None],
            transport_angle=pairs.transport_angle * side[:, None, None],
        )
    sign = side[graph.fine.mesh_index]
    one = torch.ones_like(sign)
    reflect, reverse = torch.stack([sign, one, one], 1), torch.stack([one, sign, one], 1)
    return replace(
        graph,
        fine=changed(graph.fine),
        coarse=changed(graph.coarse),
        pairs=pairs,
        parent_angle=graph.parent_angle * sign,
        positions=graph.positions * reflect * scale[graph.fine.mesh_index, None],
        frames=graph.frames * reflect[:, None] * reverse[:, :, None],
    )
