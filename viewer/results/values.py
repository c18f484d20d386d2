"""The signals that a model reads, and the fields that it predicts."""

from dataclasses import dataclass, field

import numpy as np

from viewer.results.canvas import Spread


@dataclass(frozen=True, eq=False)
class Fields:
    """Named values in the user's units, with vectors along the axes of the file as loaded."""

    surface: dict[str, Spread] = field(default_factory=dict)
    whole: dict[str, np.ndarray] = field(default_factory=dict)
    streamlines: dict[str, np.ndarray] = field(default_factory=dict)
    """Lines × points × 3, for each vector on the surface."""


@dataclass(frozen=True, eq=False)
class Values:
    """What a model read and predicted besides shape and classes, and how right it is."""

    inputs: Fields
    defaults: tuple[str, ...]
    """The inputs for the whole mesh that neither the user nor the mesh has given."""
    predicted: Fields
    truth: Fields
    errors: dict[str, float]
    """Relative, for each target with a truth that is not zero."""
    exact: bool
    """Whether the truth is the exact flow, and not the mesh's own signals."""
    remark: str
    """Why a truth is missing, or in doubt."""
