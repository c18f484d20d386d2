"""A data set, its examples, and the folder that a task reads them from."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from get_core._support.progress import Progress
from get_core._support.quantities import Quantity
from get_core._support.task_names import TaskName
from get_core.data.layouts import SPLITS, Entry, Layout
from get_core.data.moments import Moments
from get_core.mesh import Mesh, load_mesh
from get_core.mesh.labels import Element
from get_core.mesh.labels.find import LabelSearch

_LISTED = 8


@dataclass(frozen=True, eq=False)
class Example:
    """A mesh and its truth. Edge labels have become face labels; −1 marks what is left out."""

    name: str
    path: Path
    on: Literal["vertices", "faces", "mesh"]
    classes: np.ndarray
    """An index into the data set's classes for each element."""
    from_edges: bool = False
    label_file: Path | None = None
    moments: dict[str, Moments] = field(default_factory=dict, repr=False)
    """Of each signal and target that has a known value on this mesh."""
    measured: bool = False
    """Whether it has a known target."""

    @property
    def labelled(self) -> bool:
        return self.measured or bool((self.classes >= 0).any())

    def load(self) -> Mesh:
        return load_mesh(self.path)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    root: Path
    task: TaskName
    class_names: tuple[str, ...]
    class_labels: tuple[int, ...]
    splits: dict[str, list[Example]]
    by_name: bool = False
    """Whether the files name their classes, so that the numbers are only this data set's own."""
    unpacked: tempfile.TemporaryDirectory | None = field(default=None, repr=False)
    """Keeps an archive's files for as long as the data set lives."""
    unread: tuple[str, ...] = ()
    """Meshes that fit no place in its layout."""
    unlabelled: tuple[str, ...] = ()
    """Meshes that were passed over, as they have no label file."""
    origin: str = "its files"
    """Where the targets were found, in words."""
    signals: tuple[Quantity, ...] = ()
    targets: tuple[Quantity, ...] = ()
    source: Path = Path()
    """The absolute path of the folder or archive that was opened."""

    @property
    def scored_split(self) -> str:
        """The split to score when none is named: test, or else val, or else train."""
        labelled = [x for x in SPLITS if any(y.labelled for y in self.splits[x])]
        return labelled[-1] if labelled else "test"

    def describe(self) -> str:
        """One line that says what was understood."""
        names = self.class_names
        classes = ", ".join(names[:_LISTED]) + (", ..." if len(names) > _LISTED else "")
        sizes = ", ".join(f"{len(found)} {split}" for split, found in self.splits.items() if found)
        if self.unread:
            sizes += f"; {len(self.unread)} not read, such as {self.unread[0]}"
        found = [f"Classes: {len(names)} ({classes})."] if names else []
        for title, quantities in (("Inputs", self.signals), ("Targets", self.targets)):
            if quantities:
                found.append(f"{title}: {', '.join(x.describe() for x in quantities)}.")
        read = f"Read {self.name} as {self.task}, from {self.origin}."
        return " ".join([read, *found, f"Meshes: {sizes}.", *self._gaps()])

    def _gaps(self) -> Iterator[str]:
        gapped = [x for split in self.splits.values() for x in split if (x.classes < 0).any()]
        partly = [x.name for x in gapped if x.labelled]
        without = [*self.unlabelled, *(x.name for x in gapped if not x.labelled)]
        for what, names in (("Partly labelled", partly), ("Passed over as unlabelled", without)):
            if names:
                yield f"{what}: {len(names)}, such as {names[0]}."


@dataclass(eq=False)
class Folder:
    """A data set's files, and the user's choices of how to read them."""

    name: str
    layout: Layout
    ignore_label: int | None
    labels_on: Element | None
    progress: Progress
    search: LabelSearch = field(default_factory=LabelSearch)
    checked: set[Path] = field(default_factory=set)

    def inside(self, path: Path) -> str:
        return path.relative_to(self.layout.root).as_posix()

    def meshes(self, entries: list[Entry]) -> Iterator[tuple[Path, Mesh]]:
        for done, entry in enumerate(entries):
            self.progress("Checking the data", done / len(entries))
            yield entry.path, load_mesh(entry.path)
            self.checked.add(entry.path)

    def check_meshes(self) -> None:
        """Read each mesh that has not been read yet, so that a faulty one is refused now."""
        for _ in self.meshes([x for x in self.layout.entries if x.path not in self.checked]):
            pass
