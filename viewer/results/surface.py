"""The geometry round one sample."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Patch:
    """From one sample: the log map of every working vertex, and its e₁ carried to every sample."""

    log_map: np.ndarray
    transport: np.ndarray


@dataclass(frozen=True, eq=False)
class Link:
    """The shortest path from a sample to a neighbour, and the walk along the log map's vector."""

    points: np.ndarray
    carried: np.ndarray
    turn: float
    length: float
    walk: np.ndarray
