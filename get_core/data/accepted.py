"""Which faces a label file was written for, so that it is never read onto other ones.

When Label accepts a mesh, it keeps a record of the faces in the folder's `.get-labels/`. The record
holds only while the label file is unchanged.
"""

import hashlib
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial import KDTree

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core.mesh import Mesh, face_average

VERSION = 1
_TOLERANCE = 2e-4
"""Of the mesh's radius. It allows for a file that is saved with fewer digits."""


@dataclass(frozen=True, eq=False)
class Faces:
    """What tells a mesh's faces, in their order, from others."""

    digest: str
    """Of all its coordinates and corners."""
    connectivity: str = ""
    """A hash that stays when vertices are moved, renumbered or welded."""
    centres: Float[np.ndarray, "faces 3"] | None = None
    """About their mean, and with a mean square length of one."""
    stamp: str = ""
    """The size and time of the mesh's file. While they stay, it need not be read to be checked."""

    @staticmethod
    def of(mesh: Mesh) -> "Faces":
        exact = (x.astype("<f8") for x in (mesh.vertices, mesh.corners, mesh.face_offsets))
        point = np.unique(mesh.vertices + 0.0, axis=0, return_inverse=True)[1].ravel()
        _, first, number = np.unique(point[mesh.corners], return_index=True, return_inverse=True)
        linked = (x.astype("<i8") for x in (first[number], mesh.face_offsets))
        centres = face_average(mesh) @ mesh.vertices
        centres -= centres.mean(0)
        centres /= np.sqrt(np.square(centres).sum(1).mean()) or 1
        return Faces(_hash(*exact), _hash(*linked), centres.astype(np.float32), stamp_of(mesh.path))

    def numbers_in(self, earlier: "Faces") -> Int[np.ndarray, " faces"] | None:
        """Each face's number in the earlier mesh. None if they are other faces."""
        assert self.centres is not None
        now, then, same = self.centres, earlier.centres, np.arange(len(self.centres))
        if self.digest == earlier.digest:
            return same
        if then is None or then.shape != now.shape:
            return None
        linked_alike = self.connectivity == earlier.connectivity
        # A symmetric mesh that has been turned must not pass for a reordered one.
        if linked_alike and np.allclose(then @ np.linalg.lstsq(then, now)[0], now, 0, _TOLERANCE):
            return same
        distance, nearest = KDTree(then).query(now, distance_upper_bound=_TOLERANCE)
        if np.isfinite(distance).all():
            # Faces that lie on each other cannot be told apart, unless nothing has moved.
            if np.allclose(then, now, 0, _TOLERANCE) and linked_alike:
                return same
            return nearest
        return same if linked_alike else None


def stamp_of(path: Path | None) -> str:
    with suppress(OSError):
        if path is not None:
            return f"{path.stat().st_size} {path.stat().st_mtime_ns}"
    return ""


def record_path(root: Path, mesh_path: Path) -> Path:
    return root / ".get-labels" / f"{mesh_path.relative_to(root)}.faces.npz"


def record_faces(root: Path, mesh_path: Path, label_file: Path, faces: Faces) -> None:
    arrays = {name: value for name, value in vars(faces).items() if value is not None}
    with atomic_write(record_path(root, mesh_path)) as file:
        np.savez(file, version=VERSION, labels=_hash(label_file.read_bytes()), **arrays)


def recorded_faces(root: Path, mesh_path: Path, label_file: Path) -> Faces | None:
    """None unless Label wrote this label file as it is now."""
    faults = OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error
    with suppress(*faults), np.load(record_path(root, mesh_path), allow_pickle=False) as file:
        if file["version"] == VERSION and str(file["labels"]) == _hash(label_file.read_bytes()):
            digest, connectivity = str(file["digest"]), str(file["connectivity"])
            return Faces(digest, connectivity, file.get("centres"), str(file["stamp"]))
    return None


def check_faces(root: Path, mesh_path: Path, label_file: Path, mesh: Mesh) -> None:
    """Refuse labels that were accepted for other faces, or for these in another order."""
    if (earlier := recorded_faces(root, mesh_path, label_file)) is None:
        return
    order = Faces.of(mesh).numbers_in(earlier)
    if order is None or not np.array_equal(order, np.arange(len(order))):
        raise InputError(
            f"{mesh_path}: its faces have changed since {label_file.name} was written; "
            "open the folder with get-viewer --label, which carries the labels over if it can"
        )


def _hash(*parts: np.ndarray | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else part.tobytes())
    return digest.hexdigest()
