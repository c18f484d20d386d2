"""Number a mesh's edges, and carry labels from edges or vertices to faces."""

import numpy as np
from jaxtyping import Int

from get_core.mesh.labels.types import Labels
from get_core.mesh.missing import whole_labels
from get_core.mesh.types import Mesh


def mesh_edges(mesh: Mesh) -> Int[np.ndarray, "edges 2"]:
    """Edges as (lower, higher) vertex numbers, by first appearance in the faces, as in MeshCNN.

    Args:
        mesh: The mesh, as its file has it.
    """
    return _number_edges(mesh)[0]


def to_faces(labels: Labels, mesh: Mesh) -> Int[np.ndarray, " faces"]:
    """The commonest label among each face's edges or vertices. A tie goes to the lowest.

    Args:
        labels: On the mesh's vertices, edges or faces.
        mesh: The mesh that they are for.
    """
    values = whole_labels(labels.values)
    if labels.on == "faces":
        return values
    votes = values[mesh.corners if labels.on == "vertices" else _number_edges(mesh)[1]]
    classes, vote = np.unique(votes, return_inverse=True)
    voter = np.repeat(np.arange(mesh.face_count), np.diff(mesh.face_offsets))
    tallied, count = np.unique(voter * len(classes) + vote, return_counts=True)
    face, choice = np.divmod(tallied, len(classes))
    ranked = np.lexsort((-count, face))
    return classes[choice[ranked[np.searchsorted(face, np.arange(mesh.face_count))]]]


def _number_edges(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """The edges, and the number of the edge that leaves each corner."""
    after = np.arange(1, len(mesh.corners) + 1)
    after[mesh.face_offsets[1:] - 1] = mesh.face_offsets[:-1]
    ends = np.sort(np.column_stack([mesh.corners, mesh.corners[after]]), axis=1)
    key = ends[:, 0] * mesh.vertex_count + ends[:, 1]
    _, first, edge = np.unique(key, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return ends[first[order]], np.argsort(order)[edge]
