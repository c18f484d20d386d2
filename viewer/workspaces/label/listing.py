"""Which meshes there are to label. It imports the readers, so the window does so late."""

import os
import re
from contextlib import suppress
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.shipped import ASSETS
from get_core.data.class_list import root_with_names
from get_core.data.exports import sort_out_exports
from get_core.data.layouts import Entry, Layout, read_layout
from get_core.mesh import load_mesh
from get_core.mesh.formats import MESH_SUFFIXES
from get_core.mesh.labels.find import LabelSearch
from get_core.mesh.labels.headings import is_label
from get_core.mesh.labels.read import read_stored
from get_core.mesh.labels.types import Stored
from get_core.mesh.originals import holds_surface
from viewer.workspaces.label.storage import OWN_FOLDER

_HEADER_BYTES = 2**14


def list_meshes(source: str) -> Layout:
    """A folder's meshes as training finds them; or a mesh, with those beside it."""
    path = Path(os.path.abspath(source))
    if not os.path.exists(path):
        raise InputError(f"{source}: no such file or folder")
    if path.resolve().is_relative_to(ASSETS.resolve()):
        raise InputError(f"{source}: comes with the program; label a copy of it")
    if whole := _data_set_round(path):
        return whole
    if path.is_dir():
        layout = read_layout(path)
        if not layout.entries:
            raise InputError(f"{source}: has no meshes ({', '.join(MESH_SUFFIXES)})")
        return Layout(layout.root, layout.loose + layout.entries, [], [])
    if not holds_surface(path):
        raise InputError(f"{source}: is no folder, and no mesh ({', '.join(MESH_SUFFIXES)})")
    beside = sort_out_exports(sorted({path, *filter(holds_surface, path.parent.glob("[!.]*"))}))
    if path not in beside.meshes:
        raise InputError(f"{source}: is an export; label the mesh that it was made from")
    return Layout(path.parent, [Entry(x, "train", None) for x in beside.meshes], [], [])


def _data_set_round(path: Path) -> Layout | None:
    """A split such as train/, or a mesh in it, takes its classes from the data set above."""
    folder = path if path.is_dir() else path.parent
    root = root_with_names(folder / "classes.txt")
    if root is None or root == folder or (folder / OWN_FOLDER).is_dir():
        return None
    with suppress(InputError):
        layout = read_layout(root)
        entries = layout.loose + layout.entries
        if any(path in (x.path, x.path.parent) for x in entries):
            return Layout(layout.root, entries, [], [])
    return None


def awaits_labels(folder: str) -> bool:
    """Whether a folder is for labelling, and not a finished data set to score a model on."""
    try:
        layout = list_meshes(folder)
    except InputError:
        return False
    if (layout.root / OWN_FOLDER).is_dir():
        return True
    return len(layout.groups) < 2 and first_unlabelled(layout) is not None


def first_unlabelled(layout: Layout) -> Path | None:
    search, paths = LabelSearch(), (entry.path for entry in layout.entries)
    return next((x for x in paths if not (search.find(x) or announces_labels(x))), None)


def stored_labels(path: Path, search: LabelSearch | None) -> tuple[Path | None, Stored | None]:
    """The file that has a mesh's labels and, if it can be read, what it holds."""
    mesh = load_mesh(path) if announces_labels(path) else None
    if file := (search or LabelSearch()).find(path, mesh):
        with suppress(InputError, OSError):
            return file, read_stored(file)
    return file, None


def announces_labels(mesh: Path) -> bool:
    """Whether it is a PLY whose header names labels. Reading every mesh whole would take long."""
    try:
        with mesh.open("rb") as file:
            header = file.read(_HEADER_BYTES).decode("latin-1").partition("end_header")[0]
    except OSError:
        return False
    names = re.findall(r"^property \S+ (\S+)", header, re.MULTILINE)
    return header.startswith("ply") and any(map(is_label, names))
