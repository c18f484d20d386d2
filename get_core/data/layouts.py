"""Find the meshes of a data set, with the split and the class folder that each lies in."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.nesting import MAX_DEPTH, TOO_DEEP
from get_core.mesh.formats import is_mesh_file, mesh_stem, mesh_suffix
from get_core.mesh.labels.find import LABEL_FOLDERS

SPLITS = ("train", "val", "test")

_PLAIN_SPLITS = (*SPLITS, "valid", "validation")
_SPLIT = re.compile(
    r"(?:(?P<train>train|training)|(?P<val>val|valid|validation)|(?P<test>test|testing))"
    r"(?:[ _-]?(?:set|data|meshes))?"
)
_OF_THE_ROOT = ("classes.txt", "train.toml", *LABEL_FOLDERS)
"""A folder that has one of these is the data set's own, and not a wrapping round it."""
_PLAIN_FORMATS = (".obj", ".ply", ".off", ".stl", ".gltf", ".glb")


@dataclass(frozen=True)
class Entry:
    path: Path
    split: str
    group: str | None
    """The name of the folder that sets it apart from other meshes: a class, or a subject."""


@dataclass(frozen=True)
class Layout:
    root: Path
    entries: list[Entry]
    loose: list[Entry]
    """Meshes in the root itself, when there are also several folders of meshes."""
    unread: list[Path]
    """Meshes that fit no place in the layout."""

    @property
    def groups(self) -> list[str]:
        return sorted({entry.group for entry in self.entries if entry.group is not None})


def read_layout(folder: Path) -> Layout:
    """Names and order are part of a run's digest: a folder's meshes, then its folders, sorted."""
    root, paths = _unwrap(folder)
    folders = {path: path.relative_to(root).parts[:-1] for path in paths}
    loose = [path for path in paths if not folders[path]]
    if loose and len({parts[0] for parts in folders.values() if parts}) < 2:
        chosen, loose = loose, []
    else:
        # What lies deeper than meshes in the usual places is a copy or somebody's output.
        inner = [path for path in paths if folders[path]]
        chosen = [path for path in inner if _is_usual(folders[path])] or inner
    places = {path: _without_split(folders[path]) for path in chosen}
    shared = set.intersection(*(set(rest) for _, rest in places.values())) if places else set()
    entries = []
    for path, (split, rest) in places.items():
        telling = [name for name in rest if name not in shared] or rest[-1:]
        entries.append(Entry(path, split, telling[0] if telling else None))
    unread = [path for path in paths if folders[path] and path not in places]
    return Layout(root, entries, [Entry(path, "train", None) for path in loose], unread)


def _split(name: str) -> str | None:
    match = _SPLIT.fullmatch(name.lower())
    return match.lastgroup if match else None


def _is_usual(folders: tuple[str, ...]) -> bool:
    """SPLIT/, CLASS/, SPLIT/CLASS/ or CLASS/SPLIT/."""
    return len(folders) == 1 or (len(folders) == 2 and any(map(_split, folders)))


def _without_split(folders: tuple[str, ...]) -> tuple[str, list[str]]:
    for at, name in enumerate(folders):
        if split := _split(name):
            return split, [*folders[:at], *folders[at + 1 :]]
    return "train", list(folders)


def _unwrap(root: Path) -> tuple[Path, list[Path]]:
    """The folder that is the data set, and its meshes. If it has splits, only those count."""
    while True:
        inside = _entries(root)
        paths = [path for folder in _split_folders(inside) for path in _meshes(folder, (root,))]
        if paths:
            return root, paths
        paths = _meshes(root, ())
        tops = {root / path.relative_to(root).parts[0] for path in paths}
        marked = len(inside) > 1 and any(path.name.lower() in _OF_THE_ROOT for path in inside)
        if len(tops) != 1 or marked or not min(tops).is_dir():
            return root, paths
        root = min(tops)


def _split_folders(inside: list[Path]) -> list[Path]:
    """Beside train/, a training/ or train_data/ is something else."""
    folders = [path for path in inside if _split(path.name) and path.is_dir()]
    plain = [path for path in folders if path.name.lower() in _PLAIN_SPLITS]
    taken = {_split(path.name) for path in plain}
    return [path for path in folders if path in plain or _split(path.name) not in taken]


def _meshes(folder: Path, above: tuple[Path, ...]) -> list[Path]:
    if len(above) > MAX_DEPTH:
        raise InputError(f"{above[1]}: {TOO_DEEP}")
    if any(map(folder.samefile, above)):  # A link that leads back up.
        return []
    inside = _entries(folder)
    files = [path for path in inside if is_mesh_file(path) and os.path.isfile(path)]
    # An FBX beside an OBJ of the same name is its source, and not a second example.
    plain = {mesh_stem(path) for path in files if mesh_suffix(path) in _PLAIN_FORMATS}
    found = [x for x in files if mesh_suffix(x) in _PLAIN_FORMATS or mesh_stem(x) not in plain]
    for inner in filter(os.path.isdir, inside):
        found += _meshes(inner, (*above, folder))
    return found


def _entries(folder: Path) -> list[Path]:
    """A folder's contents, without what file managers and archivers leave there."""
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror})") from error
