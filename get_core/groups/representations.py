"""How scalar, local and regular fields change when turned.

A regular field is a function sampled at the N directions φ_i = 2πi/N. Turning it by θ gives
f(φ − θ), so in the Fourier basis the pair (cos kφ, sin kφ) turns by kθ.
"""

from typing import Literal

import numpy as np
from jaxtyping import Float
from scipy.linalg import block_diag

from get_core._support.errors import InputError

FieldType = Literal["scalar", "local", "regular"]


def check_order(order: int) -> None:
    """Refuse an N whose regular representation does not extend to SO(2) (Theorem 1).

    Args:
        order: N, which must be odd and positive.
    """
    if order < 1:
        raise InputError(f"the group order N must be positive, not {order}")
    if order % 2 == 0:
        raise InputError(
            f"the group order N must be odd, not {order}: for an even N a one-step shift has "
            "determinant -1, so no continuous family of rotations passes through it"
        )


def fourier_matrix(order: int, directions: int | None = None) -> Float[np.ndarray, "N directions"]:
    """Rows 1, cos φ, sin φ, cos 2φ, ... at evenly spaced directions; orthogonal for N of them.

    Args:
        order: N, the number of rows.
        directions: The number of columns; by default N.
    """
    check_order(order)
    count = directions or order
    phases = np.outer(np.arange(1, order // 2 + 1), 2 * np.pi * np.arange(count) / count)
    waves = np.stack([np.cos(phases), np.sin(phases)], axis=1).reshape(-1, count)
    return np.vstack([np.ones(count), np.sqrt(2) * waves]) / np.sqrt(order)


def rotation(angle: float) -> Float[np.ndarray, "2 2"]:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def irreducible_basis(field: FieldType, order: int) -> Float[np.ndarray, "dim dim"]:
    """The orthogonal matrix that takes a field to the basis of `irreducible_form`."""
    if field == "regular":
        return fourier_matrix(order)
    return np.eye(3)[[2, 0, 1]] if field == "local" else np.eye(1)


def irreducible_form(field: FieldType, order: int, angle: float) -> Float[np.ndarray, "dim dim"]:
    """The representation as one block per frequency, from 0 upwards (Eq. 13)."""
    highest = {"scalar": 0, "local": 1, "regular": order // 2}[field]
    return block_diag(1.0, *(rotation(k * angle) for k in range(1, highest + 1)))


def representation(field: FieldType, order: int, angle: float) -> Float[np.ndarray, "dim dim"]:
    """The matrix that turns a field by any angle (Eq. 14 and 21).

    For a regular field it is a cyclic shift at multiples of 2π/N, and orthogonal in between.

    Args:
        field: "scalar", "local" or "regular".
        order: N, the directions of a regular field.
        angle: In radians, counter-clockwise.
    """
    basis = irreducible_basis(field, order)
    return basis.T @ irreducible_form(field, order, angle) @ basis
