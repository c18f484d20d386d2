"""train.txt, val.txt and test.txt, which name the meshes of each split."""

import codecs
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.outputs import role_of
from get_core.mesh.labels.types import folded
from get_core.mesh.load import naming
from get_core.mesh.originals import stems

LIST_NAMES = {
    "train.txt": "train",
    **dict.fromkeys(("val.txt", "valid.txt", "validation.txt"), "val"),
    "test.txt": "test",
}


def find_lists(folders: Iterable[Path], meshes: Iterable[Path]) -> list[Path]:
    """Those of the first of the folders that has any, in itself or in its splits/."""
    # Beside test.obj, test.txt holds labels.
    taken = {(x.parent, f"{stem.lower()}.txt") for x in meshes for stem in stems(x)}
    for folder in (inner for top in folders for inner in (top, top / "splits")):
        named = (x for x in sorted(folder.glob("*")) if x.name.lower() in LIST_NAMES)
        files = (x for x in named if x.is_file() and (folder, x.name.lower()) not in taken)
        if found := [x for x in files if role_of(x) is None and _lines(x)]:
            return found
    return []


def split_of(file: Path) -> str:
    return LIST_NAMES[file.name.lower()]


def read_lists(files: list[Path], meshes: dict[Path, str]) -> dict[Path, str]:
    """The split of each mesh that is listed. `meshes` has the split that its folder gives each."""
    names, listed = _Names(meshes), dict[Path, Path]()
    for file in files:
        for number, line in _lines(file):
            with naming(f"{file}, line {number}"):
                for mesh in names.meant(line, file):
                    if split_of(listed.setdefault(mesh, file)) != split_of(file):
                        raise InputError(f"{line!r} is in {listed[mesh].name} too; keep it in one")
    return {mesh: split_of(file) for mesh, file in listed.items()}


def _lines(file: Path) -> list[tuple[int, str]]:
    with naming(file):
        content = file.read_bytes()
    # PowerShell writes UTF-16.
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if wide else "utf-8-sig", "replace")
    lines = enumerate((line.strip().strip('"') for line in text.splitlines()), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


class _Names:
    """Every way to write a mesh: the end of its path, with or without the suffix; or a folder."""

    def __init__(self, meshes: dict[Path, str]) -> None:
        self._splits = meshes
        self._indexes: list[tuple[Callable[[str], str], dict[str, dict[str, list[Path]]]]] = []
        for spellings in (_as_file, _as_folder):
            for key in (str, folded):
                index: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
                for mesh in meshes:
                    for named, spelling in spellings(mesh):
                        for ending in _endings(spelling):
                            index[key(ending)][named].append(mesh)
                self._indexes.append((key, index))

    def meant(self, line: str, file: Path) -> list[Path]:
        """One mesh, or those of one folder."""
        written = posixpath.normpath(line.replace("\\", "/"))
        for key, index in self._indexes:
            found = index.get(key(_absolute(file.parent / written))) or index.get(key(written))
            if not found:
                continue
            # Of train/1.obj and test/1.obj, the 1 in test.txt is the second.
            alike = {x: y for x, y in found.items() if self._splits[y[0]] == split_of(file)}
            if len(found := alike or found) > 1:
                first, second, *_ = (Path(os.path.relpath(x, file.parent)) for x in found)
                raise InputError(
                    f"{line!r} could be {first.as_posix()} or {second.as_posix()}; write its path"
                )
            return next(iter(found.values()))
        raise InputError(
            f"{line[:80]!r} is none of the data set's meshes; give each line a mesh's name or "
            "path, or rename the file if it is no list of a split"
        )


def _absolute(path: Path) -> str:
    return Path(os.path.abspath(path)).as_posix()


def _as_file(mesh: Path) -> Iterator[tuple[str, str]]:
    """What is named, and a whole path that names it."""
    whole = _absolute(mesh)
    for name in (mesh.name, *stems(mesh)):
        yield whole, posixpath.join(posixpath.dirname(whole), name)


def _as_folder(mesh: Path) -> Iterator[tuple[str, str]]:
    for folder in map(_absolute, mesh.parents[:2]):
        yield folder, folder


def _endings(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
