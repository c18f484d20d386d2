"""Shorten the borders between a segmentation's parts.

A face takes the mean of its corners' logits, so a border is a smooth curve rounded to whole faces,
with saw teeth. Mean-field steps on a Potts model, whose cost is the border's length, pull them in.
"""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from scipy.special import softmax

from get_core.geometry import Geometry
from get_core.mesh import Surface, face_average
from get_core.mesh.topology import edge_lengths, find_edges
from get_core.parts.mapping import same_triangles

_STEPS = 10


def face_logits(
    geometry: Geometry,
    sample_logits: Float[np.ndarray, "samples classes"],
    tension: float,
    decoded: Float[np.ndarray, "vertices classes"] | None = None,
) -> Float[np.ndarray, "faces classes"]:
    """Each face's logits, after its neighbours have added up to `tension` to their own classes.

    Where that changes the winner, the old and the new one trade logits. All others stay, so the
    probabilities are no surer than the network's.
    """
    surface = geometry.surface
    if decoded is None:
        logits, working = geometry.to_faces(sample_logits), geometry.sampled.lift @ sample_logits
    else:
        logits, working = face_average(geometry.mesh) @ decoded, decoded[surface.file_vertex]
    if not tension or not feels_tension(surface):
        return logits
    own = working[surface.faces].mean(1)
    neighbours, belief = tension * _perimeter_shares(surface), softmax(own, axis=1)
    for _ in range(_STEPS):
        pull = neighbours @ belief
        # Half steps keep two neighbours from trading classes for ever.
        belief = (belief + softmax(own + pull, axis=1)) / 2
    return promoted(logits, (logits + same_triangles(geometry.mesh, surface) @ pull).argmax(1))


def feels_tension(surface: Surface) -> bool:
    """A coarsened mesh's faces are too small to gain, and a skin's are not the file's."""
    return not (surface.coarsened or surface.skinned)


def promoted(logits: np.ndarray, chosen: Int[np.ndarray, " rows"]) -> np.ndarray:
    """The logits, after each row's winner has traded places with the chosen class."""
    row, old, logits = np.arange(len(logits)), logits.argmax(1), logits.copy()
    logits[row, old], logits[row, chosen] = logits[row, chosen], logits[row, old]
    return logits


def _perimeter_shares(surface: Surface) -> csr_array:
    """Triangles × triangles: the share of the first's perimeter along which the second lies."""
    sides, pairs = edge_lengths(surface.vertices, surface.faces), find_edges(surface.faces).pairs()
    near, far = pairs.ravel(), pairs[:, ::-1].ravel()
    share = (sides / sides.sum(1, keepdims=True)).ravel()[near]
    return csr_array((share, (near // 3, far // 3)), shape=(len(sides), len(sides)))
