"""Keeps the folder and the mesh on screen in step with the state. No GUI."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from viewer.results import Source, name_model
from viewer.session import Message, Session
from viewer.worker import Request
from viewer.workspaces.label import remote
from viewer.workspaces.label.collection import Collection, Member
from viewer.workspaces.label.draft import Draft
from viewer.workspaces.label.results import Sheet, Start, Taught
from viewer.workspaces.label.strokes import Strokes

MOST_TRIANGLES = 200_000
"""Colouring more of a file's own at every stroke would make the window slow."""


class Desk:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.collection: Collection | None = None
        self.member: Member | None = None
        self.draft: Draft | None = None
        self.teaching: Request[Taught] | None = None
        self.earlier_model: str | None = None
        """The segmenter that was open before, as its prediction is a likely start."""
        self.path: str | None = None
        """The state's `data_path` that the collection was read from."""
        self._again = False
        self._wanted: Member | None = None
        """The mesh that was last asked for, which may not have opened."""
        self._awaited = False
        self._source: Source | None = None
        self._survey: tuple[str, Request[Collection]] | None = None
        self._sheet: Request[Sheet] | None = None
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
            self._keep_up()
        except InputError as error:
            self.session.fail(str(error))
        self.session.revision += 1

    def _keep_up(self) -> None:
        collection, member, draft = self.collection, self.member, self.draft
        if collection is None or member is None or draft is None:
            return
        member.drafted, member.edited = draft.strokes.used, draft.strokes.edited
        reused = collection.reused_numbers()
        if reused and any(reused & strokes.used for strokes in draft.redos):
            draft.redos.clear()
        collection.settle_classes(set().union(*(strokes.used for strokes in draft.undos)))

    def update(self) -> None:
        self._follow_path()
        self._follow_scene()
        if self._awaited and self._wanted is not None and not self.session.busy:
            message, self._awaited = self.session.message, False
            if self.member is not self._wanted and message is not None and message.error:
                self._wanted.fault = message.text
        if self._sheet is not None and self._sheet.done:
            sheet, self._sheet = self._sheet.value, None
            with self.acting():
                self._take_sheet(sheet)
        if self._start is not None and self._start[0].done:
            (request, origin, asked), self._start = self._start, None
            with self.acting():
                self._take_start(request.value, origin, asked=asked)
        if self.teaching is not None and self.teaching.done:
            taught, self.teaching = self.teaching.value, None
            self._take_taught(taught)

    def open(self, path: str) -> None:
        if self.teaching is not None:
            self.session.fail("Teaching is under way. Wait for it, or cancel it first.")
        else:
            self.session.state.labelling.data_path, self._again = path, True

    def go(self, member: Member) -> None:
        if self.draft is not None and self.draft.unsaved:
            self.draft.unsaved = False
            self.session.fail("The strokes on this mesh could not be saved. Try again to leave it.")
            return
        state, member.fault = self.session.state, ""
        self._wanted, self._awaited = member, True
        state.model, state.labels = "parts", None
        if Path(os.path.abspath(state.mesh)) != member.path:
            state.labelling.parts = None
            self.session.open("mesh", str(member.path))
        elif self.draft is None and not self.session.opening:
            # It may have changed on disk, or failed before. The camera stays.
            choose, self._source = state.choose_model, None
            self.session.open("model", "parts")
            state.choose_model = choose

    def step(self, by: int) -> None:
        if self.collection is not None and self._wanted is not None:
            order = self.collection.ordered
            self.go(order[(order.index(self._wanted) + by) % len(order)])

    def clear(self) -> None:
        assert self.draft is not None
        blank = Strokes.blank(self.draft.sheet.count)
        self.draft.change(replace(blank, offered=self.draft.strokes.offered))

    def start_from_file(self, path: Path, *, asked: bool = True) -> None:
        assert self.draft is not None and self._source is not None
        job, on = remote.mesh.from_file, self.draft.sheet.on
        self.session.worker.cancel("label start")
        title = f"Reading {path.name}"
        request = self.session.worker.request("label start", title, job, self._source, on, path)
        self._start = request, path, asked

    def start_from_model(self, model: str, *, asked: bool = True) -> None:
        assert self.draft is not None and self._source is not None
        job, on = remote.mesh.from_model, self.draft.sheet.on
        self.session.worker.cancel("label start")
        title = f"Running {name_model(Path(model))}"
        request = self.session.worker.request("label start", title, job, self._source, on, model)
        self._start = request, Path(os.path.abspath(model)), asked

    def in_the_way(self) -> Path | None:
        """The file whose labels the mesh has now. It is looked for anew, as it may be recent."""
        from get_core.mesh.labels import find_labels  # The sheet has brought the readers in.

        assert self.member is not None and self.draft is not None
        inside = self.member.path if self.draft.sheet.labels_inside else None
        return find_labels(self.member.path) or inside

    def accept(self) -> None:
        """Write the label file, whatever is in the way, and go on to the next mesh."""
        assert self.collection is not None and self.member is not None and self.draft is not None
        assert self._source is not None
        mesh, written = self._source.stamps[0]
        if not mesh.is_file() or mesh.stat().st_mtime_ns != written:
            raise InputError(f"{self.member.name} has changed on disk; open its folder again.")
        sheet, labels = self.draft.sheet, self.draft.labels
        if sheet.on != "faces":
            labels = sheet.walker.mapping.to_file(labels, "faces")
        self.collection.write_labels(self.member, labels, heading=sheet.ambiguous)
        self.draft.accept()
        self.member.edited = False
        if following := self.collection.next_to_do(self.member):
            self.go(following)
        else:
            self.session.message = Message(f"Every mesh in {self.collection.root} has its labels.")

    def teach(self) -> None:
        assert self.collection is not None and self.path
        if len(self.collection.filed) < 2:
            raise InputError("To teach, first accept a mesh with at least two classes on it.")
        self.collection.save_classes()
        members, aside = self.collection.members, self.session.worker.aside
        labelled = tuple(x.path for x in members if x.label_file)
        others = tuple(x.path for x in members if not x.label_file)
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
        self.member = self.draft = None
        shown = Path(os.path.abspath(self.session.state.mesh))
        wanted = collection.member_at(Path(os.path.abspath(path))) or collection.member_at(shown)
        wanted = wanted or collection.next_to_do() or collection.members[0]
        self.go(wanted)

    def _follow_scene(self) -> None:
        scene, worker = self.session.scene, self.session.worker
        if scene is None or self.collection is None or scene.source == self._source:
            return
        if self._source is None and self.session.busy:  # It is about to be replaced.
            return
        self._source, self.draft, self._sheet, self._start = scene.source, None, None, None
        worker.cancel("label sheet")
        worker.cancel("label start")
        self.member = self.collection.member_at(Path(os.path.abspath(scene.source.stamps[0][0])))
        if self.member is not None and scene.model.task == "parts":
            arguments = remote.mesh.sheet, scene.source, MOST_TRIANGLES
            self._sheet = worker.request("label sheet", "Finding parts", *arguments)
        self.session.revision += 1

    def _take_sheet(self, sheet: Sheet | None) -> None:
        if sheet is None or self.collection is None or self.member is None:
            return
        self.draft = draft = Draft(sheet, self.collection.strokes_path(self.member))
        if notice := draft.notice or self.collection.notice:
            self.session.message, self.collection.notice = Message(notice), ""
        self.member.label_file = file = self.in_the_way()
        if file is not None and not draft.strokes.edited:
            self.start_from_file(file, asked=False)
        else:
            self._propose()

    def _propose(self) -> None:
        if self.collection is None or self.member is None or self.draft is None or self._start:
            return
        model, strokes = self.collection.model, self.draft.strokes
        fresh = model is not None and strokes.offered != self.collection.taught.model
        if fresh and strokes.replaceable and self.member.label_file is None:
            self.start_from_model(str(model), asked=False)

    def _take_start(self, start: Start | None, origin: Path, *, asked: bool) -> None:
        if start is None or self.collection is None or self.draft is None:
            return
        draft, proposal = self.draft, origin == self.collection.model
        # A taught model has the folder's own numbers, though a class may have been renamed since.
        names = {} if proposal and not self.collection.by_name else start.names
        numbers, index = np.unique(start.labels, return_inverse=True)
        labels = np.array([self._own(x, names, asked) for x in numbers.tolist()], np.int32)[index]
        name = name_model(origin) if origin.suffix == ".safetensors" else origin.name
        strokes = replace(draft.strokes, start=labels, origin=name, replaceable=proposal)
        if proposal:
            strokes = replace(strokes, offered=self.collection.taught.model or "")
        if asked or (proposal and draft.strokes.edited):
            self.collection.save_classes()
            draft.change(strokes)
        elif proposal:
            draft.show(strokes)
        elif not np.array_equal(labels, draft.labels):
            # The label file is the truth, even if it has been changed since it was accepted.
            kept = (strokes.painted == labels) | (draft.sheet.on == "triangles")
            draft.show(replace(strokes, painted=np.where(kept, strokes.painted, np.int32(-1))))

    def _own(self, label: int, names: dict[int, str], asked: bool) -> int:
        assert self.collection is not None
        if label < 0:
            return label
        classes = self.collection.classes
        count = len(classes.members)
        own = classes.named(names[label]) if names else classes.numbered(label)
        own.borrowed |= asked and len(classes.members) > count
        return own.label

    def _take_taught(self, taught: Taught | None) -> None:
        if taught is None or self.collection is None:
            return
        self.collection.taught = taught
        self.session.message = Message(f"The model is {self.collection.model}")
        at_work = self.member is not None and self.member.edited
        first = self.collection.next_to_do()
        if at_work or first is None or first is self.member:
            self._propose()
        else:
            self.go(first)
