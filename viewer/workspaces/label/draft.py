"""The mesh that is being labelled: its strokes, their history, and the labels that follow."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from viewer.workspaces.label.following import Follower
from viewer.workspaces.label.results import Sheet
from viewer.workspaces.label.storage import NewerError, unused
from viewer.workspaces.label.strokes import Strokes, read_strokes, write_strokes

MOST_UNDOS = 200


class Draft:
    def __init__(self, sheet: Sheet, path: Path) -> None:
        """`path` is the strokes' file. One that does not fit is set aside, with a `notice`."""
        self.sheet, self.path, self.notice = sheet, path, ""
        self.undos: list[Strokes] = []
        self.redos: list[Strokes] = []
        self.unsaved = False
        """Whether the last change could not be written."""
        self.strokes = self._read() if path.exists() else Strokes.blank(sheet.count)
        self._follower = Follower(sheet, self.strokes.start)
        self._parts: tuple[int, np.ndarray] | None = None
        self.labels = self._follower.labels(self.strokes.painted)

    def part_count(self, wanted: int | None) -> int:
        return min(wanted or self.sheet.hierarchy.default, self.sheet.hierarchy.most)

    def parts(self, wanted: int | None) -> np.ndarray:
        """The automatic part of each element."""
        if self._parts is None or self._parts[0] != self.part_count(wanted):
            count = self.part_count(wanted)
            self._parts = count, self.sheet.hierarchy.cut(count, self.sheet.on)
        return self._parts[1]

    def show(self, strokes: Strokes) -> None:
        """Put these in place, as no step of the user's, and without saving them."""
        if strokes.start is not self._follower.start:
            self._follower = Follower(self.sheet, strokes.start)
        self.strokes, self.labels = strokes, self._follower.labels(strokes.painted)

    def change(self, strokes: Strokes) -> None:
        self.undos, self.redos = [*self.undos, self.strokes][-MOST_UNDOS:], []
        self.show(strokes)
        self._save(edited=bool(self.labels.max() >= 0))

    def paint(self, painted: np.ndarray) -> None:
        if not np.array_equal(painted, self.strokes.painted):
            self.change(replace(self.strokes, painted=painted))

    def undo(self) -> None:
        self._step(self.undos, self.redos)

    def redo(self) -> None:
        self._step(self.redos, self.undos)

    def accept(self) -> None:
        """The label file now holds these strokes' labels, and no other step's."""
        for steps in (self.undos, self.redos):
            steps[:] = [replace(strokes, edited=bool(strokes.used)) for strokes in steps]
        self._save(edited=False)

    def _save(self, *, edited: bool) -> None:
        self.strokes, self.unsaved = replace(self.strokes, edited=edited), True
        write_strokes(self.path, self.strokes, self.sheet.digest)
        self.unsaved = False

    def _step(self, source: list[Strokes], target: list[Strokes]) -> None:
        if source:
            target.append(self.strokes)
            # A proposal that has been undone is not made again.
            self.show(replace(source.pop(), offered=self.strokes.offered))
            self._save(edited=self.strokes.edited)

    def _read(self) -> Strokes:
        try:
            strokes, digest = read_strokes(self.path)
            if digest == self.sheet.digest and len(strokes.painted) == self.sheet.count:
                return strokes
            fault = f"{self.path.stem} has changed since it was painted"
        except NewerError:
            raise
        except InputError as error:
            fault = str(error)
        aside = unused(self.path.parent, f"{self.path.stem}-old", self.path.suffix)
        try:
            self.path.rename(aside)
        except OSError as error:
            raise InputError(f"{fault}, and {self.path} cannot be set aside") from error
        self.notice = f"{fault}, so its strokes are not used. They are kept as {aside}"
        return Strokes.blank(self.sheet.count)
