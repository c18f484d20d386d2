"""What the course's jobs send to the window. No torch comes along; angles are in radians."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Journey:
    """A frame carried along a path. An open path encloses nothing."""

    points: np.ndarray
    frames: np.ndarray
    """e₁ and e₂ on each segment."""
    corners: np.ndarray
    density: np.ndarray
    """Gaussian curvature at each drawn vertex."""
    defects: np.ndarray
    """The same times the vertex's area."""
    winding: np.ndarray
    holonomy: float | None
    curvature: float


@dataclass(frozen=True, eq=False)
class Head:
    """One head at one sample, as `get_core.debug.explain_head` has it, for its liveliest field."""

    key: np.ndarray
    query: np.ndarray
    transported_query: np.ndarray
    transport_angle: np.ndarray
    score: np.ndarray
    area: np.ndarray
    weight: np.ndarray
    value: np.ndarray
    output: np.ndarray
