"""The ways to describe one surface differently, and how far an output moves. No torch."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
import scipy  # Its submodules load on first use, which keeps `get-viewer --help` quick.
from jaxtyping import Float

from get_core._support.errors import InputError

Symmetry = Literal["cyclic_gauge", "any_gauge", "rotation"]

VALUE_CHANGE = 0.01
"""A row of values has changed if it moves by this share of the rows' root mean square."""


class Motion(NamedTuple):
    """A turn of each sample's frame, in radians, and a rotation of the surface in space."""

    angles: Float[np.ndarray, " samples"]
    rotation: Float[np.ndarray, "3 3"]


def random_motion(symmetry: Symmetry, samples: int, order: int, rng: np.random.Generator) -> Motion:
    """`cyclic_gauge` turns by multiples of 2π / `order`, and `any_gauge` by any angle."""
    if symmetry not in get_args(Symmetry):
        raise InputError(f"symmetry must be one of {', '.join(get_args(Symmetry))}")
    if symmetry == "rotation":
        return Motion(np.zeros(samples), random_rotation(rng))
    turns = rng.random(samples)
    if symmetry == "cyclic_gauge":
        turns = np.floor(turns * order) / order
    return Motion(2 * np.pi * turns, np.eye(3))


def random_rotation(rng: np.random.Generator) -> Float[np.ndarray, "3 3"]:
    return scipy.spatial.transform.Rotation.from_quat(rng.normal(size=4)).as_matrix()


@dataclass(frozen=True)
class Change:
    error: float
    """The L2 norm of the change of the logits, over their L2 norm."""
    labels_changed: float
    """The share of rows whose largest logit moved, or whose values moved by `VALUE_CHANGE`."""
    resampled: bool = False
    """Whether the network read other points of the surface than before."""


def compare(before: np.ndarray, after: np.ndarray, *, logits: bool = True) -> Change:
    """Rows of `logits`, or else of values. Vectors must be rotated back first."""
    size, moves = (
        max(float(np.linalg.norm(before)), 1e-300),
        np.linalg.norm(after - before, axis=-1),
    )
    changed = before.argmax(-1) != after.argmax(-1)
    if not logits:
        changed = ~(moves <= VALUE_CHANGE * size / np.sqrt(moves.size))
    return Change(float(np.linalg.norm(moves) / size), float(np.mean(changed)))
