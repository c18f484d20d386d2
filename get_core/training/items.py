"""Examples as graphs and targets, ready on the training device."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import torch
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree
from torch import Tensor

from get_core.data import Example
from get_core.geometry import Geometry, Graph, GraphSettings, Points, prepare
from get_core.geometry.build import Sampled
from get_core.geometry.sampling import edge_lengths
from get_core.geometry.values import Tensors, join
from get_core.kernels.sums import weighted_sums
from get_core.mesh import Mesh, as_mesh, triangulate
from get_core.mesh.remesh import deform, subdivide
from get_core.nn import ModelConfig
from get_core.nn.pooling import mesh_means
from get_core.tasks import TASKS
from get_core.tasks.base import Targets, Truth
from get_core.training.objective import Objective
from get_core.training.recipe import Augmentation

TIPS = 5

_shared: WeakKeyDictionary[Sampled, tuple[Graph, Tensor]] = WeakKeyDictionary()
"""Examples that differ only in their signals keep one copy of the edges between them."""


@dataclass(frozen=True, eq=False)
class Item(Tensors):
    """The outputs of element `row` are a weighted sum of the network's rows `column`.

    Those are a mesh network's own, the `points`, or else the samples. `weight` is empty if the
    network's output already has one row for each element.
    """

    names: tuple[str, ...]
    graph: Graph
    points: Points | None
    reach: Float[Tensor, "samples tips"]
    """The distance from each of the first samples, which lie at the tips of the shape."""
    row: Int[Tensor, " entries"]
    column: Int[Tensor, " entries"]
    weight: Float[Tensor, " entries"]
    truth: Truth

    def run(self, network: Callable[..., Tensor]) -> Float[Tensor, "elements outputs"]:
        # A copy of the graph, so that no table of its edges outlives the pass.
        graph = self.graph.to()
        rows = network(graph) if self.points is None else network(graph, self.points)
        if not len(self.weight):
            if graph.mesh is not None:
                return rows[:1]
            votes = len(rows) == len(graph.fine)
            return mesh_means(rows, graph.fine, area_weights=True) if votes else rows
        return weighted_sums(rows, self.row, self.column, self.weight, len(self.truth.values))

    @staticmethod
    def batch(items: Sequence["Item"]) -> "Item":
        """The items may have been packed."""
        if len(items) == 1:
            return items[0].to(torch.float32)
        samples = [len(x.reach) for x in items]
        points = [x.points for x in items if x.points is not None]
        return Item(
            names=tuple(name for x in items for name in x.names),
            graph=Graph.batch([x.graph for x in items]),
            points=Points.batch(points, samples) if points else None,
            reach=join([x.reach for x in items]),
            row=join([x.row for x in items], [len(x.truth.values) for x in items]),
            column=join([x.column for x in items], [len(x) for x in points] or samples),
            weight=join([x.weight for x in items]),
            truth=Truth(*map(join, zip(*(x.truth for x in items), strict=True))),
        ).to(torch.float32)


def remeshed(
    base: Geometry, vertices: np.ndarray, faces: np.ndarray, settings: GraphSettings
) -> Geometry:
    """The geometry of a copy whose first vertices are `base`'s, read out on `base`'s file."""
    # A copy has lost its floor and got its skin already, and its vertices must stay as they are.
    copy = prepare(as_mesh((vertices, faces)), replace(settings, skin=False, drop_floor=False))
    old = len(base.surface.vertices)
    nearest = KDTree(vertices[:old]).query(vertices[copy.surface.file_vertex])[1]
    surface = replace(
        copy.surface,
        to_file=base.surface.to_file @ copy.surface.to_file[:old],
        file_vertex=base.surface.file_vertex[nearest],
        left_out=base.surface.left_out,
    )
    return replace(copy, mesh=base.mesh, surface=surface)


def varied(base: Geometry, how: Augmentation, rng: np.random.Generator) -> Geometry:
    """A deformed copy, and for a coarse mesh most often a finer one, sampled anew."""
    vertices, faces, settings = base.surface.vertices, base.surface.faces, base.settings
    vertices = deform(vertices, faces, how.deform or 0, rng)
    most = min(settings.samples, 4 * len(vertices))
    if len(vertices) < 2 * settings.samples and rng.random() < 0.75:
        smooth = rng.uniform(0.3, 1.3)
        for _ in range(1 + rng.integers(how.subdivisions)):
            vertices, faces = subdivide(vertices, faces, smooth)
    samples = max(256, round(most * rng.uniform(0.4, 1)))
    return remeshed(base, vertices, faces, replace(settings, samples=samples))


def _from_triangles(mesh: Mesh, readout: csr_array, targets: Targets) -> csr_array:
    """For a network with a row for each triangle, as `FileMesh` carries those to the elements."""
    triangles, face = triangulate(mesh)

    def means(group: np.ndarray, member: np.ndarray, count: int) -> csr_array:
        shares = 1 / np.bincount(group)[group]
        return csr_array((shares, (group, member)), shape=(count, len(triangles)))

    every = np.arange(len(triangles))
    if targets.elements is not None and targets.elements[0] == "faces":
        return means(face, every, mesh.face_count)[targets.elements[1]]
    return readout @ means(triangles.ravel(), every.repeat(3), mesh.vertex_count)


def make_item(
    config: ModelConfig,
    example: Example,
    geometry: Geometry,
    device: torch.device,
    objective: Objective | None = None,
) -> Item:
    geometry = geometry.with_inputs(config.input_spec)
    surface, sampled, points = geometry.surface, geometry.sampled, None
    targets = TASKS[config.task].targets(example, geometry, config)
    if objective is not None:
        targets = objective.weighted(targets, geometry.mesh)
    readout, values, weight = targets.readout, targets.values, targets.weight
    if readout is None:
        readout = csr_array((0, 0))
    elif config.gives == "faces":
        readout = _from_triangles(geometry.mesh, readout, targets)
    elif config.reads == "mesh":
        pass  # Its rows are the file's vertices already.
    elif config.detail and geometry.inputs:
        used = np.unique(readout.indices)
        readout, points = readout[:, used], geometry.inputs.points(used).to(device, torch.float32)
    else:
        readout = readout @ surface.to_file @ sampled.lift
    entries = readout.tocoo()

    def tensor(array: np.ndarray) -> Tensor:
        dtype = torch.float32 if array.dtype.kind == "f" else torch.int64
        return torch.as_tensor(array, dtype=dtype, device=device)

    if (shared := _shared.get(sampled)) is None or shared[1].device != tensor(weight).device:
        lengths = edge_lengths(surface.vertices, surface.faces)
        reach = dijkstra(lengths, indices=np.resize(sampled.samples, TIPS))[:, sampled.samples].T
        shared = sampled.graph.to(device, torch.float32), tensor(reach.clip(max=1e3))
        _shared[sampled] = shared
    shape, reach = shared
    graph = geometry.graph
    if not config.combed:  # Combing has changed the edges.
        graph = replace(graph, fine=shape.fine, coarse=shape.coarse, pairs=shape.pairs)
    return Item(
        names=(example.name,),
        graph=graph.to(device, torch.float32),
        points=points,
        reach=reach,
        row=tensor(entries.row),
        column=tensor(entries.col),
        weight=tensor(entries.data),
        truth=Truth(tensor(values), tensor(weight)),
    )
