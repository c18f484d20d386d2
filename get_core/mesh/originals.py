"""Tell a user's own meshes from our exports, and from files that are only named like meshes."""

import os
import re
from pathlib import Path

from get_core._support.outputs import role_of
from get_core.mesh.formats import is_mesh_file, mesh_stem, mesh_suffix
from get_core.mesh.write import EXPORTED, PREDICTED, WRITTEN

_MARKS = (EXPORTED.encode(), PREDICTED.encode())
"""Every release has put these into its exports, so they outlast a move and a lost record."""
_MARKED_FORMATS = (".obj", ".ply", ".stl", ".glb", ".vtp")
_HEAD_BYTES = 2**14
_VALUES_ONLY = re.compile(r".+\.(label|func|shape|time)\.gii(\.gz)?", re.IGNORECASE)


def holds_surface(path: Path) -> bool:
    """Whether it is a mesh file, as GIFTI's files of labels and other values are not."""
    return is_mesh_file(path) and not _VALUES_ONLY.fullmatch(path.name) and os.path.isfile(path)


def is_exported(mesh: Path) -> bool:
    """Whether we wrote this mesh, by our record of it or by the mark in its first bytes."""
    return _has_mark(mesh) or role_of(mesh) is not None


def is_prediction(path: Path) -> bool:
    """Whether the labels in this file, which may be a mesh, are a model's."""
    return _has_mark(path) or role_of(path) == "prediction"


def is_spread_copy(path: Path) -> bool:
    """Whether `spread` wrote it: a copy of a mesh, in the same order, with true labels inside."""
    return mesh_suffix(path) in WRITTEN and role_of(path) == "truth" and not _has_mark(path)


def stems(mesh: Path) -> list[str]:
    """The names that other files may know a mesh by. `lh.surf.gii` goes with `lh.label.gii`."""
    stem = mesh_stem(mesh)
    return [stem, stem[: -len(".surf")]] if stem.lower().endswith(".surf") else [stem]


def _has_mark(mesh: Path) -> bool:
    if mesh_suffix(mesh) not in _MARKED_FORMATS:
        return False
    try:
        with mesh.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:  # Whoever reads the mesh will say why they cannot.
        return False
    return any(mark in head for mark in _MARKS)
