"""The kernels that standardise each field over a mesh. Each thread takes whole meshes."""

from collections.abc import Iterator
from typing import NamedTuple

from get_core.kernels.cpu.language import Array, Index, Sum, Value, loop, number, pieces, splat
from get_core.kernels.cpu.launch import LANES

VARIANCE_FLOOR = 1e-5


class Shape(NamedTuple):
    order: int
    fields: int


class _Run(NamedTuple):
    """Some neighbouring fields of one mesh."""

    s: Shape
    mesh: Value
    start: Value
    stop: Value
    field: Index
    width: int
    share: Value
    """Turns a sample's weight into the share of one of its directions in the mesh's mean."""

    def samples(self) -> Iterator[tuple[Value, list[Value]]]:
        """Each sample, and the place of each of its directions."""
        for sample in loop(self.start, self.stop):
            first = sample * (self.s.order * self.s.fields) + self.field
            yield sample, [first + d * self.s.fields for d in range(self.s.order)]

    def slot(self, row: int) -> Value:
        """Its place in an array of meshes × 2 × fields."""
        return (self.mesh * 2 + row) * self.s.fields + self.field


def _runs(
    s: Shape, thread: Value, threads: Value, meshes: Value, starts: Array, weight: Array
) -> Iterator[_Run]:
    for mesh in loop(meshes * thread // threads, meshes * (thread + 1) // threads):
        start, stop, total = starts[mesh], starts[mesh + 1], Sum(number(0))
        for sample in loop(start, stop):
            total.add(weight[sample])
        for field, width in pieces(s.fields, LANES):
            yield _Run(s, mesh, start, stop, field, width, number(1 / s.order) / total.value)


def _added(terms: list[Value]) -> Value:
    return sum(terms[1:], terms[0])


def forward(
    s: Shape,
    thread: Value,
    threads: Value,
    meshes: Value,
    starts: Array,
    weight: Array,
    features: Array,
    gain: Array,
    statistics: Array,
    bias: Array,
    out: Array,
) -> None:
    """The `statistics` are each field's mean, and one over its deviation."""
    for run in _runs(s, thread, threads, meshes, starts, weight):
        width = run.width
        first, second = Sum(splat(0, width)), Sum(splat(0, width))
        for sample, places in run.samples():
            first.add(_added([features.load(at, width) for at in places]) * weight[sample])
        mean = first.value * run.share
        for sample, places in run.samples():
            centred = [features.load(at, width) - mean for at in places]
            second.add(_added([x * x for x in centred]) * weight[sample])
        inverse = number(1) / (second.value * run.share + VARIANCE_FLOOR).sqrt()
        statistics[run.slot(0)], statistics[run.slot(1)] = mean, inverse
        scale, shift = gain.load(run.field, width) * inverse, bias.load(run.field, width)
        for _, places in run.samples():
            for at in places:
                out[at] = (features.load(at, width) - mean) * scale + shift


def backward(
    s: Shape,
    thread: Value,
    threads: Value,
    meshes: Value,
    starts: Array,
    weight: Array,
    features: Array,
    gain: Array,
    statistics: Array,
    upstream: Array,
    gradient: Array,
    sums: Array,
) -> None:
    """The `sums` are each mesh's gradient of the gain, and of the bias."""
    for run in _runs(s, thread, threads, meshes, starts, weight):
        width = run.width
        mean, inverse = (statistics.load(run.slot(row), width) for row in range(2))
        along, plain = Sum(splat(0, width)), Sum(splat(0, width))
        for _, places in run.samples():
            pulls = [upstream.load(at, width) for at in places]
            centred = [features.load(at, width) - mean for at in places]
            along.add(_added([pull * x for pull, x in zip(pulls, centred, strict=True)]))
            plain.add(_added(pulls))
        of_gain, of_bias = along.value * inverse, plain.value
        sums[run.slot(0)], sums[run.slot(1)] = of_gain, of_bias
        scale, slope = gain.load(run.field, width) * inverse, of_gain * inverse
        for sample, places in run.samples():
            share = weight[sample] * run.share
            for at in places:
                through = (features.load(at, width) - mean) * slope + of_bias
                gradient[at] = (upstream.load(at, width) - through * share) * scale
