"""A folder of meshes: its classes, how far each mesh is, and its label files.

Several windows may have one folder open. Each change is made inside `editing`, which holds the
folder's lock and first takes in what the others have done.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from viewer.workspaces.label import storage
from viewer.workspaces.label.classes import Class, Classes, colour_code
from viewer.workspaces.label.results import Taught
from viewer.workspaces.label.storage import OWN_FOLDER, Stamp, stamp
from viewer.workspaces.label.strokes import read_strokes

if TYPE_CHECKING:
    from get_core.data.accepted import Faces
    from get_core.mesh.labels.find import LabelSearch

CLASSES_FILE, TAUGHT_FILE = Path(OWN_FOLDER, "classes.json"), Path(OWN_FOLDER, "taught.json")


@dataclass(eq=False)
class MeshEntry:
    path: Path
    name: str
    """Its path from the folder's root."""
    target: Path
    """Where its labels are written."""
    label_file: Path | None = None
    outdated: bool = False
    """Whether the label file was written for faces that the mesh no longer has."""
    file_classes: set[int] = field(default_factory=set)
    stroke_classes: set[int] = field(default_factory=set)
    edited: bool = False
    fault: str = ""
    """Why it could not be opened."""
    strokes_stamp: Stamp = None
    target_stamp: Stamp = None

    @property
    def labelled(self) -> bool:
        return self.label_file is not None and not self.outdated

    @property
    def done(self) -> bool:
        return self.labelled and not self.edited


