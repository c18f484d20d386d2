"""The triangles that will become a `Surface`, and their way back to the file."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from get_core.mesh.repair import Draft, Manifold


@dataclass(frozen=True, eq=False)
class Working:
    """An oriented manifold in the draft's units. `Surface` explains the fields."""

    vertices: Float[np.ndarray, "working 3"]
    faces: Int[np.ndarray, "triangles 3"]
    component: Int[np.ndarray, " working"]
    to_file: csr_array
    file_vertex: Int[np.ndarray, " working"]


def from_manifold(draft: Draft, manifold: Manifold) -> Working:
    """A split vertex takes the mean of its copies, and one on no surface its nearest vertex."""
    copies = np.bincount(manifold.point, minlength=len(draft.points))
    source, file_vertex = draft.merged_into.copy(), manifold.point.copy()
    lost, added = copies[source] == 0, file_vertex >= draft.file_count
    if lost.any() or added.any():
        present = np.flatnonzero(copies[: draft.file_count])
        tree = KDTree(draft.points[present], balanced_tree=False)
        source[lost] = present[tree.query(draft.points[source[lost]])[1]]
        file_vertex[added] = present[tree.query(draft.points[file_vertex[added]])[1]]
    to_points = csr_array(
        (1 / copies[manifold.point], np.arange(len(manifold.point)), np.r_[0, np.cumsum(copies)]),
        shape=(len(copies), len(manifold.point)),
    )
    vertices = draft.points[manifold.point]
    return Working(vertices, manifold.faces, manifold.component, to_points[source], file_vertex)
