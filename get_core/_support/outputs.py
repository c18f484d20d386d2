"""We know which files we wrote, and whether they have changed since.

Each output has a record in `.get-outputs/` beside it: NAME.json, with a format number, the file's
role and a hash of its content. A file without a record, or with other content than its record says,
is the user's. So is one that they have renamed or moved.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal, get_args

from get_core._support.errors import InputError
from get_core._support.files import atomic_write

FORMAT = 1
FOLDER = ".get-outputs"

Role = Literal["prediction", "truth", "export"]
"""A model's answer; labels spread from a person's own; or anything else, such as a picture."""


class WouldReplaceError(InputError):
    """The file is the user's. The window asks them, and a command needs --overwrite."""


def role_of(path: Path) -> Role | None:
    """Why we wrote this file. None if we did not, or it has changed since."""
    if not (versions := _versions(path)):
        return None
    try:
        return versions.get(_digest(path))
    except OSError:
        return None


def check_replaceable(path: Path, role: Role) -> None:
    """Refuse all but a missing file, an empty one, or our own. Only truth replaces truth."""
    if not os.path.isfile(path) or not path.stat().st_size:
        return
    found = role_of(path)
    if found is None:
        raise WouldReplaceError(f"{path}: is a file of yours, and would be replaced")
    if found == "truth" != role:
        raise WouldReplaceError(f"{path}: holds true labels, and would be replaced")


@contextmanager
def write_output(path: Path, role: Role, *, overwrite: bool = False) -> Iterator[BinaryIO]:
    """`atomic_write`, which keeps a record and spares the user's files unless `overwrite`."""
    if not overwrite:
        check_replaceable(path, role)
    with atomic_write(path) as file:
        yield file
        file.flush()
        # The record comes first and names both contents, so it is right whenever we are killed.
        earlier = role_of(path)
        versions = {_digest(path): earlier} if earlier else {}
        versions[_digest(Path(file.name))] = role
        with atomic_write(_record(path)) as record:
            record.write(json.dumps({"format": FORMAT, "sha256": versions}).encode())


def remove_output(path: Path) -> None:
    """Delete a file and its record, if it is ours and unchanged."""
    if role_of(path):
        path.unlink()
        _record(path).unlink()


def _record(path: Path) -> Path:
    return path.parent / FOLDER / f"{path.name}.json"


def _versions(path: Path) -> dict[str, Role]:
    with suppress(OSError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
        versions = json.loads(_record(path).read_bytes())["sha256"]
        return {digest: role for digest, role in versions.items() if role in get_args(Role)}
    return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
