"""Where a mesh's labels are kept, when nobody says."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from get_core._support.errors import InputError
from get_core.mesh.formats import mesh_stem, mesh_suffix
from get_core.mesh.labels.own import has_own_labels
from get_core.mesh.labels.read import LABEL_SUFFIXES, read_stored
from get_core.mesh.labels.types import NotLabelsError, folded
from get_core.mesh.originals import holds_surface, is_exported, is_prediction, is_spread_copy, stems
from get_core.mesh.types import Mesh
from get_core.mesh.write import WRITTEN

LABEL_FOLDERS = (
    *("seg", "segs", "segmentation", "segmentations", "gt", "ground_truth", "groundtruth"),
    *("labels", "label", "annotations", "annotation"),
)

_PLAIN_ENDINGS = (".labels.txt", ".txt", ".seg", ".eseg", "_labels.txt")
_TAGS = (".labels", "", "_labels", "-labels", "_label", "_seg", "_gt", "_face2label")
_ENDINGS = tuple(tag + suffix for tag in _TAGS for suffix in LABEL_SUFFIXES)
_SPREAD_ENDINGS = tuple(tag + suffix for tag in _TAGS for suffix in WRITTEN)
_PREDICTION = "is a prediction, and no truth"
_ALONE = tuple(
    name + suffix
    for name in ("labels", "label", "seg", "segmentation", "gt")
    for suffix in LABEL_SUFFIXES
)
"""The label file of a mesh that has a folder to itself need not share its name."""


def find_labels(mesh_path: str | os.PathLike[str], mesh: Mesh | None = None) -> Path | None:
    """A mesh's label file. With none, `mesh_path` itself if `mesh` has labels as a property.

    A prediction that this package wrote is passed over.

    Args:
        mesh_path: The mesh's file.
        mesh: The mesh, if it has been read.
    """
    return LabelSearch().find(Path(mesh_path), mesh)


class LabelSearch:
    """Finds the labels of many meshes, and lists each folder once. docs/data.md has the order."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, path: Path, mesh: Mesh | None = None) -> Path | None:
        # An export with groups has its faces in another order than a namesake's labels are for.
        if mesh_suffix(path) not in ("", *WRITTEN) and is_exported(path):
            return None
        for file in self._plain(path):
            if not is_prediction(file):
                return file
        for file in self._others(path):
            if not why_not_labels(file):
                return file
        inside = mesh is not None and has_own_labels(mesh) and not is_prediction(path)
        return self.spread_copy(path) or (path if inside else None)

    def spread_copy(self, path: Path) -> Path | None:
        """A copy of this mesh that `spread` has labelled, where a label file would be."""
        files = (x for x in self._namesakes(path, _SPREAD_ENDINGS) if is_spread_copy(x))
        return next((x for x in files if os.path.realpath(x) != os.path.realpath(path)), None)

    def passed_over(self, path: Path) -> str:
        """Why the first file with a likely name holds no labels; empty if there is no such file."""
        return next((f"{file.name}: {why_not_labels(file)}" for file in self._others(path)), "")

    def prediction(self, path: Path) -> Path | None:
        """A prediction of ours that lies where the mesh's labels are looked for."""
        return next((x for x in self._others(path) if is_prediction(x)), None)

    def _plain(self, path: Path) -> Iterator[Path]:
        """Names that can only mean labels, so they count whatever the file holds."""
        for folder in (path.parent, path.parent / "seg", _above(path.parent) / "seg"):
            for ending in _PLAIN_ENDINGS:
                file = folder / (mesh_stem(path) + ending)
                if os.path.isfile(file):
                    yield file

    def _others(self, path: Path) -> Iterator[Path]:
        yield from self._namesakes(path, _ENDINGS)
        if files := list(filter(os.path.isfile, self._named(path.parent, _ALONE))):
            beside = (path.parent / x for same in self._listing(path.parent).values() for x in same)
            others = (x for x in beside if folded(mesh_stem(x)) != folded(mesh_stem(path)))
            if not any(holds_surface(x) and not is_exported(x) for x in others):
                yield from files

    def _namesakes(self, path: Path, endings: tuple[str, ...]) -> Iterator[Path]:
        names = [stem + ending for stem in stems(path) for ending in endings]
        for folder in self._folders(path.parent):
            yield from filter(os.path.isfile, self._named(folder, names))

    def _folders(self, own: Path) -> Iterator[Path]:
        yield own
        yield from self._named(own, LABEL_FOLDERS)
        above, name = _above(own), os.path.basename(os.path.abspath(own))
        # train/ with labels/train/, and meshes/train/ with labels/train/.
        for level in (above, above.parent):
            for folder in self._named(level, LABEL_FOLDERS):
                yield from self._named(folder, [name])
        yield from self._named(above, LABEL_FOLDERS)

    def _named(self, folder: Path, names: Iterable[str]) -> list[Path]:
        """The folder's entries that have these names, in any letter case, but their own first."""
        listing = self._listing(folder)
        return [
            folder / entry
            for name in names
            for entry in sorted(listing.get(name.casefold(), ()), key=name.__ne__)
        ]

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            entries = []
            with suppress(OSError):
                entries = [name for name in os.listdir(folder) if not name.startswith("._")]
            self._listings[folder] = defaultdict(list)
            for entry in sorted(entries):
                self._listings[folder][entry.casefold()].append(entry)
        return self._listings[folder]


def _above(folder: Path) -> Path:
    return Path(os.path.abspath(folder)).parent


def why_not_labels(file: Path) -> str:
    """Empty for a file of true labels, even a faulty one, since reading it will name the fault."""
    if is_prediction(file):
        return _PREDICTION
    try:
        return _PREDICTION if read_stored(file).predicted else ""
    except NotLabelsError as error:
        return " ".join(str(error).split())
    except (InputError, OSError):
        return ""
