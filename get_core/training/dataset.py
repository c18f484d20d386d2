"""Find the task, classes, splits and labels of a folder or archive, and check all of them."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from get_core.errors import InputError
from get_core.mesh import Mesh, load_mesh
from get_core.mesh.formats import MESH_SUFFIXES, mesh_stem
from get_core.mesh.labels import UNLABELLED, Element, Labels, read_labels, to_faces
from get_core.mesh.labels.find import LabelSearch
from get_core.progress import Progress, silent
from get_core.shipped import ASSETS
from get_core.training.archives import unpack
from get_core.training.layouts import SPLITS, Entry, Layout, read_layout
from get_core.training.tasks import Task, find_task

MAX_CLASSES = 1000
_LISTED = 8


@dataclass(frozen=True, eq=False)
class Example:
    """A mesh and its truth. Edge labels have become face labels; −1 marks what is left out."""

    name: str
    path: Path
    on: Literal["vertices", "faces", "mesh"]
    classes: np.ndarray
    """An index into the data set's classes for each element."""
    from_edges: bool = False
    label_file: Path | None = None

    def load(self) -> Mesh:
        return load_mesh(self.path)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    root: Path
    task: Task
    class_names: tuple[str, ...]
    class_labels: tuple[int, ...]
    splits: dict[str, list[Example]]
    by_name: bool = False
    """Whether the files name their classes, so that the numbers are only this data set's own."""
    unpacked: tempfile.TemporaryDirectory | None = field(default=None, repr=False)
    """Keeps an archive's files for as long as the data set lives."""
    unread: tuple[str, ...] = ()
    """Meshes that fit no place in its layout."""

    @property
    def scored_split(self) -> str:
        """The split to score when none is named: test, or else val, or else train."""
        labelled = [x for x in SPLITS if any((y.classes >= 0).any() for y in self.splits[x])]
        return labelled[-1] if labelled else "test"


