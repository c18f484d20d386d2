"""Tell the separate objects of a scene from the pieces of one object."""

import numpy as np
from jaxtyping import Int
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

GAP = 0.04
"""Components this close belong together, in units where the largest has unit area."""


def group_components(
    vertices: np.ndarray, component: np.ndarray, largest_area: float
) -> Int[np.ndarray, " components"]:
    """The object that each component belongs to."""
    count = component.max() + 1
    near = np.zeros((count, count), dtype=bool)
    for index in range(count - 1):
        later = component > index
        distance, _ = KDTree(vertices[component == index]).query(
            vertices[later], distance_upper_bound=GAP * largest_area**0.5
        )
        near[index, component[later][np.isfinite(distance)]] = True
    return connected_components(near, directed=False)[1]
