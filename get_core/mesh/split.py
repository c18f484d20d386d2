"""Split the long edges of a mesh that has large faces. Its shape stays exactly as it is."""

import numpy as np
from scipy.sparse import csr_array, hstack

from get_core.mesh.topology import areas, edge_lengths
from get_core.mesh.working import Working

_LARGE, _MOST_LARGE, _LONGEST = 0.1, 0.02, 0.03
"""Where over 2% of a unit area lies in triangles longer than 0.1, edges are split down to 0.03."""
_MOST_VERTICES = 15_000


def split_large_faces(working: Working) -> Working | None:
    """None if the mesh is fine enough. The old vertices keep their numbers."""
    vertices, faces = working.vertices, working.faces
    area = areas(vertices, faces)
    unit = np.sqrt(area.sum())
    if area[edge_lengths(vertices, faces).max(1) > _LARGE * unit].sum() <= _MOST_LARGE * area.sum():
        return None
    parent = np.arange(len(vertices))
    while len(vertices) < _MOST_VERTICES:
        lengths = edge_lengths(vertices, faces)
        if lengths.max() <= _LONGEST * unit:
            break
        # The longest first, or slivers would be cut into ever more slivers.
        long = lengths > max(_LONGEST * unit, 0.7 * lengths.max())
        ends = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=2)[long], axis=1)
        ends, number = np.unique(ends, axis=0, return_inverse=True)
        middle = np.full(faces.shape, -1)
        middle[long] = len(vertices) + number.ravel()
        vertices = np.vstack([vertices, vertices[ends].mean(1)])
        gaps = np.linalg.norm(vertices[parent[ends]] - vertices[len(parent) :, None], axis=2)
        parent = np.r_[parent, parent[ends[np.arange(len(ends)), gaps.argmin(1)]]]
        faces = _bisected(vertices, faces, middle)
    added = csr_array((working.to_file.shape[0], len(vertices) - len(working.vertices)))
    to_file = csr_array(hstack([working.to_file, added]))
    return Working(vertices, faces, working.component[parent], to_file, working.file_vertex[parent])


def _bisected(vertices: np.ndarray, faces: np.ndarray, middle: np.ndarray) -> np.ndarray:
    """`middle` is the new vertex on each side, or −1. A face is halved at its longest such side."""
    while (marked := (middle >= 0).any(1)).any():
        sides = edge_lengths(vertices, faces[marked]) * (middle[marked] >= 0)
        turn = (sides.argmax(1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(faces[marked], turn, axis=1).T
        ab, bc, ca = np.take_along_axis(middle[marked], turn, axis=1).T
        none = np.full(len(a), -1)
        faces = np.vstack([faces[~marked], np.c_[a, ab, c], np.c_[ab, b, c]])
        middle = np.vstack([middle[~marked], np.c_[none, none, ca], np.c_[none, bc, none]])
    return faces
