"""The kernels that standardise each field over a mesh. Each thread takes whole meshes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from get_core._support.simd import Array, Index, Sum, Value, loop, pieces, smaller, splat
from get_core.kernels.cpu.launch import LANES

VARIANCE_FLOOR = 1e-5
_GROUP = 32
"""Samples that are added up apart, which keeps the rounding of a long sum small."""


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

    def places(self, sample: Value) -> list[Value]:
        """Of each direction."""
        first = sample * (self.s.order * self.s.fields) + self.field
        return [first + d * self.s.fields for d in range(self.s.order)]

    def total(self, term: Callable[[Value, Value], Value]) -> Value:
        """The sum over all directions of all samples. A `term` gets the sample and the place."""
        whole = Sum(splat(0, self.width))
        for first in loop(self.start, self.stop, _GROUP):
            group = Sum(splat(0, self.width))
            for sample in loop(first, smaller(first + _GROUP, self.stop)):
                terms = [term(sample, at) for at in self.places(sample)]
                group.add(sum(terms[1:], terms[0]))
            whole.add(group.value)
        return whole.value

    def slot(self, row: int) -> Value:
        """Its place in an array of meshes × 2 × fields."""
        return (self.mesh * 2 + row) * self.s.fields + self.field


def _runs(s: Shape, thread: Value, threads: Value, meshes: Value, starts: Array) -> Iterator[_Run]:
    for mesh in loop(meshes * thread // threads, meshes * (thread + 1) // threads):
        for field, width in pieces(s.fields, LANES):
            yield _Run(s, mesh, starts[mesh], starts[mesh + 1], field, width)


def forward(
    s: Shape, thread: Value, threads: Value, meshes: Value, starts: Array, *arrays: Array
) -> None:
    for run in _runs(s, thread, threads, meshes, starts):
        _forward(run, *arrays)


def backward(
    s: Shape, thread: Value, threads: Value, meshes: Value, starts: Array, *arrays: Array
) -> None:
    for run in _runs(s, thread, threads, meshes, starts):
        _backward(run, *arrays)


def _forward(
    run: _Run,
    weight: Array,
    features: Array,
    gain: Array,
    statistics: Array,
    bias: Array,
    out: Array,
) -> None:
    """The `statistics` are each field's mean, and one over its deviation."""
    width, area = run.width, run.total(lambda sample, _: weight[sample])
    mean = run.total(lambda sample, at: features.load(at, width) * weight[sample]) / area

    def centred(at: Value) -> Value:
        return features.load(at, width) - mean

    variance = run.total(lambda sample, at: centred(at) * centred(at) * weight[sample]) / area
    inverse = splat(1, width) / (variance + VARIANCE_FLOOR).sqrt()
    statistics[run.slot(0)], statistics[run.slot(1)] = mean, inverse
    scale, shift = gain.load(run.field, width) * inverse, bias.load(run.field, width)
    for sample in loop(run.start, run.stop):
        for at in run.places(sample):
            out[at] = centred(at) * scale + shift


def _backward(
    run: _Run,
    weight: Array,
    features: Array,
    gain: Array,
    statistics: Array,
    upstream: Array,
    gradient: Array,
    sums: Array,
) -> None:
    """The `sums` are each mesh's gradient of the gain, and of the bias."""
    width, area = run.width, run.total(lambda sample, _: weight[sample])
    mean, inverse = (statistics.load(run.slot(row), width) for row in range(2))

    def centred(at: Value) -> Value:
        return features.load(at, width) - mean

    of_gain = run.total(lambda _, at: upstream.load(at, width) * centred(at)) * inverse
    of_bias = run.total(lambda _, at: upstream.load(at, width))
    sums[run.slot(0)], sums[run.slot(1)] = of_gain, of_bias
    scale = gain.load(run.field, width) * inverse
    slope, offset = of_gain * inverse / area, of_bias / area
    for sample in loop(run.start, run.stop):
        for at in run.places(sample):
            through = (centred(at) * slope + offset) * weight[sample]
            gradient[at] = (upstream.load(at, width) - through) * scale
