"""Read a folder, and teach a model from its labelled meshes."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core import load_mesh, load_model, predict
from get_core._support.errors import InputError
from get_core.data import Example, Folder
from get_core.data.labelled import read_labelled
from get_core.data.layouts import Layout
from get_core.mesh.labels.find import LabelSearch
from get_core.nn import Model, save_model
from get_core.training import teaching
from viewer.jobs.store import Store
from viewer.workspaces.label.collection import CLASSES_FILE, TAUGHT_FILE, Collection, MeshEntry
from viewer.workspaces.label.label_files import check_labels, target_of
from viewer.workspaces.label.listing import list_meshes
from viewer.workspaces.label.results import EARLY_FILE, FileCheck, Taught
from viewer.workspaces.label.storage import locked, read_record, unused, write_record

GOOD_ENOUGH = 0.9
"""The share of each labelled mesh that a model must get right to make early proposals."""
_CHECK_EVERY, _CHECKED = 8, 3
"""Epochs between the checks of that, and how many meshes they take."""


def survey(store: Store, source: str) -> Collection:
    """It writes only if a mesh has changed since it was accepted."""
    layout, search = list_meshes(source), LabelSearch()
    root = layout.root
    found = Collection(root, [], taught=read_record(root / TAUGHT_FILE, Taught))
    found.refresh()
    classes = found.classes
    if found.model is not None and not found.model.is_file():
        found.taught = Taught()
    owners: dict[Path, MeshEntry] = {}
    # Of two meshes that would share a label file, the one that was asked for has it.
    for path in sorted((x.path for x in layout.entries), key=Path(source).absolute().__ne__):
        entry = MeshEntry(path, path.relative_to(root).as_posix(), target_of(path))
        if (owner := owners.setdefault(entry.target, entry)) is not entry:
            found.notice = f"{entry.name} is left out, as it would share {owner.name}'s labels."
    found.meshes = sorted(owners.values(), key=lambda x: x.path)
    for done, entry in enumerate(found.meshes):
        store.progress("Reading labels", done / len(found.meshes))
        check = FileCheck()
        with suppress(InputError):  # It is told when that mesh is opened.
            check = check_labels(root, entry.path)
        found.read_entry(entry, search)
        entry.outdated, found.notice = check.outdated, check.notice or found.notice
    for label in sorted(found.used_classes):
        classes.numbered(label)
    new = not (root / CLASSES_FILE).is_file()
    classes.by_line &= not new
    with suppress(OSError):
        text = (root / "classes.txt").read_text("utf-8-sig", "replace")
        if text != classes.listed and not found.by_name:
            classes.take_names(text, found.file_classes)
    if new and found.file_classes:
        classes.colour_as_elsewhere()
    if new:
        classes.by_line = all(x.label == place for place, x in enumerate(classes.members))
    return found


def _share_right(model: Model, example: Example) -> float:
    known = example.classes >= 0
    return float(
        np.mean((predict(model, example.load()).indices(example.on) == example.classes)[known])
    )


def teach(
    store: Store, source: str, labelled: tuple[Path, ...], others: tuple[Path, ...], device: str
) -> Taught:
    """Make a new run in the folder's runs/, and rank the `others` with its model."""
    layout = list_meshes(source)
    root = layout.root
    outdated = tuple(x for x in labelled if check_labels(root, x, load_mesh(x)).outdated)
    if not (entries := [x for x in layout.entries if x.path in {*labelled} - {*outdated}]):
        raise InputError("Every labelled mesh has changed since it was accepted.")
    data = read_labelled(
        Folder(root.name, Layout(root, entries, [], []), None, None, store.progress)
    )
    with locked(root):  # Another window may be teaching too.
        (run := unused(root / "runs", "taught")).mkdir(parents=True)
    taught = Taught(None, len(data.splits["train"]))
    taught.outdated = [x.relative_to(root).as_posix() for x in outdated]
    last = read_record(root / TAUGHT_FILE, Taught)
    finished = last.model is not None and not last.early and (root / last.model).is_file()

    def offer_early(model: Model, metrics: dict) -> None:
        """Once, when it labels its own teachers well. It never displaces a finished model."""
        if finished or taught.model or metrics["epoch"] % _CHECK_EVERY:
            return
        if min(_share_right(model, x) for x in data.splits["train"][:_CHECKED]) >= GOOD_ENOUGH:
            save_model(model, early := run / EARLY_FILE)
            taught.model = early.relative_to(root).as_posix()
            write_record(root / TAUGHT_FILE, taught)

    try:
        path = teaching.teach(
            data, run, device=device, progress=store.progress, after_epoch=offer_early
        )
    except BaseException:
        if taught.model is None:  # Otherwise proposals have come from it.
            shutil.rmtree(run, ignore_errors=True)
        raise
    taught.model = path.relative_to(root).as_posix()
    model, doubts = load_model(path, device=device), {}
    for done, mesh in enumerate(others := others + outdated):
        store.progress("Making proposals", done / len(others))
        with suppress(InputError):  # It is told when that mesh is opened.
            doubts[mesh.relative_to(root).as_posix()] = predict(model, mesh).uncertainty
    write_record(root / TAUGHT_FILE, taught := replace(taught, doubts=doubts))
    return taught
