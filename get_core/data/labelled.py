"""Read a data set whose meshes have labelled parts."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from get_core._support.errors import InputError
from get_core.data.accepted import check_faces
from get_core.data.class_list import class_names
from get_core.data.dataset import Dataset, Example, Folder
from get_core.data.layouts import SPLITS
from get_core.mesh import Mesh
from get_core.mesh.formats import mesh_stem
from get_core.mesh.labels import UNLABELLED, Labels, read_labels, to_faces
from get_core.mesh.labels.types import folded

MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class _Found:
    file: Path
    labels: Labels
    from_edges: bool


def _labels(folder: Folder, path: Path, mesh: Mesh) -> _Found | None:
    file = folder.label_file(path, mesh)
    if file is None:
        return None
    check_faces(folder.layout.root, path, file, mesh)
    labels = read_labels(file, mesh, on=folder.labels_on)
    if labels.on != "edges":
        return _Found(file, labels, from_edges=False)
    return _Found(file, replace(labels, values=to_faces(labels, mesh), on="faces"), from_edges=True)


def _named_classes(found: list[Labels]) -> dict[int, str]:
    """By the numbers in the files' tables if those agree, and else in the order of the names.

    Of `Head` and `head`, which are one class, the spelling is that of most files.
    """
    counts = Counter(name for labels in found for name in labels.names or ())
    spelling = {folded(name): name for name, _ in reversed(counts.most_common())}
    pairs = {
        (k, folded(n)) for x in found if x.keys for k, n in zip(x.keys, x.names or (), strict=True)
    }
    if all(x.keys for x in found) and len(pairs) == len(dict(pairs)) == len(spelling):
        return {key: spelling[name] for key, name in pairs}
    return dict(enumerate(sorted(spelling.values())))


def read_labelled(folder: Folder) -> Dataset:
    name, layout, ignore = folder.name, folder.layout, folder.ignore_label
    every = layout.loose + layout.entries
    read = {path: _labels(folder, path, mesh) for path, mesh in folder.meshes(every)}
    entries, found = [x for x in every if read[x.path]], [x for x in read.values() if x]
    if not every:
        raise InputError(f"{name}: none of its meshes is in the list of a split")
    if not found:
        paths = [x.path for x in every]
        path = next(filter(folder.search.prediction, paths), paths[0])
        hint = folder.search.passed_over(path) or f"say {mesh_stem(path)}.txt"
        raise InputError(f"{path}: has no label file beside it or in seg/, gt/ or labels/ ({hint})")
    named = [x.labels.names is not None for x in found]
    if any(named) and not all(named):
        odd, other = entries[named.index(False)].path, entries[named.index(True)].path
        raise InputError(f"{odd}: its labels are numbers, but those of {other.name} are names")
    by_name, values = all(named), [x.labels.values for x in found]
    if by_name:
        parts = _named_classes([x.labels for x in found])
        number = {folded(part): label for label, part in parts.items()}
        # The last entry is where the −1 of an unlisted face points.
        tables = ([*(number[folded(n)] for n in x.labels.names or ()), UNLABELLED] for x in found)
        values = [np.array(table)[own] for table, own in zip(tables, values, strict=True)]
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
                f"pass `ignore_label={given.min()}`"
            )
        classes = np.where(np.isin(given, left_out), -1, np.searchsorted(numbers, given))
        on: Literal["vertices", "faces"] = "vertices" if own.labels.on == "vertices" else "faces"
        path, content = entry.path, folder.contents[entry.path]
        example = Example(
            folder.inside(path), path, on, classes, own.from_edges, own.file, content=content
        )
        splits[entry.split].append(example)
    listed = parts if by_name else class_names(root, numbers.tolist(), ignore)
    names = tuple(listed.get(number, f"class {number}") for number in numbers.tolist())
    examples = [example for split in splits.values() for example in split]
    elements = " and ".join(sorted({"edges" if x.from_edges else x.on for x in examples}))
    first = folder.inside(examples[0].label_file or root)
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
