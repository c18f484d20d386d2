"""Recognise a mesh by what it holds, whatever its file is called."""

import hashlib
from collections.abc import Iterable

import numpy as np

from get_core.mesh import Mesh


def content_digest(mesh: Mesh, arrays: Iterable[np.ndarray] = ()) -> str:
    """Equal for the same vertices and faces in the same order, with the same `arrays` on them."""
    hashed = hashlib.sha256()
    for array in (mesh.vertices, mesh.corners, mesh.face_offsets, *arrays):
        # Adding zero turns −0 into 0.
        hashed.update(str(array.shape).encode() + (array.astype(np.float64) + 0.0).tobytes())
    return hashed.hexdigest()
