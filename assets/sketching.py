"""What the families of shapes share. X is to the side, Y up and Z forward."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from solids import Solid, rod, unit

X, Y, Z = np.eye(3)


def spread(rng: Generator, low: float, high: float) -> float:
    """Evenly on a log scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wander(
    rng: Generator, start: np.ndarray, heading: ArrayLike, length: float, links: int, bend: float
) -> list[np.ndarray]:
    """The joints of a limb, which turns a little at each."""
    points, heading = [start], unit(heading)
    for _ in range(links):
        points.append(points[-1] + heading * length / links * rng.uniform(0.8, 1.2))
        heading = unit(heading + rng.normal(0, bend, 3))
    return points


def blade(
    root: np.ndarray, span: np.ndarray, chord: float, taper: float, thick: float, across: np.ndarray
) -> Solid:
    return rod(root, root + span, chord, taper * chord, flat=min(thick / chord, 1), across=across)


def ball(centre: ArrayLike, radius: float, flat: float = 1.0, across: ArrayLike = X) -> Solid:
    return rod(centre, centre, radius, flat=flat, across=across)
