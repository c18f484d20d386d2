"""We know which files we wrote, and whether they have changed since.

Each output has a record in `.get-outputs/` beside it: NAME.json, with a format number, the file's
role and a hash of its content. A file without a record, or with other content than its record says,
is the user's. So is one that they have renamed or moved.
"""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

from get_core._support.errors import InputError
from get_core._support.files import atomic_write

FORMAT = 1
FOLDER = ".get-outputs"

Role = Literal["prediction", "truth", "export"]
"""A model's answer; labels spread from a person's own; or anything else, such as a picture."""


def role_of(path: Path) -> Role | None:
    """Why we wrote this file. None if we did not, or it has changed since."""
    for place in dict.fromkeys([path, Path(os.path.realpath(path))]):  # A link, then its target.
        if versions := _read_record(place).get("sha256"):
            with suppress(OSError):
                return versions.get(_digest(path))
    return None


def check_output(
    path: Path, role: Role, *, overwrite: bool = False, inputs: Iterable[Path] = ()
) -> None:
    """Refuse to replace one of the `inputs` and, without `overwrite`, any file of the user's.

    An empty file and our own unchanged one may go, but true labels only for other true labels.
    """
    if os.path.isdir(path):
        raise InputError(f"{path}: is a folder")
    if not os.path.isfile(path):
        return
    if any(os.path.exists(x) and path.samefile(x) for x in inputs):
        raise InputError(f"{path}: is an input, and would be overwritten; choose another name")
    if overwrite or not path.stat().st_size:
        return
    found = role_of(path)
    if found is None or found == "truth" != role:
        what = "holds true labels" if found else "is yours (get-core did not write it as it is)"
        raise InputError(
            f"{path}: {what}, and would be replaced; choose another name, or pass `overwrite=True`"
        )


@contextmanager
def write_output(
    path: Path, role: Role, *, overwrite: bool = False, part_of: str = ""
) -> Iterator[BinaryIO]:
    """`atomic_write` after `check_output`, with a record. `part_of` names a set of outputs."""
    check_output(path, role, overwrite=overwrite)
    with atomic_write(path) as file:
        yield file
        file.flush()
        # The record comes first and names both contents, so it is right whenever we are killed.
        earlier = role_of(path)
        versions = {_digest(path): earlier} if earlier else {}
        versions[_digest(Path(file.name), path.suffix)] = role
        _write_record(path, versions, part_of)
    _write_record(path, {_digest(path): role}, part_of)


def forget(path: Path) -> None:
    """From now on the file is the user's, even if its content is what we once wrote there."""
    _record(path).unlink(missing_ok=True)


def remove_stale_parts(whole: Path, current: Collection[Path]) -> None:
    """Delete our unchanged files that were written as parts of `whole`, but for the current."""
    for record in whole.parent.glob(f"{FOLDER}/*.json"):
        path = whole.with_name(record.stem)
        if _read_record(path).get("part_of") != whole.name or not role_of(path):
            continue
        # By the file and not its name, as a file system may ignore letter case.
        if not any(map(path.samefile, current)):
            path.unlink()
            forget(path)


def _record(path: Path) -> Path:
    return path.parent / FOLDER / f"{path.name}.json"


def _write_record(path: Path, versions: dict[str, Role], part_of: str) -> None:
    with atomic_write(_record(path)) as file:
        file.write(json.dumps({"format": FORMAT, "sha256": versions, "part_of": part_of}).encode())


def _read_record(path: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged, so that the file counts as the user's."""
    try:
        record = json.loads(_record(path).read_bytes())
    except PermissionError as error:
        if path.suffix.lower() == ".txt":  # Other predictions are known by a mark inside.
            raise InputError(
                f"{error.filename}: cannot be read, and tells if {path.name} is a prediction"
            ) from error
        return {}
    except (OSError, ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) and isinstance(record.get("sha256"), dict) else {}


def _digest(path: Path, suffix: str = "") -> str:
    if (suffix or path.suffix).lower() == ".txt":  # Git may change line ends, which is no edit.
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
