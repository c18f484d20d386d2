"""How far two divisions of a surface agree, whatever their parts are called."""

import numpy as np
from jaxtyping import Float, Int

from get_core.mesh import Mesh, Surface, triangulate
from get_core.mesh.topology import connected
from get_core.parts.dual import file_dual, welded


def rand_error(
    first: Int[np.ndarray, " elements"],
    second: Int[np.ndarray, " elements"],
    area: Float[np.ndarray, " elements"],
) -> float:
    """The chance that two random points are together in one division and apart in the other."""

    def together(labels: np.ndarray) -> float:
        shares = np.bincount(np.unique(labels, return_inverse=True)[1], area) / area.sum()
        return float(shares @ shares)

    both = first * (np.ptp(second) + 1) + second
    return max(together(first) + together(second) - 2 * together(both), 0.0)


def connected_parts(mesh: Mesh, surface: Surface, labels: np.ndarray, on: str) -> np.ndarray:
    """Number the connected regions of each label, so that four legs are four parts."""
    if on == "faces":
        return file_dual(mesh, surface).regions(labels)
    triangles = triangulate(mesh)[0]
    first = np.r_[triangles.ravel(), np.arange(mesh.vertex_count)]
    second = np.r_[triangles[:, [1, 2, 0]].ravel(), welded(mesh, surface)]
    same = labels[first] == labels[second]
    return connected(mesh.vertex_count, first[same], second[same])
