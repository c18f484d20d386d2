"""The meshes, models and recipes that come with the package, by name."""

import os
from pathlib import Path
from typing import Literal

from get_core._support.errors import InputError

Kind = Literal["mesh", "model", "recipe"]

# A wheel holds the assets inside the package; a clone holds them beside it.
_PACKAGE = Path(__file__).parents[1]
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"
_PATTERNS = {"mesh": "meshes/*.ply", "model": "models/*.safetensors", "recipe": "recipes/*.toml"}


def shipped(kind: Kind) -> dict[str, Path]:
    """The shipped files of one kind, by name."""
    return dict(sorted((path.stem, path) for path in ASSETS.glob(_PATTERNS[kind])))


def locate(kind: Kind, source: str | os.PathLike[str]) -> Path:
    """The file meant by a path or a shipped name. An existing file wins over a name."""
    path, names = Path(source), shipped(kind)
    if os.path.isfile(path):
        return path
    if named := names.get(str(source)):
        return named
    if os.path.isdir(path):
        raise InputError(f"{path}: is a folder, not a {kind} file")
    hint = "" if path.suffix else f", and no shipped {kind} has that name ({', '.join(names)})"
    raise InputError(f"{path}: no such file{hint}")
