"""Tell whether writing predictions would take a mesh's true labels away from it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from get_core.errors import InputError
from get_core.mesh.formats import is_mesh_file, mesh_stem
from get_core.mesh.labels.arrays import has_own_labels
from get_core.mesh.labels.find import LABEL_FOLDERS, LabelSearch
from get_core.mesh.load import load_mesh


def first_loss(meshes: list[Path], targets: list[Path]) -> str | None:
    """In words, the first of the targets that would replace a mesh's labels or be found instead.

    Besides `meshes`, it looks after their namesakes where the targets go, as in a data set.
    """
    now = LabelSearch()
    # Of the formats that we write, only text is ever taken for labels.
    then = LabelSearch(target for target in targets if target.suffix == ".txt")
    replaced = {_identity(target) for target in targets if target.is_file()}
    given = set(meshes)
    for mesh in [*meshes, *_namesakes(targets)]:
        before, after = now.find(mesh), then.find(mesh)
        if before is not None and _identity(before) in replaced:
            # Beside a coloured export of an earlier run lies that run's text, and no truth.
            if mesh in given or not _has_own_labels(mesh):
                return f"{before}: holds the labels of {mesh.name}, and would be replaced"
        elif before is not None and after != before:
            return f"{after}: would be taken for the labels of {mesh.name}, in place of {before}"
        elif after != before and mesh in given and _has_own_labels(mesh):
            return f"{after}: would be taken for the labels of {mesh.name}, in place of its own"
    return None


def _namesakes(targets: list[Path]) -> Iterable[Path]:
    """Meshes named like a target in its folder or, for a folder of labels, in those around it."""
    stems = {target.stem.casefold() for target in targets}
    for folder in {Path(os.path.abspath(target.parent)) for target in targets}:
        near = list(folder.glob("*"))
        if folder.name.casefold() in LABEL_FOLDERS:
            near += [*folder.parent.glob("*"), *folder.parent.glob("*/*")]
        yield from sorted(x for x in near if is_mesh_file(x) and mesh_stem(x).casefold() in stems)


def _identity(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino


def _has_own_labels(path: Path) -> bool:
    # A mesh that cannot be read is reported when its turn comes.
    with suppress(InputError):
        return has_own_labels(load_mesh(path))
    return False
