"""Keeps the folder and the mesh on screen in step with the state. No GUI."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from viewer.results import Source, name_model
from viewer.session import Message, Session
from viewer.worker import Request
from viewer.workspaces.label import remote, starts
from viewer.workspaces.label.collection import TAUGHT_FILE, Collection, MeshEntry
from viewer.workspaces.label.draft import Draft
from viewer.workspaces.label.results import PaintSurface, Start, Taught
from viewer.workspaces.label.storage import read_record, stamp
from viewer.workspaces.label.strokes import Strokes

MOST_TRIANGLES = 200_000
"""Colouring more of a file's own at every stroke would make the window slow."""
_LOOK_SECONDS = 1.0
"""Between looks at what other windows have stored."""


class Editor:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.collection: Collection | None = None
        self.entry: MeshEntry | None = None
        self.draft: Draft | None = None
        self.teaching: Request[Taught] | None = None
        self.doubt: np.ndarray | None = None
        """Of the proposal on screen, at each element."""
        self.earlier_model: str | None = None
        """The segmenter that was open before, as its prediction is a likely start."""
        self.path: str | None = None
        """The state's `data_path` that the collection was read from."""
        self._again = False
        self._prepared: tuple | None = None
        self._wanted: MeshEntry | None = None
        """The mesh that was last asked for, which may not have opened."""
        self._awaited = False
        self._looked = time.monotonic()
        self._source: Source | None = None
        self._survey: tuple[str, Request[Collection]] | None = None
        self._surface: Request[PaintSurface] | None = None
        self._start: tuple[Request[Start], Path, bool] | None = None
        """With the file or model that it is from, and whether the user asked for it."""

    @property
    def opening(self) -> bool:
        """Whether another folder is on its way."""
        return self._again or self.session.state.labelling.data_path != self.path

    @property
    def ready(self) -> bool:
        """Whether the mesh on screen can be worked on."""
        waiting = self._start or self._survey or self.session.opening
        return self.draft is not None and not waiting

    @contextmanager
    def acting(self) -> Iterator[None]:
        """A refusal becomes a message, and the list keeps up with the draft."""
        try:
            yield
        except InputError as error:
            self.session.fail(str(error))
        try:
            self._update_list()
        except InputError as error:
            self.session.fail(str(error))
        self.session.revision += 1

    @contextmanager
    def _editing(self) -> Iterator[Draft]:
        """For a change to the draft, which must not overwrite another window's."""
        assert self.collection is not None
        with self.collection.editing():
            self._update_list()
            if self.draft is None:
                raise InputError("This mesh was changed in another window, and is shown anew.")
            yield self.draft
            self._update_list()

    def _update_list(self) -> None:
        collection, entry, draft = self.collection, self.entry, self.draft
        if collection is None or entry is None or draft is None:
            return
        reused, strokes = collection.reused_numbers(), draft.strokes
        # A class of saved strokes cannot have been removed, so it has only been renamed.
        reused -= strokes.used if strokes.edited else set()
        if stamp(draft.path) != draft.stamp or reused & strokes.used:
            self.draft = self._source = None  # It is opened again.
            return
        draft.forget_steps_with(reused)
        entry.stroke_classes, entry.edited = strokes.used, strokes.edited
        entry.strokes_stamp = draft.stamp
        collection.settle_classes(set().union(*(strokes.used for strokes in draft.undos)))

    def update(self) -> None:
        if self.collection is not None and time.monotonic() > self._looked + _LOOK_SECONDS:
            self._looked = time.monotonic()
            with suppress(InputError):  # It is told at the next change.
                if self.collection.refresh():
                    self.session.revision += 1
                    self._update_list()
                self._look_for_early_model()
        self._follow_path()
        self._follow_scene()
        if self._awaited and self._wanted is not None and not self.session.busy:
            message, self._awaited = self.session.message, False
            if self.entry is not self._wanted and message is not None and message.error:
                self._wanted.fault = message.text
        if self._surface is not None and self._surface.done:
            surface, self._surface = self._surface.value, None
            with self.acting():
                self._take_surface(surface)
        if self._start is not None and self._start[0].done:
            (request, origin, asked), self._start = self._start, None
            with self.acting():
                self._take_start(request.value, origin, asked=asked)
        if self.teaching is not None and self.teaching.done:
            taught, self.teaching = self.teaching.value, None
            self._take_taught(taught)
        if self.ready and not self.session.busy:
            self._prepare_next()

    def _look_for_early_model(self) -> None:
        """Teaching offers one as soon as it is good enough, and goes on."""
        assert self.collection is not None
        if self.teaching is not None and not self.teaching.done:
            taught = read_record(self.collection.root / TAUGHT_FILE, Taught)
            if taught.model and taught.model != self.collection.taught.model:
                self.collection.taught = taught
                self.session.revision += 1
                self._propose()

    def _prepare_next(self) -> None:
        assert self.collection is not None and self._source is not None
        entry, model = self.collection.next_to_do(self.entry), self.collection.model
        wanted = entry, model, self._source
        if wanted == self._prepared or entry is None or entry is self.entry:
            return
        self._prepared = wanted
        with suppress(OSError):
            stamps = (entry.path, entry.path.stat().st_mtime_ns), self._source.stamps[1]
            source = replace(self._source, mesh=str(entry.path), stamps=stamps, flip=False)
            title, job = "Preparing the next mesh", remote.mesh.get_ready
            self.session.worker.request(
                "label/next", title, job, source, str(model) if model else None
            )

    def open(self, path: str) -> None:
        if self.teaching is not None:
            self.session.fail("Teaching is under way. Wait for it, or cancel it first.")
        else:
            self.session.state.labelling.data_path, self._again = path, True

    def go(self, entry: MeshEntry) -> None:
        if self.draft is not None and self.draft.unsaved:
            self.draft.unsaved = False
            self.session.fail("The strokes on this mesh could not be saved. Try again to leave it.")
            return
        state, entry.fault = self.session.state, ""
        if self._prepared and self._prepared[0] is not entry:
            self.session.worker.cancel("label/next")
        self._wanted, self._awaited = entry, True
        state.model, state.labels = "parts", None
        if Path(os.path.abspath(state.mesh)) != entry.path:
            state.labelling.parts = None
            self.session.open("mesh", str(entry.path))
        elif self.draft is None and not self.session.opening:
            # It may have changed on disk, or failed before. The camera stays.
            choose, self._source = state.choose_model, None
            self.session.open("model", "parts")
            state.choose_model = choose

    def step(self, by: int) -> None:
        if self.collection is not None and self._wanted is not None:
            order = self.collection.ordered
            self.go(order[(order.index(self._wanted) + by) % len(order)])

    def paint(self, painted: np.ndarray) -> None:
        assert self.collection is not None
        names = {x.label: x.name for x in self.collection.classes.members}
        with self._editing() as draft:
            for label in np.unique(painted[painted != draft.strokes.painted]).tolist():
                if (own := self.collection.classes.get(label)) and own.name != names.get(label):
                    raise InputError(f"In another window, that class has become {own.name}.")
            draft.paint(painted)

    def undo(self) -> None:
        with self._editing() as draft:
            draft.undo()

    def redo(self) -> None:
        with self._editing() as draft:
            draft.redo()

    def clear(self) -> None:
        with self._editing() as draft:
            blank = Strokes.blank(draft.surface.count)
            draft.change(replace(blank, offered=draft.strokes.offered))

    def start_from_file(self, path: Path, *, asked: bool = True) -> None:
        assert self.draft is not None and self._source is not None
        job, on = remote.mesh.from_file, self.draft.surface.on
        self.session.worker.cancel("label start")
        title = f"Reading {path.name}"
        request = self.session.worker.request("label start", title, job, self._source, on, path)
        self._start = request, path, asked

    def start_from_model(self, model: str, *, asked: bool = True) -> None:
        assert self.draft is not None and self._source is not None
        job, on = remote.mesh.from_model, self.draft.surface.on
        self.session.worker.cancel("label start")
        title = f"Running {name_model(Path(model))}"
        request = self.session.worker.request("label start", title, job, self._source, on, model)
        self._start = request, Path(os.path.abspath(model)), asked

    def existing_labels(self) -> Path | None:
        """The file whose labels the mesh has now. It is looked for anew, as it may be recent."""
        from get_core.mesh.labels import find_labels  # The readers would slow the start.

        assert self.entry is not None and self.draft is not None
        inside = self.entry.path if self.draft.surface.labels_inside else None
        return find_labels(self.entry.path) or inside

    def accept(self) -> None:
        """Write the label file, in place of any that there is, and go on to the next mesh."""
        assert self.collection is not None and self.entry is not None
        assert self._source is not None
        mesh, written = self._source.stamps[0]
        if not mesh.is_file() or mesh.stat().st_mtime_ns != written:
            raise InputError(f"{self.entry.name} has changed on disk; open its folder again.")
        with self._editing() as draft:
            surface, labels = draft.surface, draft.face_labels()
            self.collection.write_labels(
                self.entry, surface.faces, labels, heading=surface.ambiguous
            )
            draft.accept(labels)
        if following := self.collection.next_to_do(self.entry):
            self.go(following)
        else:
            self.session.message = Message(f"Every mesh in {self.collection.root} has its labels.")

    def teach(self) -> None:
        assert self.collection is not None and self.path
        self.collection.refresh()
        meshes, aside = self.collection.meshes, self.session.worker.aside
        if len({label for x in meshes if x.labelled for label in x.file_classes}) < 2:
            raise InputError("To teach, first accept a mesh with at least two classes on it.")
        self.collection.save_classes()
        labelled = tuple(x.path for x in meshes if x.labelled)
        others = tuple(x.path for x in meshes if not x.labelled)
        aside.cancel("teach")
        arguments = self.path, labelled, others, self.session.device
        self.teaching = aside.request("teach", "Teaching", remote.folder.teach, *arguments)

    def cancel_teaching(self) -> None:
        self.session.worker.aside.cancel("teach")
        self.teaching = None

    def _follow_path(self) -> None:
        own, worker = self.session.state.labelling, self.session.worker
        known = self._survey[0] if self._survey else self.path
        if own.data_path and (own.data_path != known or self._again):
            self._again = False
            worker.cancel("label folder")
            job, path = remote.folder.survey, own.data_path
            self._survey = path, worker.request("label folder", "Reading the folder", job, path)
        if self._survey is None or not self._survey[1].done:
            return
        (path, request), self._survey = self._survey, None
        if (collection := request.value) is None:
            own.data_path = self.path
            return
        self.collection, self.path, self._source = collection, path, None
        self.entry = self.draft = None
        shown = Path(os.path.abspath(self.session.state.mesh))
        wanted = collection.mesh_at(Path(os.path.abspath(path))) or collection.mesh_at(shown)
        wanted = wanted or next((x for x in collection.ordered if x.edited), None)
        wanted = wanted or collection.next_to_do() or collection.meshes[0]
        self.go(wanted)

    def _follow_scene(self) -> None:
        scene, worker = self.session.scene, self.session.worker
        if scene is None or self.collection is None or scene.source == self._source:
            return
        if self._source is None and self.session.busy:  # It is about to be replaced.
            return
        self._source, self.draft, self._surface, self._start = scene.source, None, None, None
        self.doubt = None
        worker.cancel("label surface")
        worker.cancel("label start")
        self.entry = self.collection.mesh_at(Path(os.path.abspath(scene.source.stamps[0][0])))
        if self.entry is not None and scene.model.task == "parts":
            arguments = (
                remote.mesh.paint_surface,
                scene.source,
                MOST_TRIANGLES,
                self.collection.root,
            )
            self._surface = worker.request("label surface", "Finding parts", *arguments)
        self.session.revision += 1

    def _take_surface(self, surface: PaintSurface | None) -> None:
        if surface is None or self.collection is None or self.entry is None:
            return
        self.draft = draft = Draft(surface, self.collection.strokes_path(self.entry))
        notice, self.collection.notice = surface.check.notice or self.collection.notice, ""
        # Of strokes that had been accepted, the news of their label file says all.
        if self.entry.edited or not notice.startswith(self.entry.path.name):
            notice = f"{notice} {draft.notice}".strip()
        if notice:
            self.session.message = Message(notice)
        self.collection.read_entry(self.entry)
        self.entry.outdated = surface.check.outdated
        self.entry.label_file = file = self.existing_labels()
        # Strokes of version 1 lack the start on the file's faces, which the label file may have.
        coarse = surface.on == "triangles" and draft.strokes.face_start is None
        if file is not None and self.entry.labelled and (coarse or not draft.strokes.edited):
            self.start_from_file(file, asked=False)
        else:
            self._propose()

    def _propose(self) -> None:
        if self.collection is None or self.entry is None or self.draft is None or self._start:
            return
        if not self.entry.labelled and starts.needs_model(
            self.collection, self.draft.strokes, has_doubt=self.doubt is not None
        ):
            self.start_from_model(str(self.collection.model), asked=False)

    def _take_start(self, start: Start | None, origin: Path, *, asked: bool) -> None:
        if start is None or self.collection is None or (draft := self.draft) is None:
            return
        proposal = origin == self.collection.model
        if proposal and draft.strokes.edited and not asked:
            # The person may have checked these labels, so they stay.
            if draft.strokes.offered == self.collection.taught.model:
                self.doubt = start.doubt
            return
        self.doubt = start.doubt if proposal else None
        if asked:
            with self._editing():
                strokes = starts.started(self.collection, draft, start, origin, asked=True)
                self.collection.save_classes()
                draft.change(strokes)
            return
        strokes = starts.started(self.collection, draft, start, origin, asked=False)
        if proposal:
            draft.show(strokes)
        else:
            starts.show_label_file(draft, strokes)

    def _take_taught(self, taught: Taught | None) -> None:
        if taught is None or self.collection is None:
            return
        self.collection.taught = taught
        for entry in self.collection.meshes:
            entry.outdated |= entry.name in taught.outdated
        self.session.message = Message(f"The model is {self.collection.model}")
        at_work = self.draft is None or bool(self.draft.strokes.used)
        first = self.collection.next_to_do()
        if at_work or first is None or first is self.entry:
            self._propose()
        else:
            self.go(first)
