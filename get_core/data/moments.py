"""The size of each signal and target in a data set, from which a model takes its scales."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from get_core._support.quantities import Quantity


@dataclass(frozen=True, eq=False)
class Moments:
    """Of one mesh's known values, by area."""

    mean: Float[np.ndarray, " columns"]
    variance: Float[np.ndarray, " columns"]

    @staticmethod
    def of(values: np.ndarray, area: np.ndarray) -> "Moments | None":
        """None if no value is known. A row with a NaN is unknown as a whole."""
        known = np.isfinite(values).all(1) & (area > 0)
        if not known.any():
            return None
        mean = np.average(values[known], axis=0, weights=area[known])
        return Moments(mean, np.average((values[known] - mean) ** 2, axis=0, weights=area[known]))

    @property
    def mean_square(self) -> float:
        return float((self.variance + self.mean**2).sum())


def fitted(
    quantity: Quantity, meshes: Sequence[dict[str, Moments]], proportional_to: str = ""
) -> Quantity:
    """With the mean and spread that it has over these meshes, each of which counts the same."""
    meshes = [x for x in meshes if quantity.name in x]
    found = [x[quantity.name] for x in meshes]
    if not found:
        return quantity
    if quantity.turns:
        units = [x[proportional_to].mean_square if proportional_to in x else 1 for x in meshes]
        squares = [x.mean_square / unit for x, unit in zip(found, units, strict=True) if unit]
        return replace(quantity, scale=(float(np.sqrt(np.mean(squares or 0))) or 1.0,) * 3)
    means = np.array([x.mean for x in found])
    mean = means.mean(0)
    spread = np.sqrt(means.var(0) + np.mean([x.variance for x in found], axis=0))
    # A constant has a spread of rounding errors, which must not be blown up.
    spread = np.where(spread > 1e-12 * np.abs(mean), spread, np.where(mean, np.abs(mean), 1))
    return replace(quantity, mean=tuple(mean.tolist()), scale=tuple(spread.tolist()))
