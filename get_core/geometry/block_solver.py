"""Sparse LDLᴴ solves for a block of right-hand sides in one pass over the factor.

A real block has shape (rows, WIDTH). A complex one has the same shape and holds WIDTH / 2
right-hand sides: their real parts, then their imaginary parts. Rows are in elimination order.
"""

from typing import NamedTuple

import numpy as np
from numba import float64, njit
from scipy.sparse import sparray, tril
from scipy.sparse.linalg import splu

from get_core._support.simd import lanes, store, total

WIDTH = 32
HALF = WIDTH // 2
load, splat = lanes(float64, WIDTH)
load_half, splat_half = lanes(float64, HALF)


class Factor(NamedTuple):
    """The columns of L below the diagonal, and 1 / D."""

    start: np.ndarray
    row: np.ndarray
    value: np.ndarray
    inverse_diagonal: np.ndarray


def factorise(matrix: sparray) -> tuple[Factor, np.ndarray]:
    """Factor a positive definite matrix. Also returns the place of each row in the factor."""
    lu = splu(
        matrix.tocsc(),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0.0,
        relax=1,
        options={"SymmetricMode": True},
    )
    lower = tril(lu.L, -1, format="csc")
    factor = Factor(
        lower.indptr.astype(np.int64),
        lower.indices.astype(np.uint32),
        lower.data,
        1 / lu.U.diagonal().real,
    )
    return factor, lu.perm_c.astype(np.int64)


def needed_rows(factor: Factor, wanted: np.ndarray) -> np.ndarray:
    """The rows that back-substitution must visit to give the wanted ones."""
    needed = np.zeros(len(factor.start) - 1, bool)
    needed[wanted] = True
    _mark_below(factor.start, factor.row, needed)
    return np.flatnonzero(needed)


@njit(cache=True, nogil=True)
def _mark_below(start: np.ndarray, row: np.ndarray, needed: np.ndarray) -> None:
    for j in range(len(needed)):
        if needed[j]:
            for k in range(start[j], start[j + 1]):
                needed[row[k]] = True


@njit(cache=True, nogil=True)
def solve_real(factor: Factor, block: np.ndarray, rows: np.ndarray) -> None:
    """Solve in place. The solution is right in `rows`, which come from `needed_rows`."""
    start, row, value, inverse_diagonal = factor
    for j in range(len(block)):
        x = load(block, j * WIDTH)
        if total(x * x) != 0:
            for k in range(np.uint64(start[j]), np.uint64(start[j + 1])):
                at = row[k] * WIDTH
                store(block, at, load(block, at) - splat(value[k]) * x)
    for j in rows[::-1]:
        x = load(block, j * WIDTH) * splat(inverse_diagonal[j])
        for k in range(np.uint64(start[j]), np.uint64(start[j + 1])):
            x -= splat(value[k]) * load(block, row[k] * WIDTH)
        store(block, j * WIDTH, x)


@njit(cache=True, nogil=True)
def solve_complex(factor: Factor, block: np.ndarray, rows: np.ndarray) -> None:
    """`solve_real` for a Hermitian factor."""
    start, row, value, inverse_diagonal = factor
    for j in range(len(block)):
        x, y = load_half(block, j * WIDTH), load_half(block, j * WIDTH + HALF)
        if total(x * x + y * y) != 0:
            for k in range(np.uint64(start[j]), np.uint64(start[j + 1])):
                at, a, b = row[k] * WIDTH, splat_half(value[k].real), splat_half(value[k].imag)
                store(block, at, load_half(block, at) - a * x + b * y)
                store(block, at + HALF, load_half(block, at + HALF) - a * y - b * x)
    for j in rows[::-1]:
        scale = splat_half(inverse_diagonal[j])
        x, y = load_half(block, j * WIDTH) * scale, load_half(block, j * WIDTH + HALF) * scale
        for k in range(np.uint64(start[j]), np.uint64(start[j + 1])):
            at, a, b = row[k] * WIDTH, splat_half(value[k].real), splat_half(value[k].imag)
            real, imaginary = load_half(block, at), load_half(block, at + HALF)
            x = x - a * real - b * imaginary
            y = y - a * imaginary + b * real
        store(block, j * WIDTH, x)
        store(block, j * WIDTH + HALF, y)
