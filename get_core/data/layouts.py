"""Find the meshes of a data set, with the split and the class folder that each lies in."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.nesting import MAX_DEPTH, TOO_DEEP
from get_core.data.exports import FoundMeshes, sort_out_exports
from get_core.data.lists import find_lists, read_lists, split_of
from get_core.mesh.formats import mesh_stem, mesh_suffix
from get_core.mesh.labels.find import LABEL_FOLDERS
from get_core.mesh.originals import holds_surface

SPLITS = ("train", "val", "test")
UNLISTED = "unlisted"
"""In place of a split, for a mesh that the list of its split leaves out."""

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
    """A mesh or, on a shared surface, a subject's file."""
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
    exports: list[Path] = field(default_factory=list)
    """Meshes that we wrote, which are no examples. One from `spread` may be a label file."""
    label_files: dict[Path, Path] = field(default_factory=dict)
    """For an entry, a label file that a search by name would miss."""
    lists: list[Path] = field(default_factory=list)
    """Those of train.txt, val.txt and test.txt that it has."""
    surface: Path | None = None
    """The one mesh, if the entries are subjects that share it."""

    @property
    def has_one_mesh(self) -> bool:
        return len(self.entries) == 1 and not (self.loose or self.unread)

    @property
    def groups(self) -> list[str]:
        return sorted({entry.group for entry in self.entries if entry.group is not None})


def read_layout(folder: Path) -> Layout:
    """Names and order are part of a run's digest: a folder's meshes, then its folders, sorted."""
    # What lies beside the splits may be huge or unreadable, and is no part of the data set.
    found = _meshes_in(_split_folders(_entries(folder)), (folder,))
    found = found if found.meshes else _meshes_in([folder], ())
    root, paths = _unwrap(folder, _without_sources(found.meshes))
    layout = replace(arrange(root, paths), exports=found.exports, label_files=found.label_files)
    # Beside a single mesh, the lists may name its subjects.
    return layout if len(paths) <= 1 else with_lists(layout, folder)


def arrange(root: Path, paths: list[Path]) -> Layout:
    """Give each path the split and the group that its folders say."""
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


def with_lists(layout: Layout, opened: Path) -> Layout:
    """A listed mesh is in that split. Any other stays in its own, unless that has a list."""
    root, splits = layout.root, {x.path: x.split for x in layout.entries + layout.loose}
    wrappings = [folder for folder in root.parents if folder.is_relative_to(opened)]
    if not (files := find_lists([root, *wrappings], splits)):
        return layout
    listed, closed = read_lists(files, splits), set(map(split_of, files))

    def moved(entry: Entry) -> Entry:
        otherwise = UNLISTED if entry.split in closed else entry.split
        return replace(entry, split=listed.get(entry.path, otherwise))

    entries, loose = list(map(moved, layout.entries)), list(map(moved, layout.loose))
    return replace(layout, entries=entries, loose=loose, lists=files)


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


def _unwrap(root: Path, paths: list[Path]) -> tuple[Path, list[Path]]:
    """The folder that is the data set, and its meshes. If it has splits, only those count."""
    while True:
        inside = _entries(root)
        splits = _split_folders(inside)
        if in_splits := [path for x in splits for path in paths if path.is_relative_to(x)]:
            return root, in_splits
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


def _meshes_in(folders: list[Path], above: tuple[Path, ...]) -> FoundMeshes:
    files = (path for folder in folders for path in files_under(folder, above))
    return sort_out_exports(list(filter(holds_surface, files)))


def _without_sources(meshes: list[Path]) -> list[Path]:
    """An FBX beside an OBJ of the same name is its source, and not a second example."""
    plain = {x for x in meshes if mesh_suffix(x) in _PLAIN_FORMATS}
    taken = {(x.parent, mesh_stem(x)) for x in plain}
    return [x for x in meshes if x in plain or (x.parent, mesh_stem(x)) not in taken]


def files_under(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """A folder's files, then those of each of its folders, sorted."""
    if len(above) > MAX_DEPTH:
        raise InputError(f"{above[1]}: {TOO_DEEP}")
    if any(map(folder.samefile, above)):  # A link that leads back up.
        return []
    inside = _entries(folder)
    found = list(filter(os.path.isfile, inside))
    for inner in filter(os.path.isdir, inside):
        found += files_under(inner, (*above, folder))
    return found


def _entries(folder: Path) -> list[Path]:
    """A folder's contents, without what file managers and archivers leave there."""
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror})") from error
