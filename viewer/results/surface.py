"""The geometry round one sample."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Patch:
    """From one sample: the log map of every working vertex, and its e₁ carried to every sample."""

    log_map: np.ndarray
    transport: np.ndarray


@dataclass(frozen=True, eq=False)
class Geodesic:
    """The shortest path between two samples, with the first one's e₁ and e₂ carried along it."""

    points: np.ndarray
    carried: np.ndarray
    turn: float
    length: float


@dataclass(frozen=True, eq=False)
class Link(Geodesic):
    """The path to a neighbour, and the walk along the log map's vector."""

    walk: np.ndarray


@dataclass(frozen=True, eq=False)
class Surroundings:
    """From every sample: its e₁ carried to the first few, and the link to one neighbour."""

    transport: np.ndarray
    links: dict[int, Link]
