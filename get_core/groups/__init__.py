"""Representations of C_N and SO(2), and the kernels that commute with them."""

from get_core.groups.representations import FieldType, check_order, fourier_matrix, representation
from get_core.groups.taylor import monomial_powers, taylor_basis

__all__ = [
    "FieldType",
    "check_order",
    "fourier_matrix",
    "monomial_powers",
    "representation",
    "taylor_basis",
]
