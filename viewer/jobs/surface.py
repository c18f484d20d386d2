"""The geometry round the selected sample, over the whole surface."""

from viewer.jobs.bench import Bench
from viewer.results import Link, Patch, Source


def patch(bench: Bench, source: Source, sample: int) -> Patch:
    loaded = bench.load(source)
    samples, solver = loaded.geometry.sampled.samples, loaded.solver
    vertex = int(samples[sample])
    return Patch(solver.log_map(vertex), solver.transport(vertex)[samples])


def link(bench: Bench, source: Source, sample: int, neighbour: int, log_map: complex) -> Link:
    loaded = bench.load(source)
    start, end = loaded.geometry.sampled.samples[[sample, neighbour]].tolist()
    path = loaded.solver.geodesic(start, end)
    walk = loaded.solver.walk(start, log_map)
    return Link(path.points, path.carried, path.turn, path.length, walk)
