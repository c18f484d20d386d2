"""A folder of meshes: its classes, how far each mesh is, and its label files."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from viewer.workspaces.label.classes import Class, Classes
from viewer.workspaces.label.results import Taught
from viewer.workspaces.label.storage import OWN_FOLDER, unused, write_record

CLASSES_FILE, TAUGHT_FILE = Path(OWN_FOLDER, "classes.json"), Path(OWN_FOLDER, "taught.json")


@dataclass(eq=False)
class Member:
    path: Path
    name: str
    """Its path from the folder's root."""
    target: Path
    """Where its labels are written. Of all names, this one is looked for first."""
    label_file: Path | None = None
    filed: set[int] = field(default_factory=set)
    """The classes in its label file."""
    drafted: set[int] = field(default_factory=set)
    """The classes in its strokes."""
    edited: bool = False
    fault: str = ""
    """Why it could not be opened."""

    @property
    def done(self) -> bool:
        return self.label_file is not None and not self.edited


@dataclass(eq=False)
class Collection:
    root: Path
    members: list[Member]
    classes: Classes
    taught: Taught
    by_name: bool = False
    """Whether its label files name their classes. Training takes no mix of names and numbers."""
    notice: str = ""
    gone: dict[int, Class] = field(default_factory=dict)
    """By number, the classes that have left the list, which undo and redo may bring back."""

    @property
    def ordered(self) -> list[Member]:
        """The least certain first, and those that the model learned from last."""
        return sorted(self.members, key=lambda x: -self.taught.doubts.get(x.name, -1))

    @property
    def filed(self) -> set[int]:
        return set().union(*(x.filed for x in self.members))

    @property
    def model(self) -> Path | None:
        return self.root / self.taught.model if self.taught.model else None

    def member_at(self, path: Path) -> Member | None:
        return next((x for x in self.members if x.path == path), None)

    def strokes_path(self, member: Member) -> Path:
        return self.root / OWN_FOLDER / f"{member.name}.npz"

    def next_to_do(self, after: Member | None = None) -> Member | None:
        order = self.ordered
        at = order.index(after) + 1 if after else 0
        return next((x for x in order[at:] + order[:at] if not (x.done or x.fault)), None)

    def add(self, name: str) -> Class:
        added = self.classes.named(self._checked(name))
        self.save_classes()
        return added

    def rename(self, member: Class, name: str) -> None:
        if self.by_name and member.label in self.filed:
            raise InputError(f"{member.name} cannot be renamed, as label files hold that name.")
        member.name, member.borrowed = self._checked(name, member), False
        self.save_classes()

    def remove(self, member: Class) -> None:
        if user := next((x for x in self.members if member.label in x.filed | x.drafted), None):
            raise InputError(f"{member.name} cannot be removed, as it is used on {user.name}.")
        self._take_out(member)
        self.save_classes()

    def settle_classes(self, wanted: set[int]) -> None:
        """List each class that a mesh uses, and no borrowed one that is not used or `wanted`."""
        before = list(self.classes.members)
        used = self.filed.union(*(x.drafted for x in self.members))
        for label in sorted(used - {x.label for x in before}):
            if label in self.gone:
                self.classes.restore(self.gone.pop(label))
            self.classes.numbered(label)
        for member in before:
            if member.borrowed and member.label not in used | wanted:
                self._take_out(member)
        if self.classes.members != before:
            self.save_classes()

    def reused_numbers(self) -> set[int]:
        """Those that a new class has taken from one that is gone, since this was last asked."""
        reused = self.gone.keys() & {x.label for x in self.classes.members}
        self.gone = {label: x for label, x in self.gone.items() if label not in reused}
        return reused

    def save_classes(self) -> None:
        if self.filed and not self.by_name:
            self._write_names(self.classes.listing(self.filed))
        write_record(self.root / CLASSES_FILE, self.classes)

    def pin_classes(self) -> None:
        """Strokes hold numbers, so classes that came from label files must keep theirs."""
        if not (self.root / CLASSES_FILE).exists():
            write_record(self.root / CLASSES_FILE, self.classes)

    def write_labels(self, member: Member, labels: np.ndarray, *, heading: bool) -> None:
        """One for each face. It replaces the member's `target`."""
        numbers = np.unique(labels).tolist()
        if self.by_name:
            lines = []
            for own in map(self.classes.numbered, numbers):
                faces = (np.flatnonzero(labels == own.label) + 1).tolist()
                lines += [self._checked(own.name, own), " ".join(map(str, faces))]
        else:
            lines = ["face_label"] * heading + list(map(str, labels.tolist()))
        with atomic_write(member.target) as file:
            file.write(("\n".join(lines) + "\n").encode())
        member.label_file, member.filed = member.target, set(numbers)
        for own in map(self.classes.numbered, numbers):
            own.borrowed = False
        self.save_classes()

    def _take_out(self, member: Class) -> None:
        self.classes.members.remove(member)
        self.gone[member.label] = member

    def _checked(self, name: str, owner: Class | None = None) -> str:
        name = self.classes.check_name(name, owner)
        if self.by_name and ("#" in name or not any(map(str.isalpha, name))):
            raise InputError(f"Here label files hold names, which need a letter and no #: {name}")
        return name

    def _write_names(self, text: str) -> None:
        """A classes.txt of the user's is copied before it is changed."""
        path = self.root / "classes.txt"
        try:
            before = path.read_bytes() if path.exists() else None
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror})") from error
        if before == text.encode():
            return
        if before and before != (self.classes.listed or "").encode():
            with atomic_write(unused(self.root / OWN_FOLDER, "classes-old", ".txt")) as file:
                file.write(before)
        with atomic_write(path) as file:
            file.write(text.encode())
        self.classes.listed = text
