import numpy as np
import pytest

from get_core import InputError, ModelConfig
from get_core.groups import representation

ORDERS = [1, 3, 5, 9, 11, 21]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("field", ["scalar", "local", "regular"])
def test_is_an_orthogonal_homomorphism(field, order):
    a, b = (representation(field, order, angle) for angle in (0.37, -2.2))
    np.testing.assert_allclose(a @ a.T, np.eye(len(a)), atol=1e-13)
    np.testing.assert_allclose(a @ b, representation(field, order, 0.37 - 2.2), atol=1e-13)


@pytest.mark.parametrize("order", ORDERS)
def test_is_a_shift_on_the_cyclic_group(order):
    for steps in range(order):
        matrix = representation("regular", order, 2 * np.pi * steps / order)
        np.testing.assert_allclose(matrix, np.roll(np.eye(order), steps, axis=0), atol=1e-13)


def test_a_local_field_turns_about_the_normal():
    turned = representation("local", 9, np.pi / 2) @ [1, 0, 5]
    np.testing.assert_allclose(turned, [0, 1, 5], atol=1e-15)


@pytest.mark.parametrize("order", [2, 8])
def test_an_even_order_is_refused_with_the_reason(order):
    with pytest.raises(InputError, match=r"odd.*determinant"):
        representation("regular", order, 0.1)
    with pytest.raises(InputError, match=r"odd.*determinant"):
        ModelConfig(class_names=("a",), order=order)