@dataclass(eq=False)
class Collection:
    root: Path
    meshes: list[MeshEntry]
    classes: Classes = field(default_factory=Classes)
    taught: Taught = field(default_factory=Taught)
    by_name: bool = False
    """Whether its label files name their classes. Training takes no mix of names and numbers."""
    notice: str = ""
    removed: dict[int, Class] = field(default_factory=dict)
    """By number, the classes that have left the list, which undo and redo may bring back."""
    _stored: Classes | None = None
    """The classes as they were last read or written."""
    _revision: str = ""
    _editing: bool = False

    @property
    def ordered(self) -> list[MeshEntry]:
        """The least certain first, and those that the model learned from last."""
        return sorted(self.meshes, key=lambda x: -self.taught.doubts.get(x.name, -1))

    @property
    def file_classes(self) -> set[int]:
        return set().union(*(x.file_classes for x in self.meshes))

    @property
    def used_classes(self) -> set[int]:
        return self.file_classes.union(*(x.stroke_classes for x in self.meshes))

    @property
    def model(self) -> Path | None:
        return self.root / self.taught.model if self.taught.model else None

    def mesh_at(self, path: Path) -> MeshEntry | None:
        return next((x for x in self.meshes if x.path == path), None)

    def strokes_path(self, entry: MeshEntry) -> Path:
        return storage.strokes_path(self.root, entry.path)

    def next_to_do(self, after: MeshEntry | None = None) -> MeshEntry | None:
        order = self.ordered
        at = order.index(after) + 1 if after else 0
        return next((x for x in order[at:] + order[:at] if not (x.done or x.fault)), None)

    @contextmanager
    def editing(self) -> Iterator[None]:
        if self._editing:
            yield
            return
        with storage.locked(self.root) as revision:
            self.refresh()
            self._editing, self._revision = True, revision
            try:
                # Strokes hold numbers, so classes that came from label files must keep theirs.
                self._store_classes()
                yield
            finally:
                self._editing = False

    def refresh(self) -> bool:
        """Take in what other windows have stored. Returns whether there was anything."""
        from get_core.mesh.labels.find import LabelSearch  # The readers would slow the start.

        revision, changed = storage.revision(self.root), self._read_classes()
        if revision == self._revision:
            return changed
        search = LabelSearch()
        for entry in self.meshes:
            stamps = stamp(self.strokes_path(entry)), stamp(entry.target)
            if stamps != (entry.strokes_stamp, entry.target_stamp):
                self.read_entry(entry, search)
        self._revision = revision
        return True

    def read_entry(self, entry: MeshEntry, search: "LabelSearch | None" = None) -> None:
        """A faulty file is told of when its mesh is opened."""
        from viewer.workspaces.label.listing import stored_labels

        entry.outdated &= entry.target_stamp == stamp(entry.target)
        entry.strokes_stamp, entry.target_stamp = (
            stamp(self.strokes_path(entry)),
            stamp(entry.target),
        )
        entry.label_file, entry.edited = None, False
        entry.file_classes, entry.stroke_classes = set(), set()
        with suppress(InputError):
            strokes = read_strokes(self.strokes_path(entry)).strokes
            entry.stroke_classes, entry.edited = strokes.used, strokes.edited
        with suppress(InputError, OSError):
            entry.label_file, stored = stored_labels(entry.path, search)
            if stored is not None and stored.names:
                self.by_name = True
                entry.file_classes = {self.classes.named(x).label for x in stored.names}
            elif stored is not None:
                entry.file_classes = set(np.unique(stored.values[stored.values >= 0]).tolist())

    def add(self, name: str) -> Class:
        with self.editing():
            added = self.classes.named(self._checked(name))
            self.save_classes()
        return added

    def rename(self, chosen: Class, name: str) -> None:
        with self._changing(chosen) as own:
            if self.by_name and own.label in self.file_classes:
                raise InputError(f"{own.name} cannot be renamed, as label files hold that name.")
            own.name, own.borrowed = self._checked(name, own), False

    def recolour(self, chosen: Class, text: str) -> None:
        with self._changing(chosen) as own:
            own.code = colour_code(text)

    def remove(self, chosen: Class) -> None:
        with self._changing(chosen) as own:
            for entry in self.meshes:
                if own.label in entry.file_classes | entry.stroke_classes:
                    raise InputError(
                        f"{own.name} cannot be removed, as it is used on {entry.name}."
                    )
            self._take_out(own)

    def settle_classes(self, wanted: set[int]) -> None:
        """List each class that a mesh uses, and no borrowed one that is not used or `wanted`."""

        def unsettled() -> tuple[list[int], list[Class]]:
            used, listed = self.used_classes, self.classes.members
            spare = [x for x in listed if x.borrowed and x.label not in used | wanted]
            return sorted(used - {x.label for x in listed}), spare

        if not any(unsettled()):
            return
        with self.editing():
            missing, spare = unsettled()
            for label in missing:
                if label in self.removed:
                    self.classes.restore(self.removed.pop(label))
                self.classes.numbered(label)
            for own in spare:
                self._take_out(own)
            self.save_classes()

    def reused_numbers(self) -> set[int]:
        """Those that a new class has taken from a removed one, since this was last asked."""
        reused = self.removed.keys() & {x.label for x in self.classes.members}
        self.removed = {label: x for label, x in self.removed.items() if label not in reused}
        return reused

    def save_classes(self) -> None:
        with self.editing():
            if self.file_classes and not self.by_name:
                self._write_names(self.classes.listing(self.file_classes))
            self._store_classes()

    def write_labels(
        self, entry: MeshEntry, faces: "Faces", labels: np.ndarray, *, heading: bool
    ) -> None:
        """One for each face. It replaces the entry's `target`, of which a copy is kept."""
        from viewer.workspaces.label.label_files import write_labels

        with self.editing():
            used = [self.classes.numbered(x) for x in np.unique(labels).tolist()]
            names = {x.label: self._checked(x.name, x) for x in used} if self.by_name else None
            write_labels(self.root, entry.path, faces, labels, names, heading=heading)
            entry.label_file, entry.target_stamp = entry.target, stamp(entry.target)
            entry.file_classes, entry.outdated = {x.label for x in used}, False
            for own in used:
                own.borrowed = False
            self.save_classes()

    @contextmanager
    def _changing(self, chosen: Class) -> Iterator[Class]:
        with self.editing():
            if (own := self.classes.get(chosen.label)) is None or own.name != chosen.name:
                raise InputError(f"{chosen.name} has been changed in another window.")
            yield own
            self.save_classes()

    def _read_classes(self) -> bool:
        """Those on disk hold, if they are new. Returns whether they were."""
        if not (path := self.root / CLASSES_FILE).is_file():
            self._stored = None
            return False
        stored = storage.read_record(path, Classes)
        stored.members.sort(key=lambda x: x.label)
        if stored == self._stored:
            return False
        before, self.classes, self._stored = self.classes, deepcopy(stored), stored
        for old in before.members:
            if (new := stored.get(old.label)) is None or new.name != old.name:
                self.removed[old.label] = old
        if self.by_name:
            for entry in self.meshes:
                names = (before.numbered(label).name for label in entry.file_classes)
                entry.file_classes = {self.classes.named(name).label for name in names}
        return True

    def _store_classes(self) -> None:
        if self.classes != self._stored:
            storage.write_record(self.root / CLASSES_FILE, self.classes)
            self._stored = deepcopy(self.classes)

    def _take_out(self, own: Class) -> None:
        self.classes.members.remove(own)
        self.removed[own.label] = own

    def _checked(self, name: str, owner: Class | None = None) -> str:
        name = self.classes.check_name(name, owner)
        if self.by_name and ("#" in name or not any(map(str.isalpha, name))):
            raise InputError(f"Here label files hold names, which need a letter and no #: {name}")
        return name

    def _write_names(self, text: str) -> None:
        """A classes.txt of the user's is copied before it is changed."""
        path = self.root / "classes.txt"
        if (before := storage.content_of(path)) != text.encode():
            if before != (self.classes.listed or "").encode():
                storage.keep_copy(self.root, path)
            with atomic_write(path) as file:
                file.write(text.encode())
            self.classes.listed = text
