"""Decide whether a data set's folders are classes, or its meshes have parts."""

import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.task_names import TaskName
from get_core.data.dataset import Folder
from get_core.data.layouts import Layout
from get_core.mesh import Mesh
from get_core.mesh.formats import mesh_stem
from get_core.mesh.labels import mesh_edges
from get_core.mesh.labels.find import LABEL_FOLDERS
from get_core.mesh.labels.own import own_labels
from get_core.mesh.labels.read import has_label_suffix, read_stored


def guess_task(source: str, folder: Folder) -> TaskName:
    """Folders are classes unless a mesh has parts. Before it says so, it has read every mesh."""
    layout = folder.layout
    if not layout.groups:
        return "segmentation"
    entries = layout.entries + [entry for entry in layout.loose if folder.label_file(entry.path)]
    strays = _Strays(layout.root)
    for path, mesh in folder.meshes(entries):
        file = folder.label_file(path, mesh)
        if file is None and (stray := strays.fitting(path, mesh)):
            raise InputError(
                f"{stray}: looks like the labels of {path.name}, under a name that is not "
                f"read; call it {mesh_stem(path)}{stray.suffix} and put it beside the mesh "
                'or in labels/, or pass `task="classification"` to learn the folders'
            )
        # One folder makes no classes, so there even a faulty file is meant as labels.
        if file is None or not (len(layout.groups) == 1 or _gives_parts(file, path, mesh)):
            continue
        if not _could_be_classes(layout):
            return "segmentation"
        groups = ", ".join(layout.groups[:3]) + (", ..." if len(layout.groups) > 3 else "")
        raise InputError(
            f"{source}: could be for classification, by its folders ({groups}), or for "
            f'segmentation, by the labels in {file.name}; pass `task="classification"` or '
            '`task="segmentation"`'
        )
    return "classification"


def _gives_parts(file: Path, path: Path, mesh: Mesh) -> bool:
    """Whether the file gives the mesh parts, even if their count does not fit it.

    A description, a class or a list of landmarks does not: the labels of parts differ and repeat.
    """
    inside = file.absolute() == mesh.path
    try:
        stored = own_labels(mesh, "faces") if inside else read_stored(file)
    except (InputError, OSError):
        tag = file.name.removeprefix(mesh_stem(path)).lower()
        return "label" in tag or "seg" in tag or file.parent.name.lower() in LABEL_FOLDERS
    count, distinct = len(stored.values), len(np.unique(stored.values))
    if stored.faces is not None:
        return distinct > 1 or count > mesh.face_count / 10
    covers = not inside and count in (mesh.vertex_count, mesh.face_count)
    return covers or 1 < distinct < count


def _could_be_classes(layout: Layout) -> bool:
    """Whether a classifier could learn the folders, as it cannot with one for each subject."""
    sizes = Counter(entry.group for entry in layout.entries)
    trained = {entry.group for entry in layout.entries if entry.split == "train"}
    scored = {entry.group for entry in layout.entries if entry.split != "train"}
    apart = bool(trained and scored and not trained & scored)
    return None not in sizes and 1 < len(sizes) < len(layout.entries) and not apart


class _Strays:
    """Files that may be labels, although `LabelSearch` does not look under their names."""

    def __init__(self, root: Path) -> None:
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._counts: dict[Path, int] = {}
        for pattern in ("*", "*/*", "*/*/*", "*/*/*/*"):
            for file in sorted(root.glob(pattern)):
                if has_label_suffix(file) and file.is_file():
                    self._files[_identifier(file.stem)].append(file)

    def fitting(self, path: Path, mesh: Mesh) -> Path | None:
        """One that is named after the mesh, and has a part for each vertex, face or edge."""
        for file in self._files.get(_identifier(mesh_stem(path)), ()):
            if file not in self._counts:
                self._counts[file] = _count_of_labels(file)
            count = self._counts[file]
            if count and count in (mesh.vertex_count, mesh.face_count, len(mesh_edges(mesh))):
                return file
        return None


def _identifier(stem: str) -> str:
    """What `scan_07` shares with `mask-07`, and `ann` with `ann_parts`."""
    return "-".join(re.findall(r"\d+", stem)) or re.split(r"[\W_]", stem.casefold())[0]


def _count_of_labels(file: Path) -> int:
    """0 for a file that holds no parts."""
    try:
        stored = read_stored(file)
    except (InputError, OSError):
        return 0
    count, distinct = len(stored.values), len(np.unique(stored.values))
    return count if 1 < distinct <= count / 4 and not stored.predicted else 0
