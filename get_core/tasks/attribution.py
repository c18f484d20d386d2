"""The one number of a row of output that integrated gradients explain."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from get_core._support.errors import InputError


class Explained(NamedTuple):
    target: int
    """The index of the class, or of the target. It is 0 for a descriptor."""
    weights: Float[np.ndarray, " columns"]
    """Of the row's columns in the number."""
    words: str


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


def checked_direction(direction: ArrayLike, name: str, columns: int) -> np.ndarray:
    """As a unit vector."""
    vector = np.asarray(direction, dtype=float)
    if columns == 1:
        raise InputError(f"{name!r} is one number, and has no direction")
    if vector.shape != (columns,) or not 0 < np.linalg.norm(vector) < np.inf:
        raise InputError(f"the direction must be {columns} finite numbers that are not all zero")
    return unit(vector)
