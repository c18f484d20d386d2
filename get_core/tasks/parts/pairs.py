"""Descriptors are trained on pairs of nearby points, to tell whether both are on one part."""

import numpy as np
from scipy.spatial import KDTree
from torch import Tensor

from get_core.geometry import Geometry
from get_core.geometry.sampling import heaviest

_PAIRS = 8192
_REACH = 0.12
"""How far apart, on a surface of unit area, the two ends of a training pair may be."""


def same_part_logit(distance: Tensor) -> Tensor:
    """The odds that two neighbours are on one part are even when their descriptors are 1 apart."""
    return 4 - 4 * distance


def pair_logits(differences: Tensor) -> Tensor:
    return same_part_logit((differences.square().sum(1) + 1e-6).sqrt())


def training_pairs(geometry: Geometry, to_working: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Pairs of elements that are near along the surface. Near ones and those across borders are
    drawn more often."""
    places, level = to_working @ geometry.surface.vertices, geometry.graph.fine
    sample = heaviest(to_working @ geometry.sampled.lift)
    linked = np.zeros((len(level), len(level)), bool)
    near = level.log_map.norm(dim=1) < _REACH
    linked[level.centre[near], level.neighbour[near]] = True
    pairs = KDTree(places).query_pairs(_REACH, output_type="ndarray").T
    pairs = pairs[:, linked[sample[pairs[0]], sample[pairs[1]]]]
    gap = np.linalg.norm(places[pairs[0]] - places[pairs[1]], axis=1)
    chance = np.where(parts[pairs[0]] == parts[pairs[1]], 1, 3) / (gap + 0.01)
    rng = np.random.default_rng(0)
    return pairs[:, np.argsort(rng.exponential(size=len(chance)) / chance)[:_PAIRS]]
