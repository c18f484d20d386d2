"""The work on one mesh, and the file that keeps it between strokes."""

import zipfile
import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from viewer.workspaces.label.storage import VERSION, NewerError, check_version

_MOST_BYTES = 2**27


@dataclass(frozen=True, eq=False)
class Strokes:
    """Both arrays have a class's number, or −1, for each element of a sheet."""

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

    @staticmethod
    def blank(count: int) -> "Strokes":
        return Strokes(np.full(count, -1, np.int32), np.full(count, -1, np.int32))

    @cached_property
    def used(self) -> set[int]:
        return {*np.unique(self.painted).tolist(), *np.unique(self.start).tolist()} - {-1}


def write_strokes(path: Path, strokes: Strokes, digest: str) -> None:
    arrays = {x.name: getattr(strokes, x.name) for x in fields(strokes)}
    with atomic_write(path) as file:
        np.savez_compressed(file, version=VERSION, digest=digest, **arrays)


def read_strokes(path: Path) -> tuple[Strokes, str]:
    """With the digest of the sheet that they were painted on."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError("it is too large")
        with np.load(path, allow_pickle=False) as file:
            check_version(path, file["version"].item())
            painted, start = (_labels(file[name]) for name in ("painted", "start"))
            if len(painted) != len(start):
                raise InputError("its arrays differ in length")
            origin, offered = str(file["origin"]), str(file["offered"])
            replaceable, edited = bool(file["replaceable"]), bool(file["edited"])
            strokes = Strokes(painted, start, origin, replaceable, offered, edited)
            return strokes, str(file["digest"])
    except NewerError:
        raise
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path.name} is damaged ({error})") from error


def _labels(array: np.ndarray) -> np.ndarray:
    if array.ndim != 1 or array.dtype != np.int32 or array.min() < -1:
        raise InputError("it holds no labels")
    return array
