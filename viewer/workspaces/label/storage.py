"""The workspace's own files. They lie in a hidden folder, which training passes over."""

import json
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.settings import decode

OWN_FOLDER = ".get-labels"
VERSION = 1

Record = TypeVar("Record")


class NewerError(InputError):
    """The file is sound, but from a later release."""


def check_version(path: Path, version: Any) -> None:
    if type(version) is not int or version < 1:
        raise InputError("it has no version")
    if version > VERSION:
        raise NewerError(
            f"{path}: needs a newer get-viewer (it is version {version}; this reads {VERSION})"
        )


def read_record(path: Path, kind: type[Record]) -> Record:
    """A dataclass from JSON, or its defaults if there is no such file."""
    if not path.is_file():
        return kind()
    try:
        content = decode(dict[str, Any], json.loads(path.read_bytes()), "it")
        check_version(path, content.get("version"))
        return decode(kind, content)
    except NewerError:
        raise
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: is damaged ({error}); mend it or move it away") from error


def write_record(path: Path, record: Any) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps({"version": VERSION, **asdict(record)}, indent=1).encode())


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    """The first of STEM-1, STEM-2 and so on that does not exist."""
    paths = (folder / f"{stem}-{number}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
