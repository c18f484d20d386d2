"""Turn a file, a shipped name or arrays into a checked `Mesh`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from get_core._support.errors import InputError
from get_core._support.outputs import role_of
from get_core._support.progress import Progress, silent
from get_core._support.shipped import locate
from get_core.mesh.formats import READERS, mesh_suffix
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh

if TYPE_CHECKING:
    import trimesh

MeshLike: TypeAlias = "Mesh | str | os.PathLike[str] | trimesh.Trimesh | tuple[Any, Any]"


def load_mesh(source: str | os.PathLike[str], *, progress: Progress = silent) -> Mesh:
    """Read a mesh file, or a shipped mesh by name, in its own order and with nothing mended.

    Args:
        source: The path of a mesh file, whose suffix tells its format, or a shipped mesh's name.
        progress: Called with the name of a stage and the share of it that is done.
    """
    path = locate("mesh", source)
    with naming(path):
        reader = READERS.get(mesh_suffix(path))
        if reader is None:
            raise InputError(f"is not in a known mesh format ({', '.join(READERS)})")
        if path.stat().st_size == 0:
            raise InputError("is empty")
        progress("Reading", 0.0)
        mesh = reader(path, progress)
    progress("Reading", 1.0)
    name = path.name if os.path.isfile(source) else str(source)
    predicted = mesh.predicted or role_of(path) == "prediction"
    return replace(mesh, name=name, path=path.absolute(), predicted=predicted)


def as_mesh(source: MeshLike) -> Mesh:
    """A `Mesh` from a path, a shipped name, a `trimesh.Trimesh` or a `(vertices, faces)` pair.

    Args:
        source: Any of these, or a `Mesh`. Faces are a 2-D array or a list of polygons, counting
            vertices from 0. No vertex or face may be masked.
    """
    if isinstance(source, Mesh):
        return source
    if isinstance(source, str | os.PathLike):
        return load_mesh(source)
    with naming("mesh"):
        if isinstance(source, tuple | list) and len(source) == 2:
            return _from_arrays(*source)
        if hasattr(source, "vertices"):
            return _from_arrays(source.vertices, getattr(source, "faces", []))
        raise InputError(
            "expected a path, a shipped name, a trimesh.Trimesh or a (vertices, faces) pair, "
            f"not a {type(source).__name__}"
        )


@contextmanager
def naming(name: str | os.PathLike[str]) -> Iterator[None]:
    """Put a file's name in front of whatever is found wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {' '.join(str(error).split())}") from error
    except OSError as error:
        if error.errno is None:  # not the system's: a progress callback is cancelling
            raise
        raise InputError(f"{name}: cannot be read ({error.strerror})") from error


def _from_arrays(vertices: Any, faces: Any) -> Mesh:
    try:
        points = np.ma.asarray(vertices, dtype=np.float64)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"vertices must be an array of numbers ({error})") from error
    if points.ndim != 2 or points.shape[1] != 3:
        raise InputError(f"vertices must have the shape (n, 3), not {points.shape}")
    if np.ma.is_masked(points):
        raise InputError("vertices must not be masked; remove them, and the faces that use them")
    expected = "faces must be a 2-D array of vertex numbers or a list of polygons"
    try:
        if getattr(faces, "ndim", None) == 2:
            masked = np.ma.is_masked(faces)
            corners, sizes = np.asarray(faces).ravel(), np.full(len(faces), faces.shape[1])
        else:
            sizes = np.array([len(face) for face in faces], dtype=np.int64)
            masked = any(map(np.ma.is_masked, faces))
            corners = np.array([] if masked else [corner for face in faces for corner in face])
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(expected) from error
    if masked:
        raise InputError("faces must not be masked; give a list of the polygons that you mean")
    if corners.ndim != 1 or corners.dtype.kind not in "iuf":
        raise InputError(expected)
    return build_mesh(points.data, corners, sizes)
