"""Read single arrays from a user's NumPy files. Nothing is unpickled."""

import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np

from get_core._support.errors import InputError

MAX_BYTES = 250 * 10**6
"""Of an array in an `.npz`, once expanded: eight for each vertex of the largest mesh."""
_DAMAGE = (
    ValueError,
    EOFError,
    MemoryError,
    RuntimeError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


def npz_names(path: Path) -> list[str]:
    with numpy_file(), zipfile.ZipFile(path) as zipped:
        return [name.removesuffix(".npy") for name in zipped.namelist()]


def npz_array(path: Path, name: str) -> np.ndarray:
    with numpy_file(), zipfile.ZipFile(path) as zipped:
        member = {x.filename.removesuffix(".npy"): x for x in zipped.infolist()}[name]
        if member.file_size > MAX_BYTES:
            raise InputError(f"expands to more than {MAX_BYTES // 10**6} MB")
        with zipped.open(member) as file:
            return np.lib.format.read_array(file, allow_pickle=False)


def is_export(names: Collection[str]) -> bool:
    """Whether a file with these arrays is an exported prediction."""
    marks = ({"labels", "class_labels"}, {"target_names"})
    return any({"format", "on", *mark} <= set(names) for mark in marks)


@contextmanager
def numpy_file() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"is damaged, or holds pickled objects, which are never read ({error})"
        ) from error
