"""Labels on a mesh's vertices, faces or edges: where they are kept, and how they are read."""

from get_core.mesh.labels.edges import mesh_edges, to_faces
from get_core.mesh.labels.find import find_labels
from get_core.mesh.labels.read import LABEL_SUFFIXES, read_labels
from get_core.mesh.labels.types import UNLABELLED, Element, Labels

__all__ = [
    "LABEL_SUFFIXES",
    "UNLABELLED",
    "Element",
    "Labels",
    "find_labels",
    "mesh_edges",
    "read_labels",
    "to_faces",
]
