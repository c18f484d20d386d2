"""One surface that serves many subjects, each of which is a file of signals or of labels."""

import os
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from get_core._support.errors import InputError
from get_core.data.layouts import Layout, arrange, files_under, with_lists
from get_core.data.lists import LIST_NAMES
from get_core.mesh import Mesh, load_mesh
from get_core.mesh.labels import Element, read_labels
from get_core.mesh.labels.find import LabelSearch, why_not_labels
from get_core.mesh.labels.read import has_label_suffix
from get_core.mesh.npz import is_export, npz_names
from get_core.mesh.signals import placed, signal_file, signal_names

_FEWEST = 2
"""A single file beside a mesh is more likely misnamed than a set of subjects."""


def with_subjects(
    layout: Layout, folder: Path, signals: Collection[str], *, labelled: bool
) -> Layout:
    """The layout of a folder with one mesh, which is read for `signals` and, if so, as `labelled`.

    It changes only if the mesh lacks what is to be read, and several other files have that.
    """
    surface, search = layout.entries[0].path, LabelSearch()
    mesh = load_mesh(surface)
    own = search.find(surface, mesh) or layout.label_files.get(surface)
    lacking = set(signals).difference(signal_names(mesh)) if signals else set()
    if not lacking and (own or not labelled):
        return with_lists(layout, folder)
    files = [x for x in files_under(folder) if has_label_suffix(x)]
    files = [x for x in files if x.name.lower() not in ("classes.txt", *LIST_NAMES)]
    files = [x for x in files if x not in (own, signal_file(surface))]
    if lacking:
        subjects = [x for x in files if _holds_any(x, lacking)]
        label_files = {x: file for x in subjects if labelled and (file := search.find(x))}
        if own and not label_files:
            label_files = dict.fromkeys(subjects, own)
    else:
        subjects = _label_files(files, mesh)
        label_files = {x: x for x in subjects}
    if len(subjects) < _FEWEST:
        return with_lists(layout, folder)
    root = Path(os.path.commonpath([layout.root, *subjects]))
    used = {x.resolve() for x in (*subjects, *label_files.values())}
    suffixes = {x.suffix for x in subjects}
    others = [x for x in files if x.suffix in suffixes and x.is_relative_to(root)]
    found = arrange(root, subjects)
    found = replace(
        found,
        unread=found.unread + [x for x in others if x.resolve() not in used],
        exports=layout.exports,
        label_files=label_files,
        surface=surface,
    )
    return with_lists(found, folder)


def _holds_any(file: Path, signals: set[str]) -> bool:
    if file.suffix != ".npz":
        return False
    try:
        names = npz_names(file)
    except (InputError, OSError):  # A subject's damaged file is refused when it is read.
        return True
    return not is_export(names) and any(placed(name)[0] in signals for name in names)


def _label_files(files: list[Path], mesh: Mesh) -> list[Path]:
    """If some fit the mesh, all of their format, so that a faulty one is refused and not lost."""
    likely, fitting = [x for x in files if not why_not_labels(x)], Counter[str]()
    # Where the count fits both vertices and faces, either shows that the file is for this mesh.
    on: Element | None = "vertices" if mesh.vertex_count == mesh.face_count else None
    for file in likely:
        if fitting[file.suffix] < _FEWEST:
            with suppress(InputError):
                read_labels(file, mesh, on=on)
                fitting[file.suffix] += 1
    return [x for x in likely if fitting[x.suffix]] if fitting.total() >= _FEWEST else []
