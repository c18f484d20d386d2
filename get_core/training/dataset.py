"""Open a folder or an archive, and have its task read and check all of it."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core._support.shipped import ASSETS
from get_core._support.task_names import TaskName
from get_core.data import Dataset, Folder
from get_core.data.archives import unpack
from get_core.data.guess import guess_task
from get_core.data.layouts import read_layout
from get_core.data.measures import Wanted, name_of, with_quantities
from get_core.data.subjects import with_subjects
from get_core.mesh.formats import MESH_SUFFIXES
from get_core.mesh.labels import Element
from get_core.tasks import TASKS


def open_dataset(
    source: str | os.PathLike[str],
    *,
    task: TaskName | None = None,
    ignore_label: int | None = None,
    labels_on: Element | None = None,
    inputs: Sequence[Wanted] = (),
    targets: Sequence[Wanted] = (),
    progress: Progress = silent,
) -> Dataset:
    """Read a folder, a tar or zip archive, or the built-in set `bodies`. See docs/data.md.

    Args:
        source: The folder, the archive or the name.
        task: Settles a layout that could be either, and lets a set with one class be scored.
        ignore_label: A label that means unlabelled, as −1 does.
        labels_on: `"vertices"`, `"faces"` or `"edges"`, where the count of labels fits several.
        inputs: The signals that the network reads, each as `NAME` or `NAME:KIND`.
        targets: The signals that it predicts. With any, the task is regression.
        progress: Called with a stage's name and the share of it that is done.
    """
    if task is not None and task not in TASKS:
        raise InputError(f"the task is {' or '.join(TASKS)}, not {task!r}")
    if targets and task not in (None, "regression"):
        raise InputError(f"a target is for regression, not for {task}")
    if task == "regression" and not targets:
        raise InputError("regression needs a target; name one with `targets=`")
    task = "regression" if targets else task
    root, unpacked = Path(source), None
    if not os.path.exists(root) and str(source) == "bodies":
        root = ASSETS / "meshes" / "bodies"
    if not os.path.exists(root):
        raise InputError(f"{root}: no such folder or archive (the built-in set is called bodies)")
    opened = root.resolve()
    if root.is_file():
        unpacked = tempfile.TemporaryDirectory(prefix="get-data-")
        unpack(root, Path(unpacked.name))
        root = Path(unpacked.name)
    layout = read_layout(root)
    if layout.exports and not layout.entries:
        raise InputError(
            f"{source}: has only meshes that get-core exported, such as {layout.exports[0].name}, "
            "and those are never data; give the folder of the originals"
        )
    if not layout.entries:
        raise InputError(f"{source}: has no meshes ({', '.join(MESH_SUFFIXES)})")
    if layout.has_one_mesh:
        signals = [name_of(x) for x in (*inputs, *targets)]
        labelled = task not in ("classification", "regression")
        layout = with_subjects(layout, root, signals, labelled=labelled)
    folder = Folder(opened.name, layout, ignore_label, labels_on, progress)
    reader = TASKS[task or guess_task(str(source), folder)]
    dataset = folder.complete(reader.read(folder))
    if task is None and len(dataset.class_names) == 1:
        reader.check_learnable(dataset)
    if inputs or targets:
        dataset = with_quantities(dataset, inputs, targets, progress)
    return replace(dataset, unpacked=unpacked, source=opened)
