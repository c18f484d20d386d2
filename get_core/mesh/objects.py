"""Tell the separate objects of a scene from the pieces of one object."""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from get_core.mesh.topology import lengths

GAP = 0.04
"""Components this close belong together, in units where the largest has unit area."""
_ENCLOSED = 0.9
"""The share of all directions in which a hidden group is covered. Fruit in a bowl has less."""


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


def encloses(corners: Float[np.ndarray, "triangles 3 3"], point: Float[np.ndarray, " 3"]) -> bool:
    """Whether the triangles wrap round a point, from the solid angle of each."""
    rays = corners - point
    a, b, c = (rays / np.maximum(lengths(rays), 1e-300)[..., None]).swapaxes(0, 1)
    volume, spread = (a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1)
    return abs(float(np.arctan2(volume, spread).sum())) / (2 * np.pi) > _ENCLOSED
