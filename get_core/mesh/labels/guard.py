"""Tell whether writing predictions would take a mesh's true labels away from it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.palette import class_colours
from get_core.mesh.formats import is_mesh_file, mesh_stem
from get_core.mesh.labels.arrays import has_own_labels
from get_core.mesh.labels.find import LABEL_FOLDERS, LabelSearch
from get_core.mesh.load import load_mesh
from get_core.mesh.types import Mesh

_PALETTE_SIZE = 1000


def first_loss(meshes: list[Path], targets: list[Path]) -> str | None:
    """In words, the first of the targets that would replace a mesh's labels or be found instead.

    Besides `meshes`, it looks after their namesakes where the targets go, as in a data set.
    """
    now = LabelSearch()
    # Of the formats that we write, only text is ever taken for labels.
    then = LabelSearch(target for target in targets if target.suffix == ".txt")
    replaced = {_identity(target) for target in targets if target.is_file()}
    # An input is never replaced, even with --overwrite, and has a refusal of its own.
    lost = replaced - {_identity(mesh) for mesh in meshes if os.path.isfile(mesh)}
    # An earlier run's coloured export, and that run's text beside it, hold no truth.
    others = (path for path in _namesakes(targets) if not _is_export(path))
    for mesh in chain(meshes, others):
        before, after = now.find(mesh), then.find(mesh)
        if before is not None and _identity(before) in replaced:
            return f"{before}: holds the labels of {mesh.name}, and would be replaced"
        if before is not None and after != before:
            return f"{after}: would be taken for the labels of {mesh.name}, in place of {before}"
        if after != before and _has_own_labels(mesh):
            return f"{after}: would be taken for the labels of {mesh.name}, in place of its own"
        if os.path.isfile(mesh) and _identity(mesh) in lost and _has_own_labels(mesh):
            return f"{mesh}: has labels of its own, and would be replaced"
    return None


def _namesakes(targets: list[Path]) -> Iterable[Path]:
    """Meshes named like a target in its folder or, for a folder of labels, in those around it."""
    stems = {target.stem.casefold() for target in targets}
    for folder in {Path(os.path.abspath(target.parent)) for target in targets}:
        near = list(folder.glob("*"))
        if folder.name.casefold() in LABEL_FOLDERS:
            near += [*folder.parent.glob("*"), *folder.parent.glob("*/*")]
        named = (x for x in near if is_mesh_file(x) and mesh_stem(x).casefold() in stems)
        yield from sorted(filter(os.path.isfile, named))


def _identity(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino


def _has_own_labels(path: Path) -> bool:
    mesh = _readable(path)
    return mesh is not None and has_own_labels(mesh)


def _is_export(path: Path) -> bool:
    """Whether it is a PLY with nothing but labels, each in its own colour of our palette."""
    mesh = _readable(path) if path.suffix == ".ply" else None
    if mesh is None:
        return False
    arrays = mesh.vertex_arrays or mesh.face_arrays
    if list(arrays) != ["red", "green", "blue", "label"]:
        return False
    rows = np.unique(np.column_stack(list(arrays.values())), axis=0)
    colours = set(map(tuple, rows[:, :3].tolist()))
    palette = set(map(tuple, class_colours(_PALETTE_SIZE).tolist()))
    return colours <= palette and len(rows) == len(set(rows[:, 3]))


def _readable(path: Path) -> Mesh | None:
    # A mesh that cannot be read is reported when its turn comes.
    with suppress(InputError):
        return load_mesh(path)
    return None
