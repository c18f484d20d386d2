"""Keeps the open data set and training run in step with the state. Knows nothing of the GUI."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.debug.results import Answer, Field, History, Row, Survey
from viewer.debug.state import ToolName
from viewer.experiment import reset
from viewer.results import Scene

if TYPE_CHECKING:
    from viewer.session import Session

LOOK_SECONDS = 0.5
"""Between two looks at a run's folder."""


class Desk:
    """A tool's channels are named `debug/TOOL/...`, so that leaving the tool stops its work."""

    def __init__(self, session: "Session") -> None:
        self.session = session
        self.survey: Survey | None = None
        self.history: History | None = None
        self.kept: dict[tuple, Field] = {}
        """The last field that was shown, by its scene, edits, module and number."""
        self._tool: ToolName | None = None
        self._opened = time.monotonic()
        self._surveyed: tuple | None = None
        self._good_data: tuple = None, None
        self._good_run: str | None = None
        self._looked, self._stamp = ("", 0.0), [0]

    def update(self) -> None:
        session, state = self.session, self.session.state
        tool = state.debug.tool if state.workspace == "debug" else None
        if self._tool == "features" and tool != "features":
            reset(state)  # The other tools would not show that the frames are turned.
        self._tool = tool
        self._cancel_abandoned()
        if tool == "training":
            self._follow()
        if tool and session.scene is not None and not session.opening:
            self._score(session.scene, tool == "find" or state.debug.open_worst)

    def row(self, scene: Scene) -> Row | None:
        """The scene's mesh, if it is one of the data set's."""
        rows = self.survey.rows if self.survey else []
        return next((row for row in rows if row.path == scene.source.mesh), None)

    def answer(self, scene: Scene) -> Answer:
        if scene.model.classifier:
            return next(iter(row.cells))[0] if (row := self.row(scene)) else None
        return scene.truth.path if scene.truth else None

    def open_data(self, path: str) -> None:
        debug = self.session.state.debug
        debug.data_path, debug.split, debug.cell = path, None, None
        debug.tool, debug.scoring, debug.open_worst = "find", True, True
        self._opened = time.monotonic()

    def open_run(self, path: str) -> None:
        debug = self.session.state.debug
        debug.tool, debug.run_path, debug.follow = "training", path, True
        self.session.worker.cancel("debug/training/run")

    def _cancel_abandoned(self) -> None:
        """The unfinished work of a tool, a lesson's step or a sweep that has been left."""
        state, worker = self.session.state, self.session.worker
        wanted = [f"debug/{self._tool}/"]
        if state.workspace == "lesson":
            wanted.append(state.lesson.channel)
        if state.plot == "sweep":
            wanted.append("sweep")
        for channel, request in list(worker.channels.items()):
            owned = channel.startswith(("debug/", "lesson/", "sweep"))
            if owned and not channel.startswith(tuple(wanted)) and not request.done:
                worker.cancel(channel)

    def _score(self, scene: Scene, wanted: bool) -> None:
        """A few meshes a job, so that the list fills in and other jobs get their turn."""
        session, debug = self.session, self.session.state.debug
        subject = (debug.data_path, debug.ignore_label, self._opened), debug.split
        if (key := (subject, scene.source.network)) != self._surveyed:
            self._surveyed, self.survey = key, None
            session.worker.cancel("survey")
        if not (debug.data_path and debug.scoring and wanted and scene.finite):
            session.worker.cancel("survey")
            return
        while self.survey is None or self.survey.done < self.survey.total:
            title, job = f"Scoring {Path(debug.data_path).name}", "viewer.jobs.data:survey"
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
        if debug.open_worst:
            session.open("mesh", self.survey.rows[0].path)

    def _follow(self) -> None:
        session, debug = self.session, self.session.state.debug
        if debug.run_path is None:
            self.history = None
            return
        arguments = "viewer.jobs.data:history", debug.run_path, self._written(debug.run_path)
        request = session.worker.request("debug/training/run", "Reading the run", *arguments)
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
