"""How a head's weights differ from uniform ones at each point. No torch: the window uses it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Complex, Float, Int


@dataclass(frozen=True, eq=False)
class Discs:
    """The neighbourhoods of one level. Each method takes the weights of one head on its edges."""

    offsets: Int[np.ndarray, " points_plus_one"]
    log_map: Complex[np.ndarray, " edges"]
    uniform: Float[np.ndarray, " edges"]
    """The weights that equal scores would give."""

    @cached_property
    def lengths(self) -> Float[np.ndarray, " edges"]:
        return np.abs(self.log_map)

    @cached_property
    def angles(self) -> Float[np.ndarray, " edges"]:
        return np.angle(self.log_map)

    @cached_property
    def _headings(self) -> Complex[np.ndarray, " edges"]:
        return self.log_map / self.lengths.clip(min=1e-12)

    def departure(self, weights: Float[np.ndarray, " edges"]) -> Float[np.ndarray, " points"]:
        """The share of the weight that has moved away from where uniform attention has it."""
        return self.total(np.abs(weights - self.uniform)) / 2

    def distance(self, weights: Float[np.ndarray, " edges"]) -> Float[np.ndarray, " points"]:
        """The weighted mean distance to the neighbours."""
        return self.total(weights * self.lengths)

    def direction(self, weights: Float[np.ndarray, " edges"]) -> Complex[np.ndarray, " points"]:
        """The weighted mean of the unit vectors to the neighbours, less that of uniform weights.

        It is a tangent vector in each point's frame, of length about 1 if all weight lies one way.
        """
        return self.total((weights - self.uniform) * self._headings)

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum over each point's edges."""
        return np.add.reduceat(values, self.offsets[:-1])  # Each point is its own neighbour.
