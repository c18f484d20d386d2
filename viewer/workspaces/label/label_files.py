"""Write a mesh's label file, and keep it true when the mesh is saved again.

It imports the readers, so the window does so late.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.outputs import forget
from get_core.data.accepted import Faces, record_faces, recorded_faces, stamp_of
from get_core.mesh import Mesh, load_mesh
from get_core.mesh.formats import mesh_stem
from get_core.mesh.labels import read_labels
from get_core.mesh.labels.read import read_stored
from viewer.workspaces.label.results import FileCheck
from viewer.workspaces.label.storage import content_of, keep_copy, locked, strokes_path
from viewer.workspaces.label.strokes import read_strokes


def target_of(mesh_path: Path) -> Path:
    """Where Label writes. Of all names, this one is looked for first."""
    return mesh_path.with_name(f"{mesh_stem(mesh_path)}.labels.txt")


def write_labels(
    root: Path,
    mesh_path: Path,
    faces: Faces,
    labels: np.ndarray,
    names: Mapping[int, str] | None,
    *,
    heading: bool,
) -> None:
    """A number for each face or, with `names`, a list of faces for each class."""
    if names:
        lines = []
        for label in np.unique(labels).tolist():
            lines += [names[label], " ".join(map(str, np.flatnonzero(labels == label) + 1))]
    else:
        lines = ["face_label"] * heading + list(map(str, labels.tolist()))
    target, content = target_of(mesh_path), ("\n".join(lines) + "\n").encode()
    if content_of(target) != content:
        keep_copy(root, target)
    with atomic_write(target) as file:
        file.write(content)
    # It may equal a prediction that once lay here, but now a person vouches for it.
    forget(target)
    record_faces(root, mesh_path, target, faces)


def check_labels(root: Path, mesh_path: Path, mesh: Mesh | None = None) -> FileCheck:
    """Carry accepted labels over to reordered faces, or find that they fit no longer."""
    target = target_of(mesh_path)
    if (earlier := _accepted_faces(root, mesh_path, target)) is None:
        return FileCheck()
    if mesh is None and earlier.stamp == stamp_of(mesh_path):
        return FileCheck()
    mesh = mesh or load_mesh(mesh_path)
    order = (faces := Faces.of(mesh)).numbers_in(earlier)
    if order is not None and np.array_equal(order, np.arange(len(order))):
        return FileCheck()
    with suppress(InputError, OSError), locked(root):
        if (recorded := recorded_faces(root, mesh_path, target)) is None:
            record_faces(root, mesh_path, target, earlier)  # The strokes will be set aside.
        elif recorded.digest == faces.digest:  # Another window has just carried them over.
            return FileCheck()
        elif order is not None:
            old = read_labels(target, mesh, on="faces")
            if np.array_equal(np.sort(labels := old.values[order]), np.sort(old.values)):
                names, ambiguous = dict(enumerate(old.names or ())), mesh.vertex_count == len(order)
                write_labels(root, mesh_path, faces, labels, names, heading=ambiguous)
                carried = "has its faces in a new order, and its labels were carried over."
                return FileCheck(notice=f"{mesh_path.name} {carried}")
    changed = f"has changed since it was accepted, so {target.name} is not used. Label it again."
    return FileCheck(outdated=True, notice=f"{mesh_path.name} {changed}")


def _accepted_faces(root: Path, mesh_path: Path, target: Path) -> Faces | None:
    """Strokes of version 1 came without a record. They have a digest, which shows any change."""
    if recorded := recorded_faces(root, mesh_path, target):
        return recorded
    with suppress(InputError, OSError):
        if mesh_path.stat().st_mtime_ns > target.stat().st_mtime_ns:
            stored = read_strokes(strokes_path(root, mesh_path))
            # That of strokes on the working mesh is not the file's own.
            own = len(stored.strokes.painted) == len(read_stored(target).values)
            if stored.version == 1 and own and not stored.strokes.edited:
                return Faces(stored.digest)
    return None
