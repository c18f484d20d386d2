"""Stanford PLY, text and binary."""

from pathlib import Path

import numpy as np
from plyfile import PlyData

from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh
from get_core.progress import Progress


def read_ply(path: Path, progress: Progress) -> Mesh:
    """The `vertex` and `face` elements."""
    data = PlyData.read(str(path))
    faces = data["face"]["vertex_indices"]
    points = np.column_stack([data["vertex"][axis] for axis in "xyz"])
    return build_mesh(points, np.concatenate(faces), np.array([len(face) for face in faces]))
