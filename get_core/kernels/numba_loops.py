"""The fused CPU attention, forward and backward. Only α is stored per edge."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit, prange

from get_core.kernels import numba_tiles as tiles
from get_core.kernels.edges import SCORE_FLOOR
from get_core.kernels.numba_tiles import LANES, TILE, Arrays, Sizes, load, splat
from get_core.simd import get, put, store, total, where_positive

# No "reassoc": Numba optimises fresh and cached code apart, and would order their sums differently.
run = njit(nogil=True, error_model="numpy", forceinline=True, fastmath={"contract"})


@run
def _forward(
    s: Sizes,
    x: Arrays,
    square: bool,
    begin: int,
    end: int,
    moments: np.ndarray,
    attention: np.ndarray,
    totals: np.ndarray,
) -> None:
    size, samples = s.order * s.width, len(x.packed)
    keys, tile = np.zeros(size, np.float32), np.zeros(TILE * size, np.float32)
    summed, mixing = np.zeros(TILE * s.directions, np.float32), np.zeros(TILE * s.rows, np.float32)
    sums = np.zeros(s.heads * s.rows * size, np.float32)
    for centre in range(begin, end):
        start, stop = get(x.offsets, centre), get(x.offsets, centre + 1)
        tiles.place_keys(s, x, centre, keys)
        for at in range(0, s.heads * s.rows * size, LANES):
            store(sums, at, splat(0))
        for h in range(s.heads):
            put(totals, centre * s.heads + h, 0)
        for first in range(start, stop, TILE):
            count = min(TILE, stop - first)
            tiles.gather(s, x, first, count, keys, tile)
            for h in range(s.heads):
                query = s.fields + h
                tiles.change_basis(s, x.to_directions, count, tile, query, size, s.width, summed)
                norm = get(totals, centre * s.heads + h)
                for j in range(count):
                    edge, active = first + j, splat(0)
                    for column in range(0, s.directions, LANES):
                        value = load(summed, j * s.directions + column)
                        active += value * value if square else where_positive(value, value)
                    score = total(active) * np.float32(1 / s.order) + np.float32(SCORE_FLOOR)
                    score *= get(x.weight, get(x.neighbour, edge))
                    put(attention, edge * s.heads + h, score)
                    norm += score
                    for t in range(s.terms):
                        put(mixing, j * s.rows + t, score * get(x.monomials, edge * s.terms + t))
                put(totals, centre * s.heads + h, norm)
                tiles.accumulate(s, mixing, count, tile, sums, h)
        for h in range(s.heads):
            inverse = np.float32(1) / get(totals, centre * s.heads + h)
            for edge in range(start, stop):
                put(attention, edge * s.heads + h, get(attention, edge * s.heads + h) * inverse)
            target = (h * samples + centre) * s.terms * s.order * s.fields
            for row in range(s.terms * s.order):
                for c in range(s.fields):
                    moment = get(sums, h * s.rows * size + row * s.width + c) * inverse
                    put(moments, target + row * s.fields + c, moment)


@run
def _backward(
    s: Sizes,
    x: Arrays,
    square: bool,
    begin: int,
    end: int,
    out: np.ndarray,
    upstream: np.ndarray,
    moments: np.ndarray,
    attention: np.ndarray,
    totals: np.ndarray,
) -> None:
    size, samples, block = s.order * s.width, len(x.packed), s.terms * s.order * s.fields
    keys, local = np.zeros(size, np.float32), np.zeros(s.heads * s.rows * size, np.float32)
    tile, grads = np.zeros(TILE * size, np.float32), np.zeros(TILE * size, np.float32)
    summed = np.zeros(TILE * s.directions, np.float32)
    spectra = np.zeros(TILE * s.directions, np.float32)
    slopes, mean_slope = np.zeros(s.heads * TILE, np.float32), np.zeros(s.heads, np.float32)
    for centre in range(begin, end):
        start, stop = get(x.offsets, centre), get(x.offsets, centre + 1)
        tiles.place_keys(s, x, centre, keys)
        for h in range(s.heads):
            source = (h * samples + centre) * block
            for row in range(s.terms * s.order):
                for c in range(s.fields):
                    pull = get(upstream, source + row * s.fields + c)
                    put(local, h * s.rows * size + row * s.width + c, pull)
            # Σ_q α_q ∂L/∂α_q, which the normalisation takes off every score's gradient.
            products, whole = splat(0), block - block % LANES
            for i in range(0, whole, LANES):
                products += load(upstream, source + i) * load(moments, source + i)
            dot = total(products)
            for i in range(whole, block):
                dot += get(upstream, source + i) * get(moments, source + i)
            put(mean_slope, h, dot)
        for first in range(start, stop, TILE):
            count = min(TILE, stop - first)
            tiles.gather(s, x, first, count, keys, tile)
            tiles.spread(s, x, first, count, attention, local, tile, grads, slopes)
            for h in range(s.heads):
                query = s.fields + h
                tiles.change_basis(s, x.to_directions, count, tile, query, size, s.width, summed)
                share = np.float32(1 / s.order) / get(totals, centre * s.heads + h)
                for j in range(count):
                    weight = get(x.weight, get(x.neighbour, first + j)) * share
                    slope = splat((get(slopes, h * TILE + j) - get(mean_slope, h)) * weight)
                    for column in range(0, s.directions, LANES):
                        value = load(summed, j * s.directions + column)
                        value = (value + value) * slope if square else where_positive(value, slope)
                        store(summed, j * s.directions + column, value)
                tiles.change_basis(s, x.to_spectrum, count, summed, 0, s.directions, 1, spectra)
                for n in range(s.order):
                    key = np.float32(0)
                    for j in range(count):
                        key += get(spectra, j * s.directions + n)
                        put(
                            grads,
                            j * size + n * s.width + query,
                            get(spectra, j * s.directions + n),
                        )
                    at = centre * size + n * s.width + query + s.heads
                    put(out, at, get(out, at) + key)
            tiles.scatter(s, x, first, count, grads, out)


@cache
def loops(sizes: Sizes) -> tuple[Callable[..., None], Callable[..., None]]:
    """The forward and backward loops for one shape of layer. Each thread takes a run of centres.

    Numba's cache watches only this file: delete `__pycache__` after editing `numba_tiles`.
    """
    constants = tuple(sizes)

    def forward(shares: np.ndarray, arrays: tuple, square: bool, results: tuple) -> None:
        for i in prange(len(shares) - 1):
            _forward(Sizes(*constants), Arrays(*arrays), square, shares[i], shares[i + 1], *results)

    def backward(
        shares: np.ndarray, arrays: tuple, square: bool, partial: np.ndarray, saved: tuple
    ) -> None:
        for i in prange(len(shares) - 1):
            s, x = Sizes(*constants), Arrays(*arrays)
            _backward(s, x, square, shares[i], shares[i + 1], partial[i], *saved)

    # Compiled code is linked and cached by name, so each shape needs a name of its own.
    for function in (forward, backward):
        function.__qualname__ = "_".join(map(str, (function.__name__, *constants[:4])))
    build = njit(cache=True, nogil=True, parallel=True)
    return build(forward), build(backward)
