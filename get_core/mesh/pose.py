"""Axes that turn with a shape, so that work on a grid does not depend on the file's pose."""

import numpy as np
from jaxtyping import Float

from get_core.mesh.topology import areas


def principal_axes(
    vertices: np.ndarray, faces: np.ndarray
) -> tuple[Float[np.ndarray, " 3"], Float[np.ndarray, "3 3"]]:
    """The centroid, and as columns the right-handed principal axes that point towards the skew."""
    area = areas(vertices, faces)
    weight = np.bincount(faces.ravel(), np.repeat(area, 3), len(vertices)) / (3 * area.sum())
    centre = weight @ vertices
    centred = (vertices - centre) / np.sqrt(area.sum())
    axes = np.linalg.eigh((centred.T * weight) @ centred)[1]
    along = centred @ axes
    skew = weight @ (along * along * along)
    axes *= np.where(skew < 0, -1, 1)
    # A mirror-symmetric shape has no skew across its mirror, so handedness settles that axis.
    axes[:, np.abs(skew).argmin()] *= np.sign(np.linalg.det(axes))
    return centre, axes
