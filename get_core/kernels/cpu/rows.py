"""How the attention kernels lay out each sample's values and queries.

A row of values has the cosine parts of all frequencies, then the sine parts, then the means, each
padded to whole vectors. So transport turns one whole vector against another. Each head's query is
padded to whole quads.
"""

from collections.abc import Iterator
from typing import NamedTuple

from get_core._support.simd import Array, Index, Value, loop, pieces, repeat, smaller, splat
from get_core.kernels.cpu.algebra import QUAD
from get_core.kernels.cpu.launch import LANES, whole_vectors


class Shape(NamedTuple):
    order: int
    fields: int
    heads: int
    terms: int
    square: bool

    @property
    def frequencies(self) -> int:
        return self.order // 2

    @property
    def width(self) -> int:
        """Of `packed`."""
        return self.fields + 2 * self.heads

    @property
    def quads(self) -> int:
        """That hold one part of one frequency."""
        return -(-self.fields // QUAD)

    @property
    def plane(self) -> int:
        """The floats of all cosine parts."""
        return whole_vectors(self.frequencies * self.quads * QUAD)

    @property
    def row(self) -> int:
        return 2 * self.plane + whole_vectors(self.fields)

    @property
    def query(self) -> int:
        return self.order + -self.order % QUAD

    def place(self, n: int) -> int:
        """Where in a row the fields of the spectrum's entry `n` begin."""
        frequency, sine = divmod(n - 1, 2)
        return sine * self.plane + frequency * self.quads * QUAD if n else 2 * self.plane


def places(s: Shape, step: int) -> Iterator[tuple[Index, Index, int]]:
    """Runs of fields: where they are in a row, where in a spectrum with this step, and how many."""
    for field, count in pieces(s.fields, LANES):
        for n in range(s.order):
            yield field + s.place(n), field + n * step, count


def waves(s: Shape, turn: Array, unrolled: int) -> Iterator[tuple[Index, Value, Value]]:
    """For each vector of cosine parts: its place, and each lane's factors from an edge's `turn`."""

    def factors(numbers: Array, first_quad: Index) -> Value:
        quads = range(LANES // QUAD)
        owners = [smaller((first_quad + i) // s.quads, s.frequencies - 1) for i in quads]
        found = splat(numbers[owners[0]], LANES)
        for i in quads[1:]:
            blend = [*range(i * QUAD), *range(LANES + i * QUAD, 2 * LANES)]
            found = found.lanes(blend, splat(numbers[owners[i]], LANES))
        return found

    for i in repeat(s.plane // LANES, unrolled):
        first_quad = i * (LANES // QUAD)
        yield i * LANES, factors(turn, first_quad), factors(turn + s.frequencies, first_quad)


def means(s: Shape, unrolled: int) -> Iterator[Index]:
    for i in repeat((s.row - 2 * s.plane) // LANES, unrolled):
        yield i * LANES + 2 * s.plane


def arrange(
    s: Shape, thread: Value, shares: Array, packed: Array, values: Array, queries: Array
) -> None:
    """A kernel: from `packed` to this layout."""
    for sample in loop(shares[thread], shares[thread + 1]):
        source, row = packed + sample * (s.order * s.width), values + sample * s.row
        for at in loop(0, s.row, LANES):
            row[at] = splat(0, LANES)
        for here, there, count in places(s, s.width):
            row[here] = source.load(there, count)
        for head in repeat(s.heads):
            query = queries + (sample * s.heads + head) * s.query
            for n in range(s.order):
                query[n] = source[head + (n * s.width + s.fields)]


def collect(
    s: Shape,
    thread: Value,
    shares: Array,
    threads: Value,
    values: Array,
    queries: Array,
    packed: Array,
) -> None:
    """A kernel: add up all threads' gradients, and bring them back to the layout of `packed`."""
    samples, asked = shares[threads], s.heads * s.query
    for sample in loop(shares[thread], shares[thread + 1]):
        target = packed + sample * (s.order * s.width)
        row, query = values + sample * s.row, queries + sample * asked
        for other in loop(1, threads):
            for own, size in ((row, s.row), (query, asked)):
                for at, count in pieces(size, LANES):
                    own.add(at, own.load(other * samples * size + at, count))
        for here, there, count in places(s, s.width):
            target[there] = row.load(here, count)
        for head in repeat(s.heads):
            for n in range(s.order):
                target[head + (n * s.width + s.fields)] = query[head * s.query + n]
