"""The checks that every mesh passes, wherever it comes from.

Messages here and in the readers give the cause alone; `load` puts the file's name in front.
"""

import numpy as np

from get_core.errors import InputError
from get_core.mesh.types import Mesh

MAX_FACES = 10_000_000
MAX_VERTICES = 3 * MAX_FACES
"""STL files, and many others, repeat a vertex for each triangle that uses it."""


def check_size(vertices: int, faces: int) -> None:
    """Refuse counts past the limit, whether they were counted or only claimed by a header."""
    for count, limit, what in ((vertices, MAX_VERTICES, "vertices"), (faces, MAX_FACES, "faces")):
        if count < 0:
            raise InputError(f"claims a negative number of {what} ({count})")
        if count > limit:
            raise InputError(
                f"is too large: {count:,} {what}, and the limit is {limit:,}; decimate it first"
            )


def truncated(claimed: int, what: str) -> InputError:
    """The error for a file that holds less than its header says."""
    return InputError(f"is truncated: it ends within the {claimed:,} {what} that its header claims")


def build_mesh(
    vertices: np.ndarray,
    corners: np.ndarray,
    sizes: np.ndarray,
    *,
    vertex_arrays: dict[str, np.ndarray] | None = None,
    face_arrays: dict[str, np.ndarray] | None = None,
) -> Mesh:
    """A checked mesh from positions, all faces' vertex numbers in a row, and each face's size."""
    check_size(len(vertices), len(sizes))
    if len(vertices) == 0:
        raise InputError("has no vertices")
    if len(sizes) == 0:
        raise InputError(f"is a point cloud ({len(vertices):,} vertices, no faces), not a surface")
    finite = np.isfinite(vertices).all(axis=1)
    if not finite.all():
        raise InputError(f"vertex {finite.argmin()} has a NaN or infinite coordinate")
    if sizes.min() < 3:
        raise InputError(
            f"is truncated or damaged: face {sizes.argmin()} has {sizes.min()} corners, not three"
        )
    offsets = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    if corners.dtype.kind == "f" and (corners != np.round(corners)).any():
        raise InputError("has faces whose vertex numbers are not whole")
    outside = (corners < 0) | (corners >= len(vertices))
    if outside.any():
        face = np.searchsorted(offsets, outside.argmax(), side="right") - 1
        raise InputError(
            f"face {face} has a vertex index out of range (there are {len(vertices):,} vertices)"
        )
    return Mesh(
        np.array(vertices, np.float64, order="C"),
        corners.astype(np.int64),
        offsets,
        vertex_arrays=vertex_arrays or {},
        face_arrays=face_arrays or {},
    )
