"""The checks that every mesh passes, wherever it comes from.

Messages here and in the readers give the cause alone; `load` puts the file's name in front.
"""

from collections.abc import Iterable

import numpy as np

from get_core._support.errors import InputError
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


def counted(count: int, one: str, many: str) -> str:
    """A number with its noun: "1 face" or "2,000 faces"."""
    return f"{count:,} {one if count == 1 else many}"


def build_mesh(
    vertices: np.ndarray,
    corners: np.ndarray,
    sizes: np.ndarray,
    *,
    notes: Iterable[str] = (),
    vertex_arrays: dict[str, np.ndarray] | None = None,
    face_arrays: dict[str, np.ndarray] | None = None,
) -> Mesh:
    """A checked mesh from positions, all faces' vertex numbers in a row, and each face's size.

    Faces of fewer than three corners are dropped, with their rows of `face_arrays`. An unused
    vertex that is not finite keeps its number, and moves to the first corner of the first face.
    """
    check_size(len(vertices), len(sizes))
    if len(vertices) == 0:
        raise InputError("has no vertices")
    if len(sizes) == 0:
        raise InputError(f"is a point cloud ({len(vertices):,} vertices, no faces), not a surface")
    _check_corners(corners, sizes, len(vertices))
    with np.errstate(invalid="ignore"):  # a signalling NaN warns when it is widened
        vertices = np.array(vertices, np.float64, order="C")
    corners, face_arrays, all_notes = corners.astype(np.int64), face_arrays or {}, list(notes)

    short = sizes < 3
    if short.all():
        raise InputError("has only points or lines: no face has three corners")
    if short.any():
        corners, sizes = corners[np.repeat(~short, sizes)], sizes[~short]
        face_arrays = {name: values[~short] for name, values in face_arrays.items()}
        faces = counted(short.sum(), "face", "faces")
        all_notes.append(f"passed over {faces} with fewer than three corners")

    lost = ~np.isfinite(vertices).all(axis=1)
    if lost.any():
        if len(used := corners[lost[corners]]):
            raise InputError(f"vertex {used.min()} has a NaN or infinite coordinate")
        vertices[lost] = vertices[corners[0]]
        unused = counted(lost.sum(), "unused vertex", "unused vertices")
        all_notes.append(f"passed over {unused} with a NaN or infinite coordinate")

    return Mesh(
        vertices,
        corners,
        np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]),
        notes=tuple(dict.fromkeys(all_notes)),
        vertex_arrays=vertex_arrays or {},
        face_arrays=face_arrays,
    )


def _check_corners(corners: np.ndarray, sizes: np.ndarray, vertex_count: int) -> None:
    if sizes.min() < 0 or sizes.sum() != len(corners):
        raise InputError("is truncated or damaged: its faces' sizes do not match their corners")
    if corners.dtype.kind == "f" and (corners != np.round(corners)).any():
        raise InputError("has faces whose vertex numbers are not whole")
    outside = (corners < 0) | (corners >= vertex_count)
    if outside.any():
        face = np.searchsorted(np.cumsum(sizes), outside.argmax(), side="right")
        raise InputError(
            f"face {face} has a vertex index out of range (there are {vertex_count:,} vertices)"
        )
