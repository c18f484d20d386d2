"""The mesh that is being labelled: its strokes, their history, and the labels that follow."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from viewer.workspaces.label.file_faces import face_labels
from viewer.workspaces.label.propagation import Propagation
from viewer.workspaces.label.results import PaintSurface
from viewer.workspaces.label.storage import NewerError, stamp, unused
from viewer.workspaces.label.strokes import Strokes, read_strokes, write_strokes

MOST_UNDOS = 200


class Draft:
    def __init__(self, surface: PaintSurface, path: Path) -> None:
        """`path` is the strokes' file. One that does not fit is set aside, with a `notice`."""
        self.surface, self.path, self.notice = surface, path, ""
        self.undos: list[Strokes] = []
        self.redos: list[Strokes] = []
        self.unsaved = False
        """Whether the last change could not be written."""
        self.strokes = self._read() if path.exists() else Strokes.blank(surface.count)
        self.stamp = stamp(path)
        """Of the strokes' file, when this window last read or wrote it."""
        self._propagation = Propagation(surface, self.strokes.start)
        self._parts: tuple[int, np.ndarray] | None = None
        self.labels = self._propagation.labels(self.strokes.painted)

    def face_labels(self) -> np.ndarray:
        """What Accept writes."""
        return face_labels(self.surface, self.strokes, self.labels)

    def part_count(self, wanted: int | None) -> int:
        return min(wanted or self.surface.hierarchy.default, self.surface.hierarchy.most)

    def parts(self, wanted: int | None) -> np.ndarray:
        """The automatic part of each element."""
        if self._parts is None or self._parts[0] != self.part_count(wanted):
            count = self.part_count(wanted)
            self._parts = count, self.surface.hierarchy.cut(count, self.surface.on)
        return self._parts[1]

    def show(self, strokes: Strokes) -> None:
        """Put these in place, as no step of the user's, and without saving them."""
        if strokes.start is not self._propagation.start:
            self._propagation = Propagation(self.surface, strokes.start)
        self.strokes, self.labels = strokes, self._propagation.labels(strokes.painted)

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

    def accept(self, faces: np.ndarray) -> None:
        """The label file now holds these `face_labels`, so further strokes correct them."""
        exact = None if self.surface.on == "faces" else faces.astype(np.int32)
        start = self.labels.astype(np.int32)
        self.show(replace(self.strokes, start=start, face_start=exact, replaceable=False))
        for steps in (self.undos, self.redos):
            steps[:] = [replace(strokes, edited=bool(strokes.used)) for strokes in steps]
        self._save(edited=False)

    def forget_steps_with(self, labels: set[int]) -> None:
        """Undo and redo must not bring back numbers that now mean other classes."""
        for steps in (self.undos, self.redos):
            spoiled = [at for at, strokes in enumerate(steps, 1) if labels & strokes.used]
            del steps[: max(spoiled, default=0)]

    def _save(self, *, edited: bool) -> None:
        self.strokes, self.unsaved = replace(self.strokes, edited=edited), True
        write_strokes(self.path, self.strokes, self.surface.digest)
        self.unsaved, self.stamp = False, stamp(self.path)

    def _step(self, source: list[Strokes], target: list[Strokes]) -> None:
        if source:
            target.append(self.strokes)
            # A proposal that has been undone is not made again.
            self.show(replace(source.pop(), offered=self.strokes.offered))
            self._save(edited=self.strokes.edited)

    def _read(self) -> Strokes:
        try:
            strokes, digest, _ = read_strokes(self.path)
            if digest == self.surface.digest and len(strokes.painted) == self.surface.count:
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
        return Strokes.blank(self.surface.count)
