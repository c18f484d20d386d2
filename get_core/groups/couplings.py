"""The few combinations of moments that each output frequency of a value kernel reads.

An equivariant kernel joins an input frequency k and a frequency m of the monomials only to the
output frequency k + m. So its matrix on the moments splits into one small block for each output
frequency: at N = 9, under a quarter of the entries.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from get_core.groups.representations import fourier_matrix
from get_core.groups.taylor import taylor_basis


class Couplings(NamedTuple):
    """Frequency 0 has one part and the others have two. What a block lacks is zero."""

    counts: tuple[int, ...]
    """The combinations that each frequency reads."""
    reading: Float[np.ndarray, "frequencies combinations terms_times_order"]
    """Each is a sum of a few moments."""
    basis: Float[np.ndarray, "rank frequencies parts combinations"]
    """The Taylor basis, as maps from those."""


def _first_independent(rows: np.ndarray) -> list[int]:
    """Each column that those before it do not span.

    Compiled kernels keep this choice on disk, so it must not depend on rounding, as pivoting would.
    """
    chosen, rest = [], rows.copy()
    for column in range(rows.shape[1]):
        if (length := np.linalg.norm(rest[:, column])) > 1e-6:
            chosen.append(column)
            unit = rest[:, column] / length
            rest -= np.outer(unit, unit @ rest)
    return chosen


@cache
def couplings(order: int, degree: int, exact: bool) -> Couplings:
    fourier = fourier_matrix(order)
    kernels = fourier @ taylor_basis("regular", "regular", order, degree, exact=exact) @ fourier.T
    kernels = kernels.swapaxes(1, 2).reshape(len(kernels), order, -1)
    parts = [kernels[:, max(2 * k - 1, 0) : 2 * k + 1] for k in range(order // 2 + 1)]
    counts = tuple(int(np.linalg.matrix_rank(np.concatenate(x), tol=1e-9)) for x in parts)
    reading = np.zeros((len(parts), max(counts), kernels.shape[2]))
    basis = np.zeros((len(kernels), len(parts), 2, max(counts)))
    for k, (part, count) in enumerate(zip(parts, counts, strict=True)):
        # In terms of independent columns, each other column is a short sum.
        rows = np.concatenate(part)
        chosen = _first_independent(rows)
        reading[k, :count] = np.linalg.lstsq(rows[:, chosen], rows)[0]
        basis[:, k, : part.shape[1], :count] = part[:, :, chosen]
    return Couplings(counts, np.where(np.abs(reading) > 1e-9, reading, 0), basis)
