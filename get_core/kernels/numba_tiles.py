"""The steps of the fused CPU attention, each on one tile of a centre's edges.

A tile fits the first-level cache. It holds each neighbour's row of `packed` after transport, with
the centre's keys already added to the queries. Rows are padded to whole vectors. Every step is
inlined into a loop that knows `Sizes` as constants, so that the inner loops unroll.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, njit

from get_core.simd import get, lanes, put, store, total

LANES = 16
TILE = 24
ROWS = 6
"""Monomials handled at once: their accumulators fill twelve of AVX2's sixteen registers."""
load, splat = lanes(float32, LANES)
# Counting references to arrays that all threads share would cost more than the arithmetic.
step = njit(nogil=True, error_model="numpy", forceinline=True, _nrt=False)


class Sizes(NamedTuple):
    order: int
    fields: int
    heads: int
    terms: int
    width: int
    """Fields, queries and keys, padded to whole vectors."""
    directions: int
    """The order, padded to whole vectors."""
    rows: int
    """The terms, padded to a multiple of ROWS."""


class Arrays(NamedTuple):
    packed: np.ndarray
    offsets: np.ndarray
    neighbour: np.ndarray
    weight: np.ndarray
    monomials: np.ndarray
    turns: np.ndarray
    to_directions: np.ndarray
    to_spectrum: np.ndarray


@step
def place_keys(s: Sizes, x: Arrays, centre: int, keys: np.ndarray) -> None:
    for n in range(s.order):
        for h in range(s.heads):
            key = get(x.packed, (centre * s.order + n) * s.width + s.fields + s.heads + h)
            put(keys, n * s.width + s.fields + h, key)


@step
def gather(s: Sizes, x: Arrays, first: int, count: int, keys: np.ndarray, tile: np.ndarray) -> None:
    size, frequencies = s.order * s.width, s.order // 2
    for j in range(count):
        source, target = get(x.neighbour, first + j) * size, j * size
        turn = (first + j) * 2 * frequencies
        for column in range(0, s.width, LANES):
            store(tile, target + column, load(x.packed, source + column) + load(keys, column))
            for k in range(frequencies):
                cos, sin = (
                    splat(get(x.turns, turn + k)),
                    splat(get(x.turns, turn + frequencies + k)),
                )
                i = column + (2 * k + 1) * s.width
                a, b = load(x.packed, source + i), load(x.packed, source + i + s.width)
                store(tile, target + i, load(keys, i) + cos * a - sin * b)
                store(tile, target + i + s.width, load(keys, i + s.width) + sin * a + cos * b)


@step
def change_basis(
    s: Sizes,
    matrix: np.ndarray,
    count: int,
    source: np.ndarray,
    start: int,
    stride: int,
    gap: int,
    out: np.ndarray,
) -> None:
    """out[j] = Σ_n source[start + j · stride + n · gap] · matrix[n], four j at a time."""
    for j in range(0, count, 4):
        for column in range(0, s.directions, LANES):
            a, b, c, d = splat(0), splat(0), splat(0), splat(0)
            for n in range(s.order):
                wave, at = load(matrix, n * s.directions + column), start + j * stride + n * gap
                a += splat(get(source, at)) * wave
                b += splat(get(source, at + stride)) * wave
                c += splat(get(source, at + 2 * stride)) * wave
                d += splat(get(source, at + 3 * stride)) * wave
            at = j * s.directions + column
            store(out, at, a)
            store(out, at + s.directions, b)
            store(out, at + 2 * s.directions, c)
            store(out, at + 3 * s.directions, d)


@step
def accumulate(
    s: Sizes, mixing: np.ndarray, count: int, tile: np.ndarray, sums: np.ndarray, head: int
) -> None:
    """Add mixingᵀ · tile to a head's sums."""
    size = s.order * s.width
    for row in range(0, s.rows, ROWS):
        for column in range(0, size, LANES):
            i = (head * s.rows + row) * size + column
            a, b, c = load(sums, i), load(sums, i + size), load(sums, i + 2 * size)
            d, e, f = load(sums, i + 3 * size), load(sums, i + 4 * size), load(sums, i + 5 * size)
            for j in range(count):
                value, m = load(tile, j * size + column), j * s.rows + row
                a += splat(get(mixing, m)) * value
                b += splat(get(mixing, m + 1)) * value
                c += splat(get(mixing, m + 2)) * value
                d += splat(get(mixing, m + 3)) * value
                e += splat(get(mixing, m + 4)) * value
                f += splat(get(mixing, m + 5)) * value
            store(sums, i, a)
            store(sums, i + size, b)
            store(sums, i + 2 * size, c)
            store(sums, i + 3 * size, d)
            store(sums, i + 4 * size, e)
            store(sums, i + 5 * size, f)


@step
def spread(
    s: Sizes,
    x: Arrays,
    first: int,
    count: int,
    attention: np.ndarray,
    upstream: np.ndarray,
    tile: np.ndarray,
    grads: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Find the gradient of the tile's values, and of each α."""
    size, last = s.order * s.width, s.terms - 1
    for h in range(s.heads):
        for j in range(count):
            edge = first + j
            alpha, dot = splat(get(attention, edge * s.heads + h)), splat(0)
            for row in range(0, s.terms, ROWS):
                # Rows past the last term are zero in `upstream`, so any finite factor will do.
                m, at = x.monomials, edge * s.terms
                a, b = splat(get(m, at + row)), splat(get(m, at + min(row + 1, last)))
                c = splat(get(m, at + min(row + 2, last)))
                d = splat(get(m, at + min(row + 3, last)))
                e = splat(get(m, at + min(row + 4, last)))
                f = splat(get(m, at + min(row + 5, last)))
                for column in range(0, size, LANES):
                    i, here = (h * s.rows + row) * size + column, j * size + column
                    one = a * load(upstream, i) + b * load(upstream, i + size)
                    two = c * load(upstream, i + 2 * size) + d * load(upstream, i + 3 * size)
                    one += e * load(upstream, i + 4 * size)
                    pull = one + (two + f * load(upstream, i + 5 * size))
                    dot += pull * load(tile, here)
                    pull = alpha * pull
                    store(grads, here, load(grads, here) + pull if h or row else pull)
            put(slopes, h * TILE + j, total(dot))


@step
def scatter(
    s: Sizes, x: Arrays, first: int, count: int, grads: np.ndarray, out: np.ndarray
) -> None:
    """Transport the tile's gradients back to the neighbours."""
    size, frequencies = s.order * s.width, s.order // 2
    for j in range(count):
        source, target = j * size, get(x.neighbour, first + j) * size
        turn = (first + j) * 2 * frequencies
        for column in range(0, s.width, LANES):
            store(out, target + column, load(out, target + column) + load(grads, source + column))
            for k in range(frequencies):
                cos, sin = (
                    splat(get(x.turns, turn + k)),
                    splat(get(x.turns, turn + frequencies + k)),
                )
                i = column + (2 * k + 1) * s.width
                a, b = load(grads, source + i), load(grads, source + i + s.width)
                i += target
                store(out, i, load(out, i) + cos * a + sin * b)
                store(out, i + s.width, load(out, i + s.width) - sin * a + cos * b)
