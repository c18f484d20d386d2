"""A data set, its examples, and the folder that a task reads them from."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from get_core._support.progress import Progress
from get_core._support.quantities import Quantity
from get_core._support.task_names import TaskName
from get_core.data.content import content_digest
from get_core.data.layouts import SPLITS, UNLISTED, Entry, Layout
from get_core.data.moments import Moments
from get_core.mesh import Mesh, load_mesh
from get_core.mesh.labels import Element
from get_core.mesh.labels.find import LabelSearch
from get_core.mesh.signals import signal_file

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
    subject: Path | None = None
    """Where many examples share the mesh at `path`, this one's own file of signals or labels."""
    content: str = field(default="", repr=False)
    """A digest of the mesh and of the signals that are read, which identical examples share."""

    @property
    def signal_file(self) -> Path:
        """Where its signals are, if it has any that are no property of the mesh."""
        return signal_file(self.subject or self.path)

    @property
    def labelled(self) -> bool:
        return self.measured or bool((self.classes >= 0).any())

    def load(self) -> Mesh:
        mesh = load_mesh(self.path)
        if self.subject is None:
            return mesh
        # Signals are looked for under the name of the mesh's path.
        return replace(mesh, name=self.subject.name, path=self.subject.absolute())


def describe_copies(sides: dict[str, Iterable[Example]]) -> list[str]:
    """A notice if a mesh on one side is identical to one on an earlier side."""
    first: dict[str, tuple[str, Example]] = {}
    pairs = []
    for side, examples in sides.items():
        for example in (x for x in examples if x.content and x.labelled):
            own_side, original = first.setdefault(example.content, (side, example))
            if own_side != side:
                pairs.append(f"{example.name} ({side}) and {original.name} ({own_side})")
    notice = "Identical to a mesh of another split, which makes scores too high"
    return [f"{notice}: {len(pairs)}, such as {pairs[0]}."] if pairs else []


@dataclass(frozen=True, eq=False)
class Dataset:
    """Checked meshes with their truth, as `open_dataset` returns them.

    `splits` has the examples of train, val and test. `class_labels` are the files' own numbers for
    the `class_names`.
    """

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
    notices: tuple[str, ...] = ()
    """Sentences on where the splits come from, and on files that were passed over."""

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
        notices = [*self._gaps(), *self.notices, *describe_copies(dict(self.splits))]
        return " ".join([read, *found, f"Meshes: {sizes}.", *notices])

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
    contents: dict[Path, str] = field(default_factory=dict)
    """The digest of each entry whose mesh has been read."""
    unlisted: list[Path] = field(init=False)

    def __post_init__(self) -> None:
        entries, loose = self.layout.entries, self.layout.loose
        self.unlisted = [x.path for x in loose + entries if x.split == UNLISTED]
        entries, loose = ([x for x in some if x.split != UNLISTED] for some in (entries, loose))
        self.layout = replace(self.layout, entries=entries, loose=loose)

    def inside(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.layout.root)).as_posix()

    def label_file(self, path: Path, mesh: Mesh | None = None) -> Path | None:
        """An entry's. Without its `mesh`, labels that are a property of that are not found."""
        found = None if self.layout.surface else self.search.find(path, mesh)
        return found or self.layout.label_files.get(path)

    def meshes(self, entries: list[Entry]) -> Iterator[tuple[Path, Mesh]]:
        shared = load_mesh(self.layout.surface) if self.layout.surface else None
        for done, entry in enumerate(entries):
            self.progress("Checking the data", done / len(entries))
            mesh = shared or load_mesh(entry.path)
            yield entry.path, mesh
            self.contents[entry.path] = content_digest(mesh)

    def check_meshes(self) -> None:
        """Read each mesh that has not been read yet, so that a faulty one is refused now."""
        for _ in self.meshes([x for x in self.layout.entries if x.path not in self.contents]):
            pass

    def complete(self, dataset: Dataset) -> Dataset:
        """Add to what a task has read all that is the same for every task."""
        splits = {name: list(map(self._complete, xs)) for name, xs in dataset.splits.items()}
        return replace(dataset, splits=splits, notices=tuple(self._notices(dataset)))

    def _complete(self, example: Example) -> Example:
        content = self.contents.get(example.path, "")
        if (surface := self.layout.surface) is None:
            return replace(example, content=content)
        # Subjects differ by what they bring, which may be only labels.
        content += hashlib.sha256(example.classes.tobytes()).hexdigest()
        return replace(example, path=surface, subject=example.path, content=content)

    def _notices(self, dataset: Dataset) -> Iterator[str]:
        layout = self.layout
        if layout.surface:
            yield f"All are on the surface {self.inside(layout.surface)}."
        if layout.lists:
            yield f"Splits: from {', '.join(map(self.inside, layout.lists))}."
        predictions = (self.search.prediction(x.path) for x in layout.loose + layout.entries)
        used = {
            x.label_file.resolve() for xs in dataset.splits.values() for x in xs if x.label_file
        }
        ours = sorted(x for x in {*layout.exports, *predictions} if x and x.resolve() not in used)
        for why, paths in (("in no list", self.unlisted), ("predictions or exports", ours)):
            if paths:
                yield f"Passed over as {why}: {len(paths)}, such as {self.inside(paths[0])}."
