"""Matrix products, transposes and Fourier transforms that stay in registers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from get_core._support.simd import Array, Index, Sum, Value, loop, pieces, splat
from get_core.groups import fourier_matrix
from get_core.kernels.cpu.launch import LANES, REGISTERS

QUAD = 4
"""Floats that every CPU can shuffle among themselves at once."""


class Matrix(NamedTuple):
    start: Array
    row_step: int
    column_step: int = 1

    def after(self, columns: Index) -> "Matrix":
        return self._replace(start=self.start + columns * self.column_step)

    @property
    def transposed(self) -> "Matrix":
        return Matrix(self.start, self.column_step, self.row_step)


def multiply(
    out: Matrix,
    left: Matrix,
    right: Matrix,
    sizes: tuple[int, Index, int],
    *,
    add: bool = False,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """`sizes` are the rows, the depth and the columns, which must fill whole vectors.

    `meanwhile` writes what else is to be done in each turn of the innermost loop.
    """
    rows, depth, columns = sizes
    room = 3 * REGISTERS // 4
    vectors = min(columns // LANES, room // min(rows, 6))
    for column, width in pieces(columns, vectors * LANES):
        for row, height in pieces(rows, min(room // vectors, 12)):
            corner = out.start + row * out.row_step + column
            places = [(i, j) for i in range(height) for j in range(0, width, LANES)]
            sums = {
                (i, j): Sum(corner.load(i * out.row_step + j, LANES) if add else splat(0, LANES))
                for i, j in places
            }
            for k in loop(0, depth):
                meanwhile()
                factors = left.start + row * left.row_step + k * left.column_step
                line = right.start + k * right.row_step + column
                terms = {j: line.load(j, LANES) for j in range(0, width, LANES)}
                for i, j in places:
                    sums[i, j].add(factors[i * left.row_step] * terms[j])
            for i, j in places:
                corner[i * out.row_step + j] = sums[i, j].value


def load_columns(rows: Sequence[Array], count: int) -> list[Value]:
    """From one row for each lane, a vector for each of the first columns."""
    columns = []
    for start in range(0, count, QUAD):
        width = min(QUAD, count - start)
        quads = [row.load(start, width).lanes([i % width for i in range(QUAD)]) for row in rows]
        columns += _transpose([_join(quads[i::QUAD]) for i in range(QUAD)])[:width]
    return columns


def add_columns(rows: Sequence[Array], columns: Sequence[Value]) -> None:
    """The reverse of `load_columns`, for rows that are padded to whole quads."""
    padded = [*columns, *[splat(0, LANES)] * (-len(columns) % QUAD)]
    for start in range(0, len(padded), QUAD):
        turned = _transpose(padded[start : start + QUAD])
        for i, row in enumerate(rows):
            first = i - i % QUAD
            row.add(start, turned[i % QUAD].lanes(range(first, first + QUAD)))


def _join(vectors: Sequence[Value]) -> Value:
    if len(vectors) == 1:
        return vectors[0]
    first, second = _join(vectors[: len(vectors) // 2]), _join(vectors[len(vectors) // 2 :])
    return first.lanes(range(2 * first.width), second)


def _transpose(vectors: Sequence[Value]) -> list[Value]:
    """Each 4 × 4 block of four vectors, by interleaving them twice."""
    low = [start + i for start in range(0, LANES, QUAD) for i in (0, LANES, 1, LANES + 1)]
    high = [lane + 2 for lane in low]
    for _ in range(2):
        a, b, c, d = vectors
        vectors = [a.lanes(low, c), a.lanes(high, c), b.lanes(low, d), b.lanes(high, d)]
    return list(vectors)


def combine(factors: Sequence[float], values: Sequence[Value]) -> Value:
    terms = [x * float(factor) for factor, x in zip(factors, values, strict=True)]
    return sum(terms[1:], terms[0])


def to_directions(spectrum: Sequence[Value]) -> list[Value]:
    """Directions d and −d share their cosines, and their sines but for the sign."""
    fourier, even = fourier_matrix(len(spectrum)), [0, *range(1, len(spectrum), 2)]
    directions = list(spectrum)
    for d in range(len(spectrum) // 2 + 1):
        directions[d] = cosines = combine(fourier[even, d].tolist(), [spectrum[n] for n in even])
        if d:
            sines = combine(fourier[2::2, d].tolist(), spectrum[2::2])
            directions[d], directions[-d] = cosines + sines, cosines - sines
    return directions


def to_spectrum(directions: Sequence[Value]) -> list[Value]:
    fourier, half = fourier_matrix(len(directions)), len(directions) // 2 + 1
    sums = [directions[0], *(directions[d] + directions[-d] for d in range(1, half))]
    gaps = [directions[d] - directions[-d] for d in range(1, half)]
    return [
        combine(row[1:half], gaps) if n and n % 2 == 0 else combine(row[:half], sums)
        for n, row in enumerate(fourier.tolist())
    ]
