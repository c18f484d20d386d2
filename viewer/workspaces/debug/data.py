"""Keeps the open data set and training run in step with the state. Knows nothing of the GUI."""

import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from viewer.results import Canvas, Scene
from viewer.scene import Focus
from viewer.session import Session
from viewer.tasks import DISPLAYS
from viewer.worker import Worker
from viewer.workspaces.debug import remote
from viewer.workspaces.debug.origin import stamps_of, training_data
from viewer.workspaces.debug.results import Answer, Channel, Field, History, Row, Survey, TrueFields
from viewer.workspaces.debug.visit import Visit

SEARCH = "debug/similar/places"
_SURVEYING = ("find", "errors")
LOOK_SECONDS = 0.5
"""Between two looks at a run's folder, or at the data's files."""


class DebugData:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.survey: Survey | None = None
        self.history: History | None = None
        self.kept: dict[tuple, Field | Channel] = {}
        """The last field that was shown, by its scene, edits, module and number."""
        self.visit: Visit | None = None
        self.unfolded: set[str] = set()
        """The row that is open, of those that fold."""
        self._own_data: tuple[tuple | None, str | None] = None, None
        self._mesh = session.state.mesh
        """The mesh that was open when scoring began, or that scoring has opened since."""
        self._opened = time.monotonic()
        self._surveyed: tuple | None = None
        self._good_data: tuple = None, None
        self._stale, self._next_look = False, 0.0
        self._good_run: str | None = None
        self._looked, self._stamp = ("", 0.0), [0]

    def update(self) -> None:
        session, debug = self.session, self.session.state.debug
        if debug.tool == "training":
            self._follow()
        if session.state.mesh != self._mesh:
            debug.open_worst = False  # The user has opened another.
        if session.scene is not None and not session.opening:
            self._score(session.scene, debug.tool in _SURVEYING or debug.open_worst)
            if self.visit is not None and not self.visit.update(session.scene):
                self.visit = None

    @property
    def searcher(self) -> Worker:
        """Where similar places are looked for. Without a window, nobody is kept waiting."""
        worker = self.session.worker
        return worker.aside if worker.background else worker

    def stop_searching(self) -> None:
        """The meshes that have been read stay in the index."""
        if (request := self.searcher.channels.get(SEARCH)) and not request.done:
            self.searcher.cancel(SEARCH)

    def training_data(self, scene: Scene) -> tuple[str, int | None, float] | None:
        """The data in which to look for similar places, as the jobs take it."""
        debug = self.session.state.debug
        if (key := (scene.source.network, debug.data_path)) != self._own_data[0]:
            self._own_data = key, training_data(scene.source.model, debug.data_path)
        path = debug.training_path or self._own_data[1] or debug.data_path
        return (path, debug.ignore_label, self._opened) if path else None

    def open_training_data(self, path: str) -> None:
        """It is read afresh, as labels may have been mended."""
        self.session.state.debug.training_path, self._opened = path, time.monotonic()

    def awaits_mesh(self, scene: Scene) -> bool:
        """Whether the scene's mesh only holds the place of the data set's first."""
        state = self.session.state
        coming = state.debug.open_worst or state.mesh == self._mesh != scene.source.mesh
        return bool(coming and state.debug.data_path and scene.finite and not self.row(scene))

    def row(self, scene: Scene) -> Row | None:
        """The scene's mesh, if it is one of the data set's."""
        rows = self.survey.rows if self.survey else []
        return next((row for row in rows if row.is_of(scene.source)), None)

    def answer(self, scene: Scene) -> Answer:
        if DISPLAYS[scene.model.task].whole_mesh:
            return next(iter(row.cells))[0] if (row := self.row(scene)) else None
        if scene.model.targets:
            return TrueFields(scene.values.exact) if scene.values.errors else None
        return scene.truth.path if scene.truth else None

    def open_mesh(self, row: Row) -> None:
        """The user's choice ends the search for the worst."""
        self.session.state.debug.open_worst = False
        self.session.open_subject(row.path, row.subject, row.labels)

    def is_chosen(self, row: Row) -> bool:
        state = self.session.state
        return (row.path, row.subject) == (state.mesh, state.debug.subject_on(state.mesh))

    def open_data(self, path: str) -> None:
        debug = self.session.state.debug
        if not (debug.data_path and os.path.abspath(path) == os.path.abspath(debug.data_path)):
            debug.split = None
        debug.data_path, debug.cell = path, None
        debug.tool = debug.tool if debug.tool in _SURVEYING else "find"
        debug.scoring = debug.open_worst = True
        self._opened, self._mesh = time.monotonic(), self.session.state.mesh

    @property
    def stale(self) -> bool:
        """Whether the data's files have changed since they were read."""
        if self.survey is None:
            return False
        if (began := time.monotonic()) > self._next_look:
            self._stale = stamps_of(self.survey.stamps) != self.survey.stamps
            # Many files, or a slow disk, must not slow the window down.
            self._next_look = began + max(LOOK_SECONDS, 50 * (time.monotonic() - began))
        return self._stale

    def open_second_model(self, path: str) -> None:
        self.session.state.debug.compare_path = path
        self.session.worker.cancel("debug/compare/second_model")

    def open_run(self, path: str) -> None:
        debug = self.session.state.debug
        debug.tool, debug.run_path, debug.follow = "training", path, True
        self.session.worker.cancel("debug/training/run")

    def _score(self, scene: Scene, wanted: bool) -> None:
        """A few meshes a job, so that the list fills in and other jobs get their turn."""
        session, debug = self.session, self.session.state.debug
        subject = (debug.data_path or "", debug.ignore_label, self._opened), debug.split
        if (key := (subject, scene.source.network)) != self._surveyed:
            self._surveyed, self.survey, self._next_look = key, None, 0.0
            session.worker.cancel("survey")
        if not (debug.data_path and debug.scoring and wanted and scene.finite):
            session.worker.cancel("survey")
            return
        while self.survey is None or self.survey.done < self.survey.total:
            title, job = f"Scoring {Path(debug.data_path).name}", remote.data.survey
            done = self.survey.done if self.survey else 0
            request = session.worker.request("survey", title, job, scene.source, *subject, done)
            if request.error:
                # The session shows why. Data that was open before comes back.
                failed = debug.data_path, debug.split
                debug.scoring, debug.open_worst = failed != self._good_data, False
                debug.data_path, debug.split = self._good_data
            if request.value is None:
                return
            self.survey, self._good_data = request.value, (debug.data_path, debug.split)
            if self.awaits_mesh(scene):
                break
        if debug.open_worst:
            # The worst so far stands in until all are scored.
            self._mesh = (worst := self.survey.rows[0]).path
            debug.open_worst = self.survey.done < self.survey.total
            session.open_subject(worst.path, worst.subject, worst.labels)

    def _follow(self) -> None:
        session, debug = self.session, self.session.state.debug
        if debug.run_path is None:
            self.history = None
            return
        job, arguments = remote.data.history, (debug.run_path, self._written(debug.run_path))
        request = session.worker.request("debug/training/run", "Reading the run", job, *arguments)
        if request.error:
            debug.run_path = self._good_run if self._good_run != debug.run_path else None
        elif request.value is not None and request.value is not self.history:
            self.history, self._good_run = request.value, debug.run_path
            if debug.follow and request.value.checkpoints:
                session.state.model = request.value.checkpoints[max(request.value.checkpoints)]

    def _written(self, run: str) -> list[int]:
        """When the run's files last changed. A new value makes a new request."""
        if run != self._looked[0] or time.monotonic() > self._looked[1] + LOOK_SECONDS:
            self._looked = run, time.monotonic()
            # A missing folder is for the job to report, and files come and go while training.
            with suppress(OSError):
                self._stamp = sorted(x.stat().st_mtime_ns for x in Path(run).iterdir())
        return self._stamp


class DebugFocus(Focus):
    """A focus that also leads to the open data set and run."""

    def __init__(self, focus: Focus, data: DebugData) -> None:
        super().__init__(focus.session, focus.scene, focus.angles, focus.theme)
        self.data, self.channel = data, focus.state.debug.channel

    @property
    def file_canvas(self) -> Canvas:
        return self.scene.own or self.scene.working

    @cached_property
    def spot(self) -> int | None:
        """The selected vertex's row in `file_canvas`, if a vertex was chosen and not a sample."""
        if self.state.vertex is None or self.state.sample is not None:
            return None
        return next(
            map(int, np.flatnonzero(self.file_canvas.file_vertex == self.state.vertex)), None
        )

    @property
    def vertex(self) -> int:
        """The file's vertex that is judged: the chosen one itself, or else the sample's."""
        if self.spot is None:
            return self.scene.vertex_of(self.sample)
        return int(self.file_canvas.file_vertex[self.spot])

    def on(self, scene: Scene) -> "DebugFocus":
        """The same selection on this scene, whatever symmetry test was run last."""
        other = DebugFocus(Focus(self.session, scene, self.angles, self.theme), self.data)
        other.symmetry_test = None
        return other
