"""Find the task, classes, splits and labels of a folder or archive, and check all of them."""

import os
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from get_core.errors import InputError
from get_core.mesh import Mesh, load_mesh
from get_core.mesh.labels import UNLABELLED, Element, Labels, find_labels, read_labels, to_faces
from get_core.progress import Progress, silent
from get_core.shipped import ASSETS
from get_core.training.archives import unpack

SPLITS = ("train", "val", "test")
MESH_SUFFIXES = (".obj", ".ply", ".off", ".stl", ".gltf", ".glb")
MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Example:
    """A mesh and its truth. Edge labels have become face labels; −1 marks what is left out."""

    name: str
    path: Path
    on: Literal["vertices", "faces", "mesh"]
    classes: np.ndarray
    """An index into the data set's classes for each element."""
    from_edges: bool = False

    def load(self) -> Mesh:
        return load_mesh(self.path)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    root: Path
    task: Literal["segmentation", "classification"]
    class_names: tuple[str, ...]
    class_labels: tuple[int, ...]
    splits: dict[str, list[Example]]
    by_name: bool = False
    """Whether the files name their classes, so that the numbers are only this data set's own."""
    unpacked: tempfile.TemporaryDirectory | None = field(default=None, repr=False)
    """Keeps an archive's files for as long as the data set lives."""


def open_dataset(
    source: str | os.PathLike[str],
    *,
    ignore_label: int | None = None,
    labels_on: Element | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Read a folder, a tar or zip archive, or the built-in set `bodies`. See docs/training.md."""
    root, unpacked = Path(source), None
    if not os.path.exists(root) and str(source) == "bodies":
        root = ASSETS / "meshes" / "bodies"
    if not os.path.exists(root):
        raise InputError(f"{root}: no such folder or archive (the built-in set is called bodies)")
    name = root.resolve().name
    if root.is_file():
        unpacked = tempfile.TemporaryDirectory(prefix="get-data-")
        unpack(root, Path(unpacked.name))
        root = Path(unpacked.name)
    while len(inside := _entries(root)) == 1 and inside[0].is_dir() and _split(inside[0]) is None:
        root = inside[0]
    found = _layout(root)
    if not found:
        raise InputError(f"{source}: has no meshes in train/, val/, test/ or class folders")
    folders = {kind for _, kind, _ in found}
    if None in folders and len(folders) > 1:
        stray = next(path for _, kind, path in found if kind is None)
        raise InputError(f"{stray}: lies outside the class folders that the other meshes are in")
    labels = []
    for done, (_, kind, path) in enumerate(found):
        progress("Checking the data", done / len(found))
        mesh = load_mesh(path)
        if kind is None:
            labels.append(_labels(path, mesh, labels_on))
    if labels:
        names, numbers, examples = _segmentation(root, found, labels, ignore_label)
    else:
        names = tuple(sorted(str(kind) for kind in folders))
        numbers = tuple(range(len(names)))
        examples = [
            Example(path.relative_to(root).as_posix(), path, "mesh", np.array([names.index(kind)]))
            for _, kind, path in found
        ]
    splits = {
        split: [
            example for entry, example in zip(found, examples, strict=True) if entry[0] == split
        ]
        for split in SPLITS
    }
    task: Literal["segmentation", "classification"] = "segmentation" if labels else "classification"
    by_name = not labels or labels[0][0].names is not None
    return Dataset(name, root, task, names, numbers, splits, by_name, unpacked)


def _entries(folder: Path) -> list[Path]:
    """A folder's contents, without what file managers and archivers leave there."""
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror})") from error


def _split(folder: Path) -> str | None:
    name = folder.name.lower()
    return name if name in SPLITS else {"validation": "val", "valid": "val"}.get(name)


def _layout(root: Path) -> list[tuple[str, str | None, Path]]:
    """(split, class folder, path) of each mesh in SPLIT/, SPLIT/CLASS/, CLASS/SPLIT/ or CLASS/."""

    def meshes(folder: Path) -> list[Path]:
        return [p for p in _entries(folder) if p.suffix.lower() in MESH_SUFFIXES and p.is_file()]

    folders = [path for path in _entries(root) if path.is_dir()]
    found: list[tuple[str, str | None, Path]] = []
    for folder in [path for path in folders if _split(path)] or folders:
        split = _split(folder)
        found += [(split or "train", None if split else folder.name, p) for p in meshes(folder)]
        for inner in filter(Path.is_dir, _entries(folder)):
            if inner_split := split or _split(inner):
                found += [
                    (inner_split, (inner if split else folder).name, p) for p in meshes(inner)
                ]
    return found


def _labels(path: Path, mesh: Mesh, on: Element | None) -> tuple[Labels, bool]:
    file = find_labels(path)
    if file is None:
        raise InputError(f"{path}: has no label file beside it or in seg/ (say {path.stem}.txt)")
    labels = read_labels(file, mesh, on=on)
    if labels.on != "edges":
        return labels, False
    return replace(labels, values=to_faces(labels, mesh), on="faces"), True


def _segmentation(
    root: Path, found: list, labels: list[tuple[Labels, bool]], ignore: int | None
) -> tuple[tuple[str, ...], tuple[int, ...], list[Example]]:
    named = [part.names is not None for part, _ in labels]
    if any(named) and not all(named):
        odd, other = found[named.index(False)][2], found[named.index(True)][2]
        raise InputError(f"{odd}: its labels are numbers, but those of {other.name} are names")
    values = [part.values for part, _ in labels]
    if all(named):
        names = tuple(sorted({name for part, _ in labels for name in part.names or ()}))
        # The last entry is where the −1 of an unlisted face points.
        values = [
            np.array([*map(names.index, part.names or ()), UNLABELLED])[part.values]
            for part, _ in labels
        ]
    left_out = [x for x in (UNLABELLED if all(named) else None, ignore) if x is not None]
    numbers = np.setdiff1d(np.concatenate([np.unique(x) for x in values]), left_out)
    if not 0 < len(numbers) <= MAX_CLASSES:
        raise InputError(
            f"{root.name}: has {len(numbers)} classes; the limit is 1 to {MAX_CLASSES}"
        )
    examples = []
    for (_, _, path), (part, from_edges), given in zip(found, labels, values, strict=True):
        if given[~np.isin(given, left_out)].min(initial=0) < 0:
            raise InputError(
                f"{find_labels(path)}: has the label {given.min()}; to leave such elements out, "
                f"pass --ignore-label {given.min()}"
            )
        classes = np.where(np.isin(given, left_out), -1, np.searchsorted(numbers, given))
        on: Literal["vertices", "faces"] = "vertices" if part.on == "vertices" else "faces"
        examples.append(Example(path.relative_to(root).as_posix(), path, on, classes, from_edges))
    listed = tuple(names[i] for i in numbers) if all(named) else _class_names(root, numbers, ignore)
    return listed, tuple(numbers.tolist()), examples


def _class_names(root: Path, numbers: np.ndarray, ignore: int | None) -> tuple[str, ...]:
    """From classes.txt: one name a line, in the order of the labels."""
    path, unnamed = root / "classes.txt", tuple(f"class {number}" for number in numbers)
    if not path.is_file():
        return unnamed
    lines = [x.strip() for x in path.read_text("utf-8-sig", "replace").splitlines() if x.strip()]
    if all(line.isdecimal() for line in lines):
        return unnamed
    if len(lines) == len(numbers) + 1 and ignore is not None:
        del lines[np.searchsorted(numbers, ignore)]
    if len(lines) != len(numbers):
        raise InputError(f"{path}: names {len(lines)} classes, but the labels have {len(numbers)}")
    return tuple(lines)
