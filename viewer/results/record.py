"""The graph, and the record of each attention layer on it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Level:
    """A `get_core.geometry.Level`, with `sample` the fine sample that each of its points is."""

    sample: np.ndarray
    offsets: np.ndarray
    neighbour: np.ndarray
    log_map: np.ndarray
    transport_angle: np.ndarray
    radius: float
    lift: csr_array
    """Working vertices × its points: interpolates values at the points."""


@dataclass(frozen=True, eq=False)
class Pairs(Level):
    """The level of global layers: the coarse points, with an edge for every joined pair."""

    transport_strength: np.ndarray
    """It falls from 1 to 0 where several geodesics join the pair."""


@dataclass(frozen=True, eq=False)
class Layer:
    """One attention layer's record. All but `uniform` and `norms` have a column for each head."""

    name: str
    coarse: bool
    is_global: bool
    weights: np.ndarray
    uniform: np.ndarray
    received: np.ndarray
    entropy: np.ndarray
    norms: np.ndarray
    """The RMS of each output field over its directions, at each point."""
    ranges: dict[str, tuple[float, float]]
    """Colour scales that hold nearly all values of all heads and points."""
