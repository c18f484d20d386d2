"""The kernels of the fused attention, forward and backward. Only α is stored per edge.

Each thread takes a run of centres, and has a `scratch` of its own that starts as zeros.
"""

from collections.abc import Sequence

from get_core._support.simd import (
    Array,
    Index,
    Sum,
    Value,
    loop,
    number,
    repeat,
    smaller,
    splat,
)
from get_core.kernels.cpu.algebra import Matrix, multiply
from get_core.kernels.cpu.launch import LANES, whole_vectors
from get_core.kernels.cpu.rows import Shape, means, places, waves
from get_core.kernels.cpu.scores import Inputs, pull_back, score

TILE = 40
"""Edges whose transported values fit the first-level cache together."""
_UNROLLED = 8
"""The most vectors of a row that are written out one by one."""


def scratch_size(s: Shape, capacity: int) -> int:
    """`capacity` is the largest neighbourhood, in whole vectors."""
    rows = s.heads * s.terms
    return (rows + TILE) * s.row + whole_vectors(TILE * rows) + s.heads * capacity


def _divide(s: Shape, scratch: Array, thread: Value, capacity: Value) -> tuple[Array, ...]:
    """A row for each head and term, a tile of rows, their factors, and each head's edges."""
    rows = s.heads * s.terms
    sums = scratch + thread * (capacity * s.heads + scratch_size(s, 0))
    tile = sums + rows * s.row
    mixing = tile + TILE * s.row
    return sums, tile, mixing, mixing + whole_vectors(TILE * rows)


def forward(
    s: Shape,
    thread: Value,
    shares: Array,
    samples: Value,
    scratch: Array,
    capacity: Value,
    moments: Array,
    attention: Array,
    totals: Array,
    *inputs: Array,
) -> None:
    x, rows = Inputs(*inputs), s.heads * s.terms
    sums, tile, mixing, scores = _divide(s, scratch, thread, capacity)
    for centre in loop(shares[thread], shares[thread + 1]):
        start, stop = x.offsets[centre], x.offsets[centre + 1]
        for head in repeat(s.heads):
            totals[centre * s.heads + head] = score(s, x, centre, head, scores + capacity * head)
        inverses = [number(1) / totals[centre * s.heads + h] for h in range(s.heads)]
        for at in loop(0, rows * s.row, LANES):
            sums[at] = splat(0, LANES)
        for first in loop(start, stop, TILE):
            count = smaller(stop - first, TILE)
            for i in loop(0, count):
                edge = first + i
                _fetch_ahead(s, x, edge, stop, x.values)
                _transport(s, x, edge, tile + i * s.row)
                terms = x.monomials.load(edge * s.terms, s.terms)
                for head, inverse in enumerate(inverses):
                    alpha = scores[capacity * head + (edge - start)] * inverse
                    attention[edge * s.heads + head] = alpha
                    mixing[i * rows + head * s.terms] = terms * alpha
            factors, sizes = Matrix(mixing, rows).transposed, (rows, count, s.row)
            multiply(Matrix(sums, s.row), factors, Matrix(tile, s.row), sizes, add=True)
        for head in repeat(s.heads):
            for term in repeat(s.terms):
                source = sums + (head * s.terms + term) * s.row
                target = moments + _moment(s, samples, centre, head, term)
                for here, there, width in places(s, s.fields):
                    target[there] = source.load(here, width)


def _moment(s: Shape, samples: Value, centre: Value, head: Index, term: Index) -> Value:
    return ((samples * head + centre) * s.terms + term) * (s.order * s.fields)


def _fetch_ahead(s: Shape, x: Inputs, edge: Value, stop: Value, *tables: Array) -> None:
    """Ask for the rows of the neighbour after next, which the CPU cannot foresee."""
    offset = x.neighbour[smaller(edge + 2, stop - 1)] * s.row
    for table in tables:
        for at in range(0, min(s.row, 256), 16):
            table.prefetch(offset + at)