def open_dataset(
    source: str | os.PathLike[str],
    *,
    task: Task | None = None,
    ignore_label: int | None = None,
    labels_on: Element | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Read a folder, a tar or zip archive, or the built-in set `bodies`. See docs/data.md.

    `task` settles a layout that could be either, and lets a set with one class be scored.
    """
    if task is not None and task not in get_args(Task):
        raise InputError(f"the task is segmentation or classification, not {task!r}")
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
    layout, search = read_layout(root), LabelSearch()
    if not layout.entries:
        raise InputError(f"{source}: has no meshes ({', '.join(MESH_SUFFIXES)})")
    if (task or find_task(str(source), layout, search, progress)) == "segmentation":
        entries = layout.loose + layout.entries
        labels = [_labels(path, search, labels_on) for path in _checking(entries, progress)]
        dataset = _segmentation(name, layout, entries, labels, ignore_label)
    else:
        dataset = _classification(name, layout)
        if task is not None:  # Otherwise `find_task` has read them.
            for path in _checking(layout.entries, progress):
                load_mesh(path)
    if task is None and len(dataset.class_names) == 1:
        check_learnable(dataset)
    return replace(dataset, unpacked=unpacked)


def check_learnable(dataset: Dataset) -> None:
    """Refuse training meshes that are all of one class, on which any model scores 100%."""
    present = {int(i) for x in dataset.splits["train"] for i in np.unique(x.classes) if i >= 0}
    if len(present) != 1:
        return
    cause = "all their labels are the same"
    if dataset.task == "classification":
        cause = "they lie in one class folder, and no label files were found"
    raise InputError(
        f"{dataset.name}: its training meshes have only one class, "
        f"{dataset.class_names[min(present)]!r}, as {cause}; it cannot be trained on, and "
        f"scoring it needs --task {dataset.task}"
    )


def describe_dataset(dataset: Dataset) -> str:
    """One line that says what was understood."""
    examples = [example for split in dataset.splits.values() for example in split]
    origin = "its folders"
    if dataset.task == "segmentation":
        elements = sorted({"edges" if x.from_edges else x.on for x in examples})
        origin = f"labels on {' and '.join(elements)}"
        if file := examples[0].label_file:
            origin += f" such as {Path(os.path.relpath(file, dataset.root)).as_posix()}"
    names = dataset.class_names
    classes = ", ".join(names[:_LISTED]) + (", ..." if len(names) > _LISTED else "")
    sizes = ", ".join(f"{len(found)} {split}" for split, found in dataset.splits.items() if found)
    line = (
        f"Read {dataset.name} as {dataset.task}, from {origin}. "
        f"Classes: {len(names)} ({classes}). Meshes: {sizes}"
    )
    if dataset.unread:
        line += f"; {len(dataset.unread)} not read, such as {dataset.unread[0]}"
    return f"{line}."


def _checking(entries: list[Entry], progress: Progress) -> Iterator[Path]:
    for done, entry in enumerate(entries):
        progress("Checking the data", done / len(entries))
        yield entry.path


def _names(root: Path, paths: list[Path]) -> tuple[str, ...]:
    return tuple(path.relative_to(root).as_posix() for path in paths)


def _classification(name: str, layout: Layout) -> Dataset:
    names = tuple(layout.groups)
    if not names:
        raise InputError(f"{name}: has no class folders, which classification needs")
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for entry in layout.entries:
        if entry.group is None:
            raise InputError(
                f"{entry.path}: lies outside the class folders that the other meshes are in"
            )
        own = entry.path.relative_to(layout.root).as_posix()
        classes = np.array([names.index(entry.group)])
        splits[entry.split].append(Example(own, entry.path, "mesh", classes))
    unread = _names(layout.root, [entry.path for entry in layout.loose] + layout.unread)
    numbers = tuple(range(len(names)))
    return Dataset(name, layout.root, "classification", names, numbers, splits, True, unread=unread)


@dataclass(frozen=True, eq=False)
class _Found:
    file: Path
    labels: Labels
    from_edges: bool


def _labels(path: Path, search: LabelSearch, on: Element | None) -> _Found:
    mesh = load_mesh(path)
    file = search.find(path, mesh)
    if file is None:
        hint = search.passed_over(path) or f"say {mesh_stem(path)}.txt"
        raise InputError(f"{path}: has no label file beside it or in seg/, gt/ or labels/ ({hint})")
    labels = read_labels(file, mesh, on=on)
    if labels.on != "edges":
        return _Found(file, labels, from_edges=False)
    return _Found(file, replace(labels, values=to_faces(labels, mesh), on="faces"), from_edges=True)


def _segmentation(
    name: str, layout: Layout, entries: list[Entry], found: list[_Found], ignore: int | None
) -> Dataset:
    named = [x.labels.names is not None for x in found]
    if any(named) and not all(named):
        odd, other = entries[named.index(False)].path, entries[named.index(True)].path
        raise InputError(f"{odd}: its labels are numbers, but those of {other.name} are names")
    by_name, values = all(named), [x.labels.values for x in found]
    if by_name:
        parts = sorted({part for x in found for part in x.labels.names or ()})
        # The last entry is where the −1 of an unlisted face points.
        values = [
            np.array([*map(parts.index, x.labels.names or ()), UNLABELLED])[x.labels.values]
            for x in found
        ]
    left_out = [x for x in (UNLABELLED if by_name else None, ignore) if x is not None]
    numbers = np.setdiff1d(np.concatenate([np.unique(x) for x in values]), left_out)
    if not 0 < len(numbers) <= MAX_CLASSES:
        raise InputError(f"{name}: has {len(numbers)} classes; the limit is 2 to {MAX_CLASSES}")
    root = layout.root
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for entry, own, given in zip(entries, found, values, strict=True):
        if given[~np.isin(given, left_out)].min(initial=0) < 0:
            raise InputError(
                f"{own.file}: has the label {given.min()}; to leave such elements out, "
                f"pass --ignore-label {given.min()}"
            )
        classes = np.where(np.isin(given, left_out), -1, np.searchsorted(numbers, given))
        on: Literal["vertices", "faces"] = "vertices" if own.labels.on == "vertices" else "faces"
        inside = entry.path.relative_to(root).as_posix()
        example = Example(inside, entry.path, on, classes, own.from_edges, own.file)
        splits[entry.split].append(example)
    names = tuple(parts[i] for i in numbers) if by_name else _class_names(root, numbers, ignore)
    labels, unread = tuple(numbers.tolist()), _names(root, layout.unread)
    return Dataset(name, root, "segmentation", names, labels, splits, by_name, unread=unread)


def _class_names(root: Path, numbers: np.ndarray, ignore: int | None) -> tuple[str, ...]:
    """From classes.txt: one name a line, in the order of the labels."""
    path, unnamed = root / "classes.txt", tuple(f"class {number}" for number in numbers)
    if not path.is_file():
        return unnamed
    text = path.read_text("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError(f"{path}: holds binary or UTF-16 data; save it as UTF-8 text")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if all(line.isdecimal() for line in lines):
        return unnamed
    if len(lines) == len(numbers) + 1 and ignore is not None:
        del lines[np.searchsorted(numbers, ignore)]
    if len(lines) != len(numbers):
        raise InputError(f"{path}: names {len(lines)} classes, but the labels have {len(numbers)}")
    return tuple(lines)
