"""Sparse LDLᴴ solves for a block of right-hand sides in one pass over the factor.

A real block has shape (rows, WIDTH). A complex one has the same shape and holds WIDTH / 2
right-hand sides: their real parts, then their imaginary parts. Rows are in elimination order.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import sparray, tril
from scipy.sparse.linalg import splu

from get_core._support.jit import jit
from get_core._support.simd import Array, Sum, Value, loop, unless_zero
from get_core._support.simd_kernels import kernel

WIDTH = 32
HALF = WIDTH // 2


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
        lower.indices.astype(np.int32),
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


@jit(nogil=True)
def _mark_below(start: np.ndarray, row: np.ndarray, needed: np.ndarray) -> None:
    for j in range(len(needed)):
        if needed[j]:
            for k in range(start[j], start[j + 1]):
                needed[row[k]] = True


def solve(factor: Factor, block: np.ndarray, rows: np.ndarray) -> None:
    """Solve in place. The solution is right in `rows`, which come from `needed_rows`."""
    substitute = _solve_complex if np.iscomplexobj(factor.value) else _solve_real
    substitute(*factor, block, len(block), rows, len(rows))


@kernel
def _solve_real(
    start: Array,
    row: Array,
    value: Array,
    inverse_diagonal: Array,
    block: Array,
    size: Value,
    rows: Array,
    count: Value,
) -> None:
    for j in loop(0, size):
        x = block.load(j * WIDTH, WIDTH)
        with unless_zero((x * x).total()):
            for k in loop(start[j], start[j + 1]):
                at = row[k] * WIDTH
                block[at] = block.load(at, WIDTH) - value[k] * x
    for i in loop(0, count):
        j = rows[count - 1 - i]
        solution = Sum(block.load(j * WIDTH, WIDTH) * inverse_diagonal[j])
        for k in loop(start[j], start[j + 1]):
            solution.subtract(value[k] * block.load(row[k] * WIDTH, WIDTH))
        block[j * WIDTH] = solution.value


@kernel
def _solve_complex(
    start: Array,
    row: Array,
    value: Array,
    inverse_diagonal: Array,
    block: Array,
    size: Value,
    rows: Array,
    count: Value,
) -> None:
    for j in loop(0, size):
        x, y = block.load(j * WIDTH, HALF), block.load(j * WIDTH + HALF, HALF)
        with unless_zero((x * x + y * y).total()):
            for k in loop(start[j], start[j + 1]):
                at, a, b = row[k] * WIDTH, value[2 * k], value[2 * k + 1]
                block[at] = block.load(at, HALF) - a * x + b * y
                block[at + HALF] = block.load(at + HALF, HALF) - a * y - b * x
    for i in loop(0, count):
        j = rows[count - 1 - i]
        real = Sum(block.load(j * WIDTH, HALF) * inverse_diagonal[j])
        imaginary = Sum(block.load(j * WIDTH + HALF, HALF) * inverse_diagonal[j])
        for k in loop(start[j], start[j + 1]):
            at, a, b = row[k] * WIDTH, value[2 * k], value[2 * k + 1]
            x, y = block.load(at, HALF), block.load(at + HALF, HALF)
            real.subtract(a * x)
            real.subtract(b * y)
            imaginary.subtract(a * y)
            imaginary.add(b * x)
        block[j * WIDTH], block[j * WIDTH + HALF] = real.value, imaginary.value
