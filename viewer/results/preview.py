"""A mesh as its file has it, to look at until its scene is ready."""

from dataclasses import dataclass

import numpy as np

from viewer.results.canvas import Triangles


@dataclass(frozen=True, eq=False)
class Preview(Triangles):
    """Of unit area, with its middle at the origin."""

    file_centre: np.ndarray
    file_scale: float
    """A point `x` of the file lies at `(x - file_centre) * file_scale`."""
    radius: float
    oriented: bool
    """Whether neighbouring triangles are wound alike, as smooth shading needs."""
