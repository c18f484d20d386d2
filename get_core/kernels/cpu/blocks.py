"""The kernels that apply an equivariant linear map, block by block (`groups.couplings`).

Each thread takes a run of samples, and has a `scratch` of its own that starts as zeros.
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from get_core._support.simd import (
    INDEX,
    Array,
    Index,
    Sum,
    Value,
    loop,
    number,
    pieces,
    repeat,
    smaller,
    splat,
)
from get_core.groups import fourier_matrix
from get_core.groups.couplings import Couplings, couplings
from get_core.kernels.cpu.algebra import Matrix, combine, multiply, to_directions, to_spectrum
from get_core.kernels.cpu.launch import LANES, whole_vectors

BATCH = 12
"""Samples that are multiplied together."""


class Shape(NamedTuple):
    order: int
    degree: int
    exact: bool
    heads: int
    fields: int
    outputs: int
    """The fields that each head makes."""
    from_spectrum: bool
    to_spectrum: bool

    @property
    def couplings(self) -> Couplings:
        return couplings(self.order, self.degree, self.exact)

    @property
    def blocks(self) -> int:
        return self.order // 2 + 1

    @property
    def moments(self) -> int:
        """Of one head and sample."""
        return self.couplings.reading.shape[2] * self.fields

    @property
    def depth(self) -> int:
        """The inputs of a block: combinations × fields, padded to whole vectors."""
        return whole_vectors(max(max(self.couplings.counts) * self.fields, self.one + 1))

    @property
    def width(self) -> int:
        """The outputs of a block: parts × fields, padded to whole vectors."""
        return whole_vectors(2 * self.outputs)

    @property
    def one(self) -> int:
        """The input of block 0, after its own, that is always 1. Its weights are the bias."""
        return self.couplings.counts[0] * self.fields

    @property
    def scratch(self) -> int:
        return BATCH * self.blocks * (self.depth + self.width)

    def used(self) -> Iterator[tuple[Index, int, int]]:
        """Each block's number, and the inputs and outputs that it really has.

        Blocks of one size share a loop, which spares the compiler.
        """
        yield 0, self.one + 1, self.outputs
        first = 1
        for count, alike in groupby(self.couplings.counts[1:]):
            length = len(list(alike))
            for k in repeat(length):
                yield k + first, count * self.fields, 2 * self.outputs
            first += length

    def place(self, n: int) -> int:
        """Where the spectrum's entry `n` begins among the blocks' outputs."""
        return (n + 1) // 2 * self.width + (self.outputs if n and n % 2 == 0 else 0)


def _divide(s: Shape, scratch: Array, thread: Value) -> tuple[Matrix, Matrix]:
    """The blocks' inputs and outputs, with a row for each sample of a batch."""
    own, size = scratch + thread * s.scratch, s.blocks * s.depth
    return Matrix(own, size), Matrix(own + BATCH * size, s.blocks * s.width)


def _sum(factors: np.ndarray, source: Array, places: np.ndarray, width: int) -> Value:
    used = np.flatnonzero(factors)
    terms = [source.load(int(places[i]), width) for i in used]
    return combine(factors[used].tolist(), terms) if terms else splat(0, width)


def _places(s: Shape) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The matrix from moments to combinations, and where the fields of each of those begin."""
    reading = s.couplings.reading
    if not s.from_spectrum:
        reading = reading @ fourier_matrix(s.order)
    block, combination = np.nonzero(reading.any(2))
    moments = np.arange(reading.shape[2]) * s.fields
    return reading[block, combination], moments, block * s.depth + combination * s.fields


def _map(
    s: Shape, matrix: np.ndarray, source: Array, read: np.ndarray, out: Array, write: np.ndarray
) -> None:
    """A sparse matrix, applied to each field."""
    for field, width in pieces(s.fields, LANES):
        for factors, at in zip(matrix, write.tolist(), strict=True):
            out[field + at] = _sum(factors, source + field, read, width)


def _batches(
    s: Shape, thread: Value, threads: Value, moments: Array, samples: Value, inputs: Matrix
) -> Iterator[tuple[Value, Value, Index]]:
    """Each head, first sample and count, with the blocks' `inputs` filled in."""
    matrix, read, write = _places(s)
    start, stop = samples * thread // threads, samples * (thread + 1) // threads
    for head in loop(0, s.heads):
        for first in loop(start, stop, BATCH):
            count = smaller(stop - first, BATCH)
            for i in loop(0, count):
                source = moments + (head * samples + first + i) * s.moments
                _map(s, matrix, source, read, inputs.start + i * inputs.row_step, write)
                inputs.start[i * inputs.row_step + s.one] = number(1)
            yield head, first, count


