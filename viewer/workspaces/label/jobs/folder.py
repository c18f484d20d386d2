"""Read a folder, and teach a model from its labelled meshes."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core import load_mesh, load_model, predict
from get_core._support.errors import InputError
from get_core.data import Folder
from get_core.data.labelled import read_labelled
from get_core.data.layouts import Layout
from get_core.mesh.formats import mesh_stem
from get_core.mesh.labels.arrays import has_own_labels, own_labels
from get_core.mesh.labels.find import LabelSearch
from get_core.mesh.labels.read import read_stored
from get_core.mesh.labels.types import Stored
from get_core.training import read_recipe, teaching
from viewer.jobs.store import Store
from viewer.workspaces.label.classes import Classes
from viewer.workspaces.label.collection import CLASSES_FILE, TAUGHT_FILE, Collection, Member
from viewer.workspaces.label.listing import announces_labels, list_meshes
from viewer.workspaces.label.results import Taught
from viewer.workspaces.label.storage import read_record, unused, write_record
from viewer.workspaces.label.strokes import read_strokes


def survey(store: Store, source: str) -> Collection:
    """It writes nothing. A faulty file is told of when its mesh is opened."""
    layout, search = list_meshes(source), LabelSearch()
    root, classes = layout.root, read_record(layout.root / CLASSES_FILE, Classes)
    classes.members.sort(key=lambda x: x.label)
    found = Collection(root, [], classes, read_record(root / TAUGHT_FILE, Taught))
    if found.model is not None and not found.model.is_file():
        found.taught = Taught()
    owners: dict[Path, Member] = {}
    # Of two meshes that would share a label file, the one that was asked for has it.
    for entry in sorted(layout.entries, key=lambda x: x.path != Path(source).absolute()):
        target = entry.path.with_name(f"{mesh_stem(entry.path)}.labels.txt")
        member = Member(entry.path, entry.path.relative_to(root).as_posix(), target)
        if (owner := owners.setdefault(target, member)) is not member:
            found.notice = f"{member.name} is left out, as it would share {owner.name}'s labels."
    found.members = sorted(owners.values(), key=lambda x: x.path)
    for done, member in enumerate(found.members):
        store.progress("Reading labels", done / len(found.members))
        with suppress(InputError):
            strokes, _ = read_strokes(found.strokes_path(member))
            member.drafted, member.edited = strokes.used, strokes.edited
        with suppress(InputError, OSError):
            member.label_file, stored = _filed(member.path, search)
            if stored is not None and stored.names:
                found.by_name, member.filed = True, {classes.named(x).label for x in stored.names}
            elif stored is not None:
                member.filed = set(np.unique(stored.values[stored.values >= 0]).tolist())
    for label in sorted(found.filed.union(*(x.drafted for x in found.members))):
        classes.numbered(label)
    new = not (root / CLASSES_FILE).is_file()
    classes.by_line &= not new
    with suppress(OSError):
        text = (root / "classes.txt").read_text("utf-8-sig", "replace")
        if text != classes.listed and not found.by_name:
            classes.take_names(text, found.filed)
    if new and found.filed:
        classes.colour_as_elsewhere()
    if new:
        classes.by_line = all(x.label == place for place, x in enumerate(classes.members))
    return found


def _filed(path: Path, search: LabelSearch) -> tuple[Path | None, Stored | None]:
    if file := search.find(path):
        with suppress(InputError, OSError):
            return file, read_stored(file)
        return file, None
    if announces_labels(path) and has_own_labels(mesh := load_mesh(path)):
        return path, own_labels(mesh, None)
    return None, None


def teach(
    store: Store, source: str, labelled: tuple[Path, ...], others: tuple[Path, ...], device: str
) -> Taught:
    """Make a new run in the folder's runs/, and rank the `others` with its model."""
    layout = list_meshes(source)
    root, entries = layout.root, [x for x in layout.entries if x.path in labelled]
    data = read_labelled(
        Folder(root.name, Layout(root, entries, [], []), None, None, store.progress)
    )
    recipe = read_recipe(own) if (own := root / "train.toml").is_file() else None
    run = unused(root / "runs", "taught")
    try:
        path = teaching.teach(data, run, recipe, device=device, progress=store.progress)
    except BaseException:
        shutil.rmtree(run, ignore_errors=True)
        raise
    taught = Taught(path.relative_to(root).as_posix(), len(data.splits["train"]))
    model, doubts = load_model(path, device=device), {}
    for done, mesh in enumerate(others):
        store.progress("Making proposals", done / len(others))
        with suppress(InputError):  # It is told when that mesh is opened.
            doubts[mesh.relative_to(root).as_posix()] = predict(model, mesh).uncertainty
    write_record(root / TAUGHT_FILE, taught := replace(taught, doubts=doubts))
    return taught
