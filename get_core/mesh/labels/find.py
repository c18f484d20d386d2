"""Where a mesh's labels are kept, when nobody says."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from get_core._support.errors import InputError
from get_core.mesh.formats import is_mesh_file, mesh_stem
from get_core.mesh.labels.arrays import has_own_labels
from get_core.mesh.labels.read import LABEL_SUFFIXES, read_stored
from get_core.mesh.labels.types import NotLabelsError
from get_core.mesh.types import Mesh

LABEL_FOLDERS = (
    *("seg", "segs", "segmentation", "segmentations", "gt", "ground_truth", "groundtruth"),
    *("labels", "label", "annotations", "annotation"),
)

_PLAIN_ENDINGS = (".labels.txt", ".txt", ".seg", ".eseg", "_labels.txt")
_TAGS = (".labels", "", "_labels", "-labels", "_label", "_seg", "_gt")
_ENDINGS = tuple(tag + suffix for tag in _TAGS for suffix in LABEL_SUFFIXES)
_ALONE = tuple(
    name + suffix
    for name in ("labels", "label", "seg", "segmentation", "gt")
    for suffix in LABEL_SUFFIXES
)
"""The label file of a mesh that has a folder to itself need not share its name."""


def find_labels(mesh_path: str | os.PathLike[str], mesh: Mesh | None = None) -> Path | None:
    """A mesh's label file. With none, `mesh_path` itself if `mesh` has labels as a property."""
    return LabelSearch().find(Path(mesh_path), mesh)


class LabelSearch:
    """Finds the labels of many meshes, and lists each folder once. docs/data.md has the order.

    `planned` names files of labels to count as if they had been written.
    """

    def __init__(self, planned: Iterable[Path] = ()) -> None:
        self._planned = {_place(path) for path in planned}
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, path: Path, mesh: Mesh | None = None) -> Path | None:
        for file in self._plain(path):
            return file
        for file in self._others(path):
            if _place(file) in self._planned or not _why_not(file):
                return file
        return path if mesh is not None and has_own_labels(mesh) else None

    def passed_over(self, path: Path) -> str:
        """Why the first file with a likely name holds no labels; empty if there is no such file."""
        return next((f"{file.name}: {_why_not(file)}" for file in self._others(path)), "")

    def _plain(self, path: Path) -> Iterator[Path]:
        """Names that can only mean labels, so they count whatever the file holds."""
        for folder in (path.parent, path.parent / "seg", _above(path.parent) / "seg"):
            for ending in _PLAIN_ENDINGS:
                file = folder / (mesh_stem(path) + ending)
                if os.path.isfile(file) or (self._planned and _place(file) in self._planned):
                    yield file

    def _others(self, path: Path) -> Iterator[Path]:
        names = [mesh_stem(path) + ending for ending in _ENDINGS]
        for folder in self._folders(path.parent):
            yield from filter(self._is_file, self._named(folder, names))
        if files := list(filter(self._is_file, self._named(path.parent, _ALONE))):
            beside = self._listing(path.parent)
            if len({mesh_stem(name) for name in beside if is_mesh_file(name)}) == 1:
                yield from files

    def _folders(self, own: Path) -> Iterator[Path]:
        yield own
        yield from self._named(own, LABEL_FOLDERS)
        above, name = _above(own), os.path.basename(os.path.abspath(own))
        # train/ with labels/train/, and meshes/train/ with labels/train/.
        for level in (above, above.parent):
            for folder in self._named(level, LABEL_FOLDERS):
                yield from self._named(folder, [name])
        yield from self._named(above, LABEL_FOLDERS)

    def _is_file(self, path: Path) -> bool:
        return os.path.isfile(path) or _place(path) in self._planned

    def _named(self, folder: Path, names: Iterable[str]) -> list[Path]:
        """The folder's entries that have these names, in any letter case."""
        listing = self._listing(folder)
        return [folder / entry for name in names for entry in listing.get(name.casefold(), ())]

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            real = Path(os.path.realpath(folder))
            inside = [x.relative_to(real) for x in self._planned if real in x.parents]
            entries = {path.parts[0] for path in inside}
            with suppress(OSError):
                entries.update(name for name in os.listdir(folder) if not name.startswith("._"))
            self._listings[folder] = defaultdict(list)
            for entry in sorted(entries):
                self._listings[folder][entry.casefold()].append(entry)
        return self._listings[folder]


def _above(folder: Path) -> Path:
    return Path(os.path.abspath(folder)).parent


def _place(file: Path) -> Path:
    """The same for every way to write the folder's path."""
    return Path(os.path.realpath(file.parent), file.name)


def _why_not(file: Path) -> str:
    """Empty for a file of labels, even a faulty one, since reading it will name the fault."""
    try:
        return "is an exported prediction" if read_stored(file).predicted else ""
    except NotLabelsError as error:
        return " ".join(str(error).split())
    except (InputError, OSError):
        return ""
