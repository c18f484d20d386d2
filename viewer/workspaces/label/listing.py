"""Which meshes there are to label. It imports the readers, so the window does so late."""

import os
from pathlib import Path

from get_core.data.layouts import Entry, Layout, read_layout
from get_core.errors import InputError
from get_core.mesh.formats import MESH_SUFFIXES, is_mesh_file
from get_core.mesh.labels.find import LabelSearch
from get_core.shipped import ASSETS
from viewer.workspaces.label.storage import OWN_FOLDER


def list_meshes(source: str) -> Layout:
    """A folder's meshes as training finds them; or a mesh, with those beside it."""
    path = Path(os.path.abspath(source))
    if not os.path.exists(path):
        raise InputError(f"{source}: no such file or folder")
    if path.resolve().is_relative_to(ASSETS.resolve()):
        raise InputError(f"{source}: comes with the program; label a copy of it")
    if path.is_dir():
        layout = read_layout(path)
        if not layout.entries:
            raise InputError(f"{source}: has no meshes ({', '.join(MESH_SUFFIXES)})")
        return Layout(layout.root, layout.loose + layout.entries, [], [])
    if not is_mesh_file(path):
        raise InputError(f"{source}: is no folder, and no mesh ({', '.join(MESH_SUFFIXES)})")
    beside = (x for x in path.parent.glob("[!.]*") if is_mesh_file(x) and os.path.isfile(x))
    return Layout(path.parent, [Entry(x, "train", None) for x in sorted({path, *beside})], [], [])


def awaits_labels(folder: str) -> bool:
    """Whether a folder is for labelling, and not a finished data set to score a model on."""
    try:
        layout, search = list_meshes(folder), LabelSearch()
    except InputError:
        return False
    if (layout.root / OWN_FOLDER).is_dir():
        return True
    return len(layout.groups) < 2 and not all(search.find(x.path) for x in layout.entries)
