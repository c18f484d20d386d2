"""Shorten the borders between a segmentation's parts.

A face takes the mean of its corners' logits, so a border is a smooth curve rounded to whole faces,
with saw teeth. Mean-field steps on a Potts model, whose cost is the border's length, pull them in.
"""

import numpy as np
from jaxtyping import Float
from scipy.sparse import csr_array
from scipy.special import softmax

from get_core.geometry import Geometry
from get_core.mesh import Surface, face_average, triangulate
from get_core.mesh.topology import edge_lengths, find_edges, group_rows

_STEPS = 10


def face_logits(
    geometry: Geometry,
    sample_logits: Float[np.ndarray, "samples classes"],
    tension: float,
    decoded: Float[np.ndarray, "vertices classes"] | None = None,
) -> Float[np.ndarray, "faces classes"]:
    """Each face's logits, after its neighbours have added up to `tension` to their own classes.

    Where that changes the winner, the old and the new one trade logits. All others stay, so the
    probabilities are no surer than the network's. A coarsened mesh's faces are too small to gain,
    and a skin's are not the file's.
    """
    surface = geometry.surface
    if decoded is None:
        logits, working = geometry.to_faces(sample_logits), geometry.sampled.lift @ sample_logits
    else:
        logits, working = face_average(geometry.mesh) @ decoded, decoded[surface.file_vertex]
    if not tension or surface.coarsened or surface.skinned:
        return logits
    own = working[surface.faces].mean(1)
    neighbours, belief = tension * _perimeter_shares(surface), softmax(own, axis=1)
    for _ in range(_STEPS):
        pull = neighbours @ belief
        # Half steps keep two neighbours from trading classes for ever.
        belief = (belief + softmax(own + pull, axis=1)) / 2
    old, new = logits.argmax(1), (logits + _to_file_faces(geometry) @ pull).argmax(1)
    face = np.arange(len(logits))
    logits[face, old], logits[face, new] = logits[face, new], logits[face, old]
    return logits


def _perimeter_shares(surface: Surface) -> csr_array:
    """Triangles × triangles: the share of the first's perimeter along which the second lies."""
    sides, pairs = edge_lengths(surface.vertices, surface.faces), find_edges(surface.faces).pairs()
    near, far = pairs.ravel(), pairs[:, ::-1].ravel()
    share = (sides / sides.sum(1, keepdims=True)).ravel()[near]
    return csr_array((share, (near // 3, far // 3)), shape=(len(sides), len(sides)))


def _to_file_faces(geometry: Geometry) -> csr_array:
    """File faces × working triangles: the mean over those of a face's triangles that were kept."""
    surface, (triangles, face) = geometry.surface, triangulate(geometry.mesh)
    welded = surface.file_vertex[surface.to_file.indices[surface.to_file.indptr[:-1]]]
    corners = np.r_[surface.file_vertex[surface.faces], welded[triangles]]
    count = len(surface.faces)
    match = group_rows(np.sort(corners, axis=1))[count:]
    face, match = face[match < count], match[match < count]
    shape = geometry.mesh.face_count, count
    return csr_array((1 / np.bincount(face)[face], (face, match)), shape=shape)
