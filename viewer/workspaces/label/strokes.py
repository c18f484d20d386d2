"""The work on one mesh, and the file that keeps it between strokes."""

import zipfile
import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from viewer.workspaces.label.storage import NewerError, check_version

VERSION = 2
"""Version 1 has no `face_start`."""
_MOST_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class Strokes:
    """Both arrays have a class's number, or −1, for each element of a surface."""

    painted: np.ndarray
    start: np.ndarray
    """What the work began from, which the paint corrects."""
    origin: str = ""
    """The name of the file or the model that `start` came from."""
    replaceable: bool = True
    """Whether a new proposal may take the place of `start`."""
    offered: str = ""
    """The taught model whose proposal has been taken or turned down."""
    edited: bool = False
    """Whether there is work that has not been accepted."""
    face_start: np.ndarray | None = None
    """The start on the file's own faces, if the elements are working triangles."""

    @staticmethod
    def blank(count: int) -> "Strokes":
        return Strokes(np.full(count, -1, np.int32), np.full(count, -1, np.int32))

    @cached_property
    def used(self) -> set[int]:
        arrays = (x for x in (self.painted, self.start, self.face_start) if x is not None)
        return {label for array in arrays for label in np.unique(array).tolist()} - {-1}


class StoredStrokes(NamedTuple):
    strokes: Strokes
    digest: str
    """Of the surface that they were painted on."""
    version: int


def write_strokes(path: Path, strokes: Strokes, digest: str) -> None:
    arrays = {x.name: getattr(strokes, x.name) for x in fields(strokes)}
    if strokes.face_start is None:
        del arrays["face_start"]
    with atomic_write(path) as file:
        np.savez_compressed(file, version=VERSION, digest=digest, **arrays)


def read_strokes(path: Path) -> StoredStrokes:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError("it is too large")
        with np.load(path, allow_pickle=False) as file:
            check_version(path, version := file["version"].item(), VERSION)
            painted, start = (_labels(file[name]) for name in ("painted", "start"))
            if len(painted) != len(start):
                raise InputError("its arrays differ in length")
            origin, offered = str(file["origin"]), str(file["offered"])
            replaceable, edited = bool(file["replaceable"]), bool(file["edited"])
            faces = _labels(file["face_start"]) if "face_start" in file else None
            strokes = Strokes(painted, start, origin, replaceable, offered, edited, faces)
            return StoredStrokes(strokes, str(file["digest"]), version)
    except NewerError:
        raise
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path.name} is damaged ({error})") from error


def _labels(array: np.ndarray) -> np.ndarray:
    if array.ndim != 1 or array.dtype != np.int32 or array.min() < -1:
        raise InputError("it holds no labels")
    return array
