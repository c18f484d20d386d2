"""The workspace's own files. They lie in a hidden folder, which training passes over."""

import json
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.settings import decode, read_json

OWN_FOLDER = ".get-labels"
VERSION = 1
_PATIENCE = 20
"""Seconds. Another window holds the lock only while it writes."""

Record = TypeVar("Record")
Stamp = tuple[int, int, int] | None


class NewerError(InputError):
    """The file is sound, but from a later release."""


def check_version(path: Path, version: Any, newest: int = VERSION) -> None:
    if type(version) is not int or version < 1:
        raise InputError("it has no version")
    if version > newest:
        raise NewerError(
            f"{path}: needs a newer get-viewer (it is version {version}; this reads {newest})"
        )


def read_record(path: Path, kind: type[Record]) -> Record:
    """A dataclass from JSON, or its defaults if there is no such file."""
    if not path.is_file():
        return kind()
    try:
        content = decode(dict[str, Any], read_json(path.read_bytes()), "it")
        check_version(path, content.get("version"))
        return decode(kind, content)
    except NewerError:
        raise
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: is damaged ({error}); mend it or move it away") from error


def write_record(path: Path, record: Any) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps({"version": VERSION, **asdict(record)}, indent=1).encode())


@contextmanager
def locked(root: Path) -> Iterator[str]:
    """Keep other windows from writing. It gives the `revision` that the folder has afterwards."""
    own = root / OWN_FOLDER
    with ExitStack() as stack:
        try:
            own.mkdir(exist_ok=True)
            stack.enter_context(FileLock(own / "lock", _PATIENCE))
        except Timeout as error:
            raise InputError(f"{root}: another window is writing to it; try again") from error
        except OSError as error:
            raise InputError(f"{own}: cannot be written ({error.strerror})") from error
        try:
            yield (new := uuid.uuid4().hex)
        finally:
            with atomic_write(own / "revision") as file:
                file.write(new.encode())


def revision(root: Path) -> str:
    """It changes whenever a window has written to the folder."""
    return content_of(root / OWN_FOLDER / "revision").decode(errors="replace")


def stamp(path: Path) -> Stamp:
    """It changes when the file does. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def strokes_path(root: Path, mesh_path: Path) -> Path:
    return root / OWN_FOLDER / f"{mesh_path.relative_to(root)}.npz"


def content_of(path: Path) -> bytes:
    """Empty if there is no such file."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error


def keep_copy(root: Path, path: Path) -> None:
    """Of a file that is about to be replaced, as NAME-old-1.txt or the next that is free."""
    if content := content_of(path):
        folder = root / OWN_FOLDER / path.parent.relative_to(root)
        with atomic_write(unused(folder, f"{path.stem}-old", path.suffix)) as file:
            file.write(content)


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    """The first of STEM-1, STEM-2 and so on that does not exist."""
    paths = (folder / f"{stem}-{number}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
