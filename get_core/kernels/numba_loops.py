"""The fused CPU attention loops. Only α is stored per edge.

A centre's edges go through in tiles that fit the first-level cache. A tile holds each neighbour's
row of `packed` after transport, with the centre's keys already added to the queries. Rows are
padded to whole vectors, and all sizes are run-time values, so one compilation serves every model.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, njit, prange

from get_core.simd import lanes, store, total, where_positive

LANES = 16
TILE = 24
ROWS = 6
"""Monomials handled at once: their accumulators fill twelve of AVX2's sixteen registers."""
load, splat = lanes(float32, LANES)
# Counting references to arrays that all threads share would cost more than the arithmetic.
inner = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)


class Problem(NamedTuple):
    packed: np.ndarray
    offsets: np.ndarray
    neighbour: np.ndarray
    weight: np.ndarray
    monomials: np.ndarray
    turns: np.ndarray
    to_directions: np.ndarray
    to_spectrum: np.ndarray
    fields: int
    heads: int
    square: bool
    floor: np.float32


@inner
def _place_keys(x: Problem, centre: int, keys: np.ndarray) -> None:
    for n in range(len(keys)):
        for h in range(x.heads):
            keys[n, x.fields + h] = x.packed[centre, n, x.fields + x.heads + h]


@inner
def _gather(x: Problem, first: int, count: int, keys: np.ndarray, tile: np.ndarray) -> None:
    packed, turns = x.packed, x.turns
    _, order, width = packed.shape
    frequencies = order // 2
    for column in range(0, width, LANES):
        for j in range(count):
            edge = np.uint64(first + j)
            source, target = x.neighbour[edge] * order * width, j * order * width
            store(tile, target + column, load(packed, source + column) + load(keys, column))
            at = column + width
            for k in range(np.uint64(frequencies)):
                cos, sin = splat(turns[edge, 0, k]), splat(turns[edge, 1, k])
                a, b = load(packed, source + at), load(packed, source + at + width)
                store(tile, target + at, load(keys, at) + cos * a - sin * b)
                store(tile, target + at + width, load(keys, at + width) + sin * a + cos * b)
                at += 2 * width


@inner
def _to_directions(x: Problem, count: int, head: int, tile: np.ndarray, out: np.ndarray) -> None:
    """Key + query at the N directions, four edges at a time to hide the latency of the sums."""
    order, padded = x.to_directions.shape
    lane = np.uint64(x.fields + head)
    for column in range(0, padded, LANES):
        for j in range(0, count, 4):
            a, b, c, d = splat(0), splat(0), splat(0), splat(0)
            for n in range(np.uint64(order)):
                wave = load(x.to_directions, np.int64(n) * padded + column)
                a += splat(tile[np.uint64(j), n, lane]) * wave
                b += splat(tile[np.uint64(j + 1), n, lane]) * wave
                c += splat(tile[np.uint64(j + 2), n, lane]) * wave
                d += splat(tile[np.uint64(j + 3), n, lane]) * wave
            store(out, j * padded + column, a)
            store(out, (j + 1) * padded + column, b)
            store(out, (j + 2) * padded + column, c)
            store(out, (j + 3) * padded + column, d)


@inner
def _accumulate(
    mixing: np.ndarray, row: int, count: int, tile: np.ndarray, sums: np.ndarray, head: int
) -> None:
    """Add mixing[:, row:row + ROWS]ᵀ · tile to a head's sums."""
    size = tile.shape[1] * tile.shape[2]
    r = np.uint64(row)
    for column in range(0, size, LANES):
        at = (head * sums.shape[1] + row) * size + column
        a, b, c = load(sums, at), load(sums, at + size), load(sums, at + 2 * size)
        d, e, f = load(sums, at + 3 * size), load(sums, at + 4 * size), load(sums, at + 5 * size)
        for j in range(count):
            value, m = load(tile, j * size + column), mixing[np.uint64(j), r:]
            a += splat(m[0]) * value
            b += splat(m[1]) * value
            c += splat(m[2]) * value
            d += splat(m[3]) * value
            e += splat(m[4]) * value
            f += splat(m[5]) * value
        for i, value in enumerate((a, b, c, d, e, f)):
            store(sums, at + i * size, value)


