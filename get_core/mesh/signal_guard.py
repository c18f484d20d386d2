"""Tell whether writing a prediction would destroy a user's signals."""

import os
from contextlib import suppress
from pathlib import Path

from get_core._support.errors import InputError
from get_core.mesh.formats import is_mesh_file, mesh_stem
from get_core.mesh.load import load_mesh
from get_core.mesh.npz import is_export, npz_names

_NOT_SIGNALS = {"red", "green", "blue", "label"}
"""All that an export held before exports were marked as such."""


def holds_signals(path: Path) -> bool:
    """Whether it is a mesh's `STEM.npz`, or a PLY with properties, and no export."""
    if not os.path.isfile(path):
        return False
    with suppress(InputError, OSError):
        if path.suffix.lower() == ".npz":
            beside = (x for x in path.parent.iterdir() if is_mesh_file(x))
            return path.stem in map(mesh_stem, beside) and not is_export(npz_names(path))
        if path.suffix.lower() == ".ply":
            mesh = load_mesh(path)
            own = {*mesh.vertex_arrays, *mesh.face_arrays}
            return not mesh.predicted and bool(own) and own != _NOT_SIGNALS
    return False