def _transport(s: Shape, x: Inputs, edge: Value, out: Array) -> None:
    row = x.values + x.neighbour[edge] * s.row
    for at, cos, sin in waves(s, x.turns + edge * (s.order - 1), _UNROLLED):
        a, b = row.load(at, LANES), row.load(at + s.plane, LANES)
        out[at], out[at + s.plane] = cos * a - sin * b, sin * a + cos * b
    for at in means(s, _UNROLLED):
        out[at] = row.load(at, LANES)


def backward(
    s: Shape,
    thread: Value,
    shares: Array,
    samples: Value,
    scratch: Array,
    capacity: Value,
    upstream: Array,
    attention: Array,
    totals: Array,
    value_gradients: Array,
    query_gradients: Array,
    packed_gradient: Array,
    *inputs: Array,
) -> None:
    """Neighbourhoods overlap, so each thread has its own gradients of values and queries."""
    x = Inputs(*inputs)
    pulls, _, mean_slopes, slopes = _divide(s, scratch, thread, capacity)
    values = value_gradients + thread * samples * s.row
    queries = query_gradients + thread * samples * (s.heads * s.query)
    for centre in loop(shares[thread], shares[thread + 1]):
        for head in repeat(s.heads):
            for term in repeat(s.terms):
                source = upstream + _moment(s, samples, centre, head, term)
                target = pulls + (head * s.terms + term) * s.row
                for here, there, width in places(s, s.fields):
                    target[here] = source.load(there, width)
        start, stop = x.offsets[centre], x.offsets[centre + 1]
        sums = [Sum(number(0)) for _ in range(s.heads)]
        for edge in loop(start, stop):
            _fetch_ahead(s, x, edge, stop, x.values, values)
            alphas = [attention[edge * s.heads + head] for head in range(s.heads)]
            for head, slope in enumerate(_spread(s, x, edge, alphas, pulls, values)):
                slopes[capacity * head + (edge - start)] = slope
                sums[head].add(alphas[head] * slope)
        for head, mean in enumerate(sums):
            mean_slopes[head] = mean.value
        for head in repeat(s.heads):
            own = slopes + capacity * head, mean_slopes[head], totals[centre * s.heads + head]
            pull_back(s, x, centre, head, *own, queries, packed_gradient)


def _spread(
    s: Shape, x: Inputs, edge: Value, alphas: Sequence[Value], pulls: Array, gradients: Array
) -> list[Value]:
    """Add an edge's share to the gradient of its neighbour's values, and return each ∂L/∂α."""
    offset = x.neighbour[edge] * s.row
    row, out = x.values + offset, gradients + offset
    terms = [x.monomials[edge * s.terms + term] for term in range(1, s.terms)]  # The first is 1.
    slopes = [Sum(splat(0, LANES)) for _ in alphas]

    def gradient(at: Index, value: Value) -> Value:
        """Of one vector of the transported values."""
        shares = []
        for head, (alpha, slope) in enumerate(zip(alphas, slopes, strict=True)):
            own = pulls + at + head * s.terms * s.row
            pull = own.load(0, LANES)
            for term, factor in enumerate(terms, 1):
                pull += own.load(term * s.row, LANES) * factor
            slope.add(pull * value)
            shares.append(pull * alpha)
        return sum(shares[1:], shares[0])

    unrolled = _UNROLLED if s.heads * s.terms <= 24 else 1
    for at, cos, sin in waves(s, x.turns + edge * (s.order - 1), unrolled):
        a, b = row.load(at, LANES), row.load(at + s.plane, LANES)
        a, b = gradient(at, cos * a - sin * b), gradient(at + s.plane, sin * a + cos * b)
        out[at] = out.load(at, LANES) + cos * a + sin * b
        out[at + s.plane] = out.load(at + s.plane, LANES) + cos * b - sin * a
    for at in means(s, unrolled):
        out.add(at, gradient(at, row.load(at, LANES)))
    return [slope.value.total() for slope in slopes]