@njit(cache=True, nogil=True, error_model="numpy")
def _forward_run(
    x: Problem, begin: int, end: int, moments: np.ndarray, attention: np.ndarray, totals: np.ndarray
) -> None:
    _, order, width = x.packed.shape
    terms, padded = x.monomials.shape[1], x.to_directions.shape[1]
    rows = -(-terms // ROWS) * ROWS
    keys, tile = np.zeros((order, width), np.float32), np.zeros((TILE, order, width), np.float32)
    summed, mixing = np.zeros((TILE, padded), np.float32), np.zeros((TILE, rows), np.float32)
    sums = np.zeros((x.heads, rows, order, width), np.float32)
    share = np.float32(1 / order)
    for centre in range(begin, end):
        start, stop = x.offsets[centre], x.offsets[centre + 1]
        _place_keys(x, centre, keys)
        sums[:] = 0
        totals[centre] = 0
        for first in range(start, stop, TILE):
            count = min(TILE, stop - first)
            _gather(x, first, count, keys, tile)
            for h in range(x.heads):
                _to_directions(x, count, h, tile, summed)
                subtotal = np.float32(0)
                for j in range(count):
                    edge, active = np.uint64(first + j), splat(0)
                    for column in range(0, padded, LANES):
                        value = load(summed, j * padded + column)
                        active += value * value if x.square else where_positive(value, value)
                    score = (total(active) * share + x.floor) * x.weight[x.neighbour[edge]]
                    attention[edge, h] = score
                    subtotal += score
                    for t in range(np.uint64(terms)):
                        mixing[np.uint64(j), t] = score * x.monomials[edge, t]
                totals[centre, h] += subtotal
                for row in range(0, rows, ROWS):
                    _accumulate(mixing, row, count, tile, sums, h)
        for h in range(x.heads):
            inverse = np.float32(1) / totals[centre, h]
            for edge in range(np.uint64(start), np.uint64(stop)):
                attention[edge, h] *= inverse
            for t in range(terms):
                for n in range(order):
                    for c in range(np.uint64(x.fields)):
                        moments[h, centre, t, n, c] = sums[h, t, n, c] * inverse


@inner
def _spread(
    x: Problem,
    first: int,
    count: int,
    head: int,
    attention: np.ndarray,
    upstream: np.ndarray,
    tile: np.ndarray,
    grads: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Add a head's part of the gradient of the tile, and find the gradient of each α."""
    terms, size = x.monomials.shape[1], tile.shape[1] * tile.shape[2]
    for j in range(count):
        edge = np.uint64(first + j)
        m, alpha, dot = x.monomials[edge], splat(attention[edge, head]), splat(0)
        for row in range(0, terms, ROWS):
            # Rows past the last term are zero in `upstream`, so any finite factor will do.
            last = terms - 1
            a, b, c = splat(m[row]), splat(m[min(row + 1, last)]), splat(m[min(row + 2, last)])
            d, e = splat(m[min(row + 3, last)]), splat(m[min(row + 4, last)])
            f = splat(m[min(row + 5, last)])
            base = (head * upstream.shape[1] + row) * size
            for column in range(0, size, LANES):
                at, here = base + column, j * size + column
                pull = a * load(upstream, at) + b * load(upstream, at + size)
                pull = pull + c * load(upstream, at + 2 * size) + d * load(upstream, at + 3 * size)
                pull = pull + e * load(upstream, at + 4 * size) + f * load(upstream, at + 5 * size)
                dot += pull * load(tile, here)
                store(grads, here, load(grads, here) + alpha * pull)
        slopes[head, j] = total(dot)


@inner
def _to_queries(x: Problem, count: int, head: int, summed: np.ndarray, grads: np.ndarray) -> None:
    """Take gradients at the N directions back to the Fourier basis, into the query's lane."""
    order, padded = x.to_spectrum.shape
    lane, spare = np.uint64(x.fields + head), TILE * padded
    for column in range(0, padded, LANES):
        for j in range(0, count, 4):
            a, b, c, d = splat(0), splat(0), splat(0), splat(0)
            for i in range(np.uint64(order)):
                wave = load(x.to_spectrum, np.int64(i) * padded + column)
                a += splat(summed[np.uint64(j), i]) * wave
                b += splat(summed[np.uint64(j + 1), i]) * wave
                c += splat(summed[np.uint64(j + 2), i]) * wave
                d += splat(summed[np.uint64(j + 3), i]) * wave
            for step, value in enumerate((a, b, c, d)):
                store(summed, spare + (j + step) * padded + column, value)
    for j in range(np.uint64(count)):
        for n in range(np.uint64(order)):
            grads[j, n, lane] = summed[np.uint64(TILE) + j, n]


@inner
def _scatter(
    x: Problem, first: int, count: int, grads: np.ndarray, keys: np.ndarray, out: np.ndarray
) -> None:
    """Transport the tile's gradients back to the neighbours, and sum them for the keys."""
    _, order, width = out.shape
    size = order * width
    for column in range(0, width, LANES):
        for j in range(count):
            edge = np.uint64(first + j)
            source, target = j * size + column, x.neighbour[edge] * size + column
            store(out, target, load(out, target) + load(grads, source))
            at = width
            for k in range(np.uint64(order // 2)):
                cos, sin = splat(x.turns[edge, 0, k]), splat(x.turns[edge, 1, k])
                a, b = load(grads, source + at), load(grads, source + at + width)
                store(out, target + at, load(out, target + at) + cos * a + sin * b)
                at += width
                store(out, target + at, load(out, target + at) - sin * a + cos * b)
                at += width
    for column in range(0, size, LANES):
        value = load(keys, column)
        for j in range(count):
            value += load(grads, j * size + column)
            store(grads, j * size + column, splat(0))
        store(keys, column, value)


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"})
def _backward_run(
    x: Problem,
    begin: int,
    end: int,
    out: np.ndarray,
    upstream: np.ndarray,
    moments: np.ndarray,
    attention: np.ndarray,
    totals: np.ndarray,
) -> None:
    _, order, width = x.packed.shape
    terms, padded = x.monomials.shape[1], x.to_directions.shape[1]
    keys, key_grads = np.zeros((2, order, width), np.float32)
    tile, grads = np.zeros((2, TILE, order, width), np.float32)
    summed = np.zeros((2 * TILE, padded), np.float32)
    local = np.zeros((x.heads, -(-terms // ROWS) * ROWS, order, width), np.float32)
    slopes, mean_slope = np.zeros((x.heads, TILE), np.float32), np.zeros(x.heads, np.float32)
    for centre in range(begin, end):
        _place_keys(x, centre, keys)
        key_grads[:] = 0
        for h in range(x.heads):
            for t in range(terms):
                for n in range(order):
                    for c in range(np.uint64(x.fields)):
                        local[h, t, n, c] = upstream[h, centre, t, n, c]
            # Σ_q α_q ∂L/∂α_q, which the normalisation takes off every score's gradient.
            left, right = upstream[h, centre].reshape(-1), moments[h, centre].reshape(-1)
            dot = np.float32(0)
            for i in range(len(left)):
                dot += left[i] * right[i]
            mean_slope[h] = dot
        for first in range(x.offsets[centre], x.offsets[centre + 1], TILE):
            count = min(TILE, x.offsets[centre + 1] - first)
            _gather(x, first, count, keys, tile)
            for h in range(x.heads):
                _spread(x, first, count, h, attention, local, tile, grads, slopes)
            for h in range(x.heads):
                _to_directions(x, count, h, tile, summed)
                share = np.float32(1) / (np.float32(order) * totals[centre, h])
                for j in range(count):
                    weight = x.weight[x.neighbour[first + j]]
                    slope = splat((slopes[h, j] - mean_slope[h]) * weight * share)
                    for at in range(j * padded, (j + 1) * padded, LANES):
                        value = load(summed, at)
                        value = (
                            (value + value) * slope if x.square else where_positive(value, slope)
                        )
                        store(summed, at, value)
                _to_queries(x, count, h, summed, grads)
            _scatter(x, first, count, grads, key_grads, out)
        for n in range(order):
            for h in range(x.heads):
                out[centre, n, x.fields + x.heads + h] += key_grads[n, x.fields + h]


@njit(cache=True, nogil=True, parallel=True)
def forward(
    shares: np.ndarray, moments: np.ndarray, attention: np.ndarray, totals: np.ndarray, x: tuple
) -> None:
    for i in prange(len(shares) - 1):
        _forward_run(Problem(*x), shares[i], shares[i + 1], moments, attention, totals)


@njit(cache=True, nogil=True, parallel=True)
def backward(
    shares: np.ndarray,
    partial: np.ndarray,
    upstream: np.ndarray,
    moments: np.ndarray,
    attention: np.ndarray,
    totals: np.ndarray,
    x: tuple,
) -> None:
    for i in prange(len(shares) - 1):
        begin, end = shares[i], shares[i + 1]
        _backward_run(Problem(*x), begin, end, partial[i], upstream, moments, attention, totals)
