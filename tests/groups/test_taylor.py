from itertools import product

import numpy as np
import pytest

from get_core.groups import monomial_powers, representation, taylor, taylor_basis
from get_core.groups.representations import rotation

TYPES = ["scalar", "local", "regular"]


def violation(source, target, order, degree, angle, exact=False):
    """The largest error of any basis kernel in Eq. 15."""
    basis, u = taylor_basis(source, target, order, degree, exact=exact), np.array([0.7, -0.4])

    def kernel(u):
        terms = [u[0] ** i * u[1] ** j for i, j in monomial_powers(degree)]
        return np.einsum("rtoi,t->roi", basis, terms)

    turned = representation(target, order, -angle) @ kernel(u)
    return abs(kernel(rotation(-angle) @ u) - turned @ representation(source, order, angle)).max()


@pytest.mark.parametrize(("source", "target"), list(product(TYPES, TYPES)))
@pytest.mark.parametrize(("order", "degree"), [(3, 4), (5, 3), (9, 2)])
def test_the_basis_solves_the_constraint(source, target, order, degree):
    assert violation(source, target, order, degree, 4 * np.pi / order) < 1e-12
    assert violation(source, target, order, degree, 0.321, exact=True) < 1e-12


def test_the_cyclic_basis_fails_between_the_steps():
    assert violation("regular", "regular", 9, 2, 0.321) > 0.01


@pytest.mark.parametrize(("exact", "rank"), [(False, 54), (True, 48)])
def test_the_basis_is_complete_and_orthonormal(exact, rank):
    flat = taylor_basis("regular", "regular", 9, 2, exact=exact).reshape(rank, 6 * 81)
    np.testing.assert_allclose(flat @ flat.T, np.eye(rank), atol=1e-12)


def test_the_basis_does_not_depend_on_the_singular_vectors():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(12, 5)) @ rng.normal(size=(5, 12))
    mixed = rng.normal(size=(12, 12)) @ matrix
    np.testing.assert_allclose(taylor._null_space(matrix), taylor._null_space(mixed), atol=1e-9)
