"""Read a data set whose meshes have labelled parts."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from get_core._support.errors import InputError
from get_core.data.class_list import class_names
from get_core.data.dataset import Dataset, Example, Folder
from get_core.data.layouts import SPLITS
from get_core.mesh import Mesh
from get_core.mesh.formats import mesh_stem
from get_core.mesh.labels import UNLABELLED, Labels, read_labels, to_faces

MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class _Found:
    file: Path
    labels: Labels
    from_edges: bool


def _labels(folder: Folder, path: Path, mesh: Mesh) -> _Found | None:
    file = folder.search.find(path, mesh)
    if file is None:
        return None
    labels = read_labels(file, mesh, on=folder.labels_on)
    if labels.on != "edges":
        return _Found(file, labels, from_edges=False)
    return _Found(file, replace(labels, values=to_faces(labels, mesh), on="faces"), from_edges=True)


def read_labelled(folder: Folder) -> Dataset:
    name, layout, ignore = folder.name, folder.layout, folder.ignore_label
    every = layout.loose + layout.entries
    read = {path: _labels(folder, path, mesh) for path, mesh in folder.meshes(every)}
    entries, found = [x for x in every if read[x.path]], [x for x in read.values() if x]
    if not found:
        path = every[0].path
        hint = folder.search.passed_over(path) or f"say {mesh_stem(path)}.txt"
        raise InputError(f"{path}: has no label file beside it or in seg/, gt/ or labels/ ({hint})")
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
    left_out = [UNLABELLED] if ignore is None else [UNLABELLED, ignore]
    numbers = np.setdiff1d(np.concatenate([np.unique(x) for x in values]), left_out)
    if not len(numbers):
        raise InputError(f"{name}: has no labels but {' and '.join(map(str, left_out))}")
    if len(numbers) > MAX_CLASSES:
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
        example = Example(
            folder.inside(entry.path), entry.path, on, classes, own.from_edges, own.file
        )
        splits[entry.split].append(example)
    listed = dict(enumerate(parts)) if by_name else class_names(root, numbers.tolist(), ignore)
    names = tuple(listed.get(number, f"class {number}") for number in numbers.tolist())
    examples = [example for split in splits.values() for example in split]
    elements = " and ".join(sorted({"edges" if x.from_edges else x.on for x in examples}))
    first = Path(os.path.relpath(examples[0].label_file or root, root)).as_posix()
    return Dataset(
        name=name,
        root=root,
        task="segmentation",
        class_names=names,
        class_labels=tuple(numbers.tolist()),
        splits=splits,
        by_name=by_name,
        unread=tuple(map(folder.inside, layout.unread)),
        unlabelled=tuple(folder.inside(path) for path, own in read.items() if own is None),
        origin=f"labels on {elements} such as {first}",
    )
