"""Examples as graphs and targets, ready on the training device."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import torch
from jaxtyping import Float, Int, Shaped
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from torch import Tensor

from get_core.data import Example
from get_core.geometry import Geometry, Graph, GraphSettings, prepare
from get_core.geometry.sampling import edge_lengths
from get_core.mesh import as_mesh
from get_core.mesh.remesh import deform, subdivide
from get_core.tasks import Task
from get_core.training.recipe import Augmentation

TIPS = 5


@dataclass(frozen=True, eq=False)
class Item:
    """The outputs of element `row` are a weighted sum of those of the samples `column`.

    `weight` is empty if the network's output already has one row for each element.
    """

    names: tuple[str, ...]
    graph: Graph
    reach: Float[Tensor, "samples tips"]
    """The distance from each of the first samples, which lie at the tips of the shape."""
    row: Int[Tensor, " entries"]
    column: Int[Tensor, " entries"]
    weight: Float[Tensor, " entries"]
    target: Shaped[Tensor, "elements ..."]

    def read(self, logits: Tensor) -> Float[Tensor, "elements classes"]:
        if not len(self.weight):
            return logits
        terms = logits.index_select(0, self.column) * self.weight[:, None]
        return logits.new_zeros(len(self.target), logits.shape[1]).index_add_(0, self.row, terms)

    @staticmethod
    def batch(items: Sequence["Item"]) -> "Item":
        rows = accumulate([0, *(len(x.target) for x in items)])
        columns = accumulate([0, *(len(x.reach) for x in items)])
        return Item(
            names=tuple(name for x in items for name in x.names),
            graph=Graph.batch([x.graph for x in items]),
            reach=torch.cat([x.reach for x in items]),
            row=torch.cat([x.row + shift for x, shift in zip(items, rows, strict=False)]),
            column=torch.cat([x.column + shift for x, shift in zip(items, columns, strict=False)]),
            weight=torch.cat([x.weight for x in items]),
            target=torch.cat([x.target for x in items]),
        )


def remeshed(
    base: Geometry, vertices: np.ndarray, faces: np.ndarray, settings: GraphSettings
) -> Geometry:
    """The geometry of a copy whose first vertices are `base`'s, read out on `base`'s file."""
    # A copy has lost its floor and got its skin already, and its vertices must stay as they are.
    copy = prepare(as_mesh((vertices, faces)), replace(settings, skin=False, drop_floor=False))
    to_file = base.surface.to_file @ copy.surface.to_file[: len(base.surface.vertices)]
    return replace(copy, mesh=base.mesh, surface=replace(copy.surface, to_file=to_file))


def varied(base: Geometry, how: Augmentation, rng: np.random.Generator) -> Geometry:
    """A deformed copy, and for a coarse mesh most often a finer one, sampled anew."""
    vertices, faces, settings = base.surface.vertices, base.surface.faces, base.settings
    vertices = deform(vertices, faces, how.deform, rng)
    most = min(settings.samples, 4 * len(vertices))
    if len(vertices) < 2 * settings.samples and rng.random() < 0.75:
        smooth = rng.uniform(0.3, 1.3)
        for _ in range(1 + rng.integers(how.subdivisions)):
            vertices, faces = subdivide(vertices, faces, smooth)
    samples = max(256, round(most * rng.uniform(0.4, 1)))
    return remeshed(base, vertices, faces, replace(settings, samples=samples))


def make_item(task: Task, example: Example, geometry: Geometry, device: torch.device) -> Item:
    surface, samples = geometry.surface, geometry.sampled.samples
    readout, target = task.targets(example, geometry)
    entries = (csr_array((0, 0)) if readout is None else readout).tocoo()
    tips = np.resize(samples, TIPS)
    reach = dijkstra(edge_lengths(surface.vertices, surface.faces), indices=tips)[:, samples].T

    def tensor(array: np.ndarray, dtype: torch.dtype) -> Tensor:
        return torch.as_tensor(array, dtype=dtype, device=device)

    return Item(
        names=(example.name,),
        graph=geometry.graph.to(device, torch.float32),
        reach=tensor(reach.clip(max=1e3), torch.float32),
        row=tensor(entries.row, torch.int64),
        column=tensor(entries.col, torch.int64),
        weight=tensor(entries.data, torch.float32),
        target=torch.as_tensor(target, device=device),
    )
