"""Ask the workers for the surveys that the state wants. Knows nothing of the GUI."""

import time
from weakref import WeakKeyDictionary

from viewer.jobs import remote
from viewer.results import Source
from viewer.results.heads import DataOverview, Overview
from viewer.scene import Focus
from viewer.session import Session
from viewer.state import State
from viewer.worker import Request, Worker

_EACH, _DATA = "heads one by one", "heads over data"


def first_look(focus: Focus) -> Overview | None:
    """Where each head looks, and the cost of all at once. It takes two forward passes."""
    return focus.ask("heads", "Surveying the heads", remote.heads.on_mesh, *_truth(focus), False)


def _truth(focus: Focus) -> tuple[str | None, bool]:
    scene = focus.scene
    return scene.truth.path if scene.truth else None, scene.values.exact


def _long_worker(session: Session) -> Worker:
    """A picture that is being exported waits only for the first worker."""
    return session.worker.aside if session.worker.background else session.worker


class Surveys:
    """The long surveys of one session, and what the overview keeps between frames."""

    def __init__(self) -> None:
        self.mesh: Overview | None = None
        self.data: DataOverview | None = None
        self.running: Request | None = None
        self.fault = ""
        """Why the last data could not be surveyed."""
        self.pointed: tuple[str, int] | None = None
        self._opened = time.monotonic()
        self._subject: tuple | None = None
        self._source: Source | None = None

    def update(self, focus: Focus) -> None:
        heads, self.running = focus.state.heads, None
        worker = _long_worker(focus.session)
        if heads.over == "data":
            _cancel_unfinished(worker, _EACH)
            self._on_data(focus)
        else:
            _cancel_unfinished(worker, _DATA)
            self._on_mesh(focus, worker)

    def go_on(self, session: Session) -> None:
        """One mesh a job, so that the table fills in, whichever view is on screen meanwhile."""
        heads, worker = session.state.heads, _long_worker(session)
        data = heads.data_path or "", self._opened
        begun = (
            self._subject is not None
            and self._subject[0][0] == data
            and self._subject[1] == heads.split
        )
        if self._source is None or not (
            begun and heads.over == "data" and heads.data_path and heads.surveying
        ):
            _cancel_unfinished(worker, _DATA)
            return
        while self.data is None or self.data.done < self.data.total:
            arguments = self._source, data, heads.split, self.data.done if self.data else 0
            request = worker.request(_DATA, "Surveying the heads", remote.heads.on_data, *arguments)
            if request.error:
                self.fault, self.data, heads.data_path = request.error, None, None
                if heads.overview:  # It shows the fault itself, and would cover the message.
                    session.message = None
            if request.value is None:
                self.running = None if request.done else request
                return
            self.data = request.value

    def open_data(self, state: State, path: str) -> None:
        """Read afresh, as its files may have changed."""
        heads = state.heads
        heads.data_path, heads.split, heads.surveying = path, None, True
        self._opened, self.fault = time.monotonic(), ""

    def _on_mesh(self, focus: Focus, worker: Worker) -> None:
        heads, self.mesh = focus.state.heads, first_look(focus)
        if not heads.surveying or heads.over == "point":
            _cancel_unfinished(worker, _EACH)
        elif heads.overview and self.mesh is not None:
            title, arguments = "Measuring each head", (focus.scene.source, *_truth(focus))
            request = worker.request(_EACH, title, remote.heads.on_mesh, *arguments, True)
            self.mesh = request.value or self.mesh
            self.running = None if request.done else request

    def _on_data(self, focus: Focus) -> None:
        """Another model or other data restarts the survey, but another mesh does not."""
        heads, source = focus.state.heads, focus.scene.source
        data = heads.data_path or "", self._opened
        subject = data, source.network, source.signals
        if self._source is None or self._subject is None or self._subject[0] != subject:
            self._source = source
        if self._subject != (subject, heads.split):
            self._subject, self.data = (subject, heads.split), None
        self.go_on(focus.session)


def _cancel_unfinished(worker: Worker, channel: str) -> None:
    if channel in worker.channels and not worker.channels[channel].done:
        worker.cancel(channel)


_of_sessions: WeakKeyDictionary[Session, Surveys] = WeakKeyDictionary()


def surveys_of(session: Session) -> Surveys:
    """A view has no object of its own to keep them in."""
    return _of_sessions.setdefault(session, Surveys())
