"""The basis of equivariant polynomial kernels, solved by SVD (supplement C)."""

from functools import cache

import numpy as np
from jaxtyping import Float

from get_core.groups.representations import (
    FieldType,
    check_order,
    irreducible_basis,
    irreducible_form,
    rotation,
)


def monomial_powers(degree: int) -> list[tuple[int, int]]:
    """Powers of (u₁, u₂) in the order of Eq. 16: 1, u₁, u₂, u₁², u₁u₂, u₂², ...

    Args:
        degree: The highest total power.
    """
    return [(n - i, i) for n in range(degree + 1) for i in range(n + 1)]


@cache
def taylor_basis(
    source: FieldType, target: FieldType, order: int, degree: int, *, exact: bool = False
) -> Float[np.ndarray, "rank monomials target source"]:
    """An orthonormal basis of the kernels W(u) = Σ m_t(u) W_t that satisfy Eq. 15.

    It does not depend on which singular vectors LAPACK picks, so stored coefficients mean the same
    on every machine.

    Args:
        source: The type of the field that a kernel reads: "scalar", "local" or "regular".
        target: The type of the field that it gives.
        order: N, the directions of a regular field.
        degree: The highest degree of the monomials m_t.
        exact: Whether the kernels commute with all of SO(2), and not only with C_N.
    """
    check_order(order)
    # No frequency in the constraint reaches N + degree + 2, so on that many directions nothing
    # aliases, and commuting with one step is commuting with every angle.
    step = 2 * np.pi / (order + degree + 2 if exact else order)
    turn_out, turn_in = (irreducible_form(field, order, step) for field in (target, source))
    turn = np.kron(turn_out.T, turn_in.T)
    blocks = []
    for n in range(degree + 1):
        constraint = np.kron(np.eye(n + 1), turn) - np.kron(
            _monomial_action(n, -step).T, np.eye(len(turn))
        )
        solutions = _null_space(constraint)
        block = np.zeros((len(solutions), len(monomial_powers(degree)), len(turn)))
        first = n * (n + 1) // 2
        block[:, first : first + n + 1] = solutions.reshape(-1, n + 1, len(turn))
        blocks.append(block.reshape(*block.shape[:2], len(turn_out), len(turn_in)))
    basis = irreducible_basis(target, order).T @ np.concatenate(blocks)
    basis = basis @ irreducible_basis(source, order)
    basis.flags.writeable = False
    return basis


def _monomial_action(n: int, angle: float) -> np.ndarray:
    """The matrix A with m(R u) = A m(u) for the monomials of degree n."""
    first, second = rotation(angle)
    rows = []
    for i in range(n + 1):
        row = np.ones(1)
        for factor in [first] * (n - i) + [second] * i:
            row = np.convolve(row, factor)
        rows.append(row)
    return np.array(rows)


def _null_space(matrix: np.ndarray) -> np.ndarray:
    """Gram-Schmidt on the columns of the null space's projector, which is unique."""
    _, singular, vectors = np.linalg.svd(matrix)
    null = vectors[singular < 1e-9]
    projector = null.T @ null
    basis = []
    for i in range(len(projector)):
        if projector[i, i] > 1e-7:
            basis.append(projector[i] / np.sqrt(projector[i, i]))
            projector -= np.outer(basis[-1], basis[-1])
    return np.array(basis).reshape(len(basis), len(projector))
