"""The geometry round the selected sample, over the whole surface."""

import numpy as np

from viewer.jobs.store import Store
from viewer.results import Geodesic, Link, Patch, Source
from viewer.results.surface import Surroundings


def patch(store: Store, source: Source, sample: int) -> Patch:
    loaded = store.load(source)
    samples, solver = loaded.geometry.sampled.samples, loaded.solver
    vertex = int(samples[sample])
    return Patch(solver.log_map(vertex), solver.transport(vertex)[samples])


def geodesics(store: Store, source: Source, sample: int, ends: tuple[int, ...]) -> list[Geodesic]:
    loaded = store.load(source)
    start, *others = loaded.geometry.sampled.samples[[sample, *ends]].tolist()
    return [Geodesic(**vars(loaded.solver.geodesic(start, end))) for end in others]


def link(store: Store, source: Source, sample: int, neighbour: int, log_map: complex) -> Link:
    loaded = store.load(source)
    start, end = loaded.geometry.sampled.samples[[sample, neighbour]].tolist()
    path = loaded.solver.geodesic(start, end)
    walk = loaded.solver.walk(start, log_map)
    return Link(path.points, path.carried, path.turn, path.length, walk)


def surroundings(
    store: Store, source: Source, neighbours: dict[int, tuple[int, complex]], count: int
) -> Surroundings:
    """`neighbours` has, for each sample, the one to link it to and its log map."""
    loaded = store.load(source)
    samples, solver = loaded.geometry.sampled.samples, loaded.solver
    transport = np.array([solver.transport(x)[samples[:count]] for x in samples.tolist()])
    links = {sample: link(store, source, sample, *end) for sample, end in neighbours.items()}
    return Surroundings(transport, links)
