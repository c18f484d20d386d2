"""The files that a state names, written so that another machine can find them."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal

from get_core._support.errors import InputError
from get_core._support.migrations import shipped_name
from get_core._support.shipped import shipped


@dataclass(frozen=True)
class Stamp:
    """What a view remembers of a file, besides its name."""

    shipped: Literal["mesh", "model", "other"] | None = None
    sha256: str | None = None
    """None for a folder."""


def named_files(owner: Any, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """For each field that names a file: its dotted name, its dataclass and its own name."""
    for field in fields(owner):
        name, value = prefix + field.name, getattr(owner, field.name)
        if is_dataclass(value):
            yield from named_files(value, f"{name}.")
        elif value and (name in ("mesh", "model", "labels") or name.endswith("_path")):
            yield name, owner, field.name


def resolve(source: str) -> Path:
    """A path, or the file of a shipped name."""
    if os.path.isfile(source):
        return Path(source)
    return (shipped("model") | shipped("mesh")).get(source, Path(source))


def portable(source: str, folder: Path) -> tuple[str, Stamp]:
    """A shipped name if there is one, or else the way there from `folder`."""
    path = resolve(source)
    for kind in ("mesh", "model"):
        if (own := shipped(kind).get(path.stem)) and own.resolve() == path.resolve():
            return path.stem, Stamp(kind, _digest(path))
    if source.isidentifier() and not os.path.exists(source):  # A built-in data set, say.
        return source, Stamp("other")
    # The file's own name is kept even if it is a link, as its labels are found by that name.
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    way = Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path
    return way.as_posix(), Stamp(sha256=_digest(path))


def find(written: str, stamp: Stamp, folder: Path) -> tuple[str, bool]:
    """What to open, and whether it differs from the file that was saved."""
    if stamp.shipped == "other":
        return written, False
    if stamp.shipped:
        written = shipped_name(written)
        if (path := shipped(stamp.shipped).get(written)) is None:
            raise InputError(f"this version ships no {stamp.shipped} named {written!r}")
        changed = stamp.sha256 not in (None, _digest(path))
        return written if resolve(written) == path else str(path), changed
    places = folder / written, folder / Path(written).name
    if not (found := [place for place in places if os.path.exists(place)]):
        if resolve(name := shipped_name(written)) != Path(name):
            return name, False
        raise InputError(f"{written} is missing; put {Path(written).name} beside this file")
    same = [place for place in found if stamp.sha256 in (None, _digest(place))]
    path = (same or found)[0]
    return str(path.parent.resolve() / path.name), not same


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})") from error