def _fetcher(*arrays: Array) -> Callable[[], None]:
    """Each call asks for the next 32 bytes of these, so that they arrive during a product."""
    offset = Sum(Value(INDEX(0)))

    def fetch() -> None:
        for array in arrays:
            array.prefetch(offset.value)
        offset.add(8)

    return fetch


def forward(
    s: Shape,
    thread: Value,
    threads: Value,
    samples: Value,
    scratch: Array,
    moments: Array,
    weights: Array,
    out: Array,
) -> None:
    """`weights` is heads × blocks × depth × width."""
    inputs, spectra = _divide(s, scratch, thread)
    for head, first, count in _batches(s, thread, threads, moments, samples, inputs):
        fetch = _fetcher(moments + (head * samples + first + BATCH) * s.moments)
        for k, depth, width in s.used():
            block = Matrix(weights + (head * s.blocks + k) * (s.depth * s.width), s.width)
            sizes = BATCH, depth, whole_vectors(width)
            multiply(
                spectra.after(k * s.width), inputs.after(k * s.depth), block, sizes, meanwhile=fetch
            )
        for i in loop(0, count):
            source = spectra.start + i * spectra.row_step
            target = out + ((first + i) * (s.order * s.heads) + head) * s.outputs
            for field, width in pieces(s.outputs, LANES):
                spectrum = [source.load(field + s.place(n), width) for n in range(s.order)]
                for d, value in enumerate(spectrum if s.to_spectrum else to_directions(spectrum)):
                    target[field + d * s.heads * s.outputs] = value


def backward(
    s: Shape,
    thread: Value,
    threads: Value,
    samples: Value,
    scratch: Array,
    moments: Array,
    weights: Array,
    upstream: Array,
    moment_gradient: Array,
    weight_gradients: Array,
) -> None:
    """`weights`, and each thread's gradient of them, are heads × blocks × outputs × depth."""
    inputs, pulls = _divide(s, scratch, thread)
    size, (matrix, write, read) = 2 * s.outputs * s.depth, _places(s)
    gradients = weight_gradients + thread * (s.heads * s.blocks * size)
    for head, first, count in _batches(s, thread, threads, moments, samples, inputs):
        for i in loop(0, count):
            source = upstream + ((first + i) * (s.order * s.heads) + head) * s.outputs
            for field, width in pieces(s.outputs, LANES):
                given = [
                    source.load(field + d * s.heads * s.outputs, width) for d in range(s.order)
                ]
                for n, value in enumerate(given if s.to_spectrum else to_spectrum(given)):
                    pulls.start[i * pulls.row_step + field + s.place(n)] = value
        here = (head * samples + first) * s.moments
        fetch_next, fetch_target = (
            _fetcher(moments + here + BATCH * s.moments),
            _fetcher(moment_gradient + here),
        )
        for k, depth, width in s.used():
            at, columns = (head * s.blocks + k) * size, whole_vectors(depth)
            pull, own = pulls.after(k * s.width), inputs.after(k * s.depth)
            gradient = Matrix(gradients + at, s.depth)
            multiply(
                gradient,
                pull.transposed,
                own,
                (width, count, columns),
                add=True,
                meanwhile=fetch_next,
            )
            # The inputs have served, so their gradient takes their place.
            multiply(
                own,
                pull,
                Matrix(weights + at, s.depth),
                (BATCH, width, columns),
                meanwhile=fetch_target,
            )
        for i in loop(0, count):
            target = moment_gradient + (head * samples + first + i) * s.moments
            _map(s, matrix.T, inputs.start + i * inputs.row_step, read, target, write)
