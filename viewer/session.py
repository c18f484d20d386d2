"""Keeps the results in step with the state, through the worker. Knows nothing of the GUI."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from get_core.errors import InputError
from viewer.experiment import Experiment
from viewer.jobs import remote
from viewer.results import Rerun, Scene, Source
from viewer.state import Camera, Pose, State
from viewer.worker import Request, Worker


@dataclass(frozen=True)
class Message:
    text: str
    error: bool = False
    time: float = field(default_factory=time.monotonic)


class Session:
    """Change `state`, then call `update` until `busy` is false."""

    def __init__(self, state: State, worker: Worker, device: str = "auto") -> None:
        self.state, self.worker, self.device = state, worker, device
        self.scene: Scene | None = None
        self.experiment = Experiment(worker)
        self.supplied: dict[str, bytes] = {}
        """Pickled models that a script handed over, by the names that stand for them."""
        self.arrays: dict[str, bytes] = {}
        """Pickled signals that a script handed over, by the mesh that they are for."""
        self.message: Message | None = None
        self.hovered: int | None = None
        """The sample under the pointer, on the surface or in a plot."""
        self.revision = 0
        """Goes up whenever a result arrives."""
        self.restored = 0
        """Goes up whenever a whole state is put in place."""
        self._asked: dict[str, Any] | None = None
        self._shown: dict[str, Any] | None = None
        self._fresh_selection = False

    @property
    def busy(self) -> bool:
        return bool(self.worker.pending) or self._asked != self.state.inputs

    @property
    def opening(self) -> bool:
        return "open" in self.worker.channels

    def restore(self, state: State) -> None:
        """Put a whole state in place, and forget the tests so far. Only new files are loaded."""
        self.state, self.message, self._fresh_selection = state, None, False
        self.experiment, self.restored = Experiment(self.worker), self.restored + 1

    def open(self, kind: str, path: str) -> None:
        """Open a mesh, model or label file, also the one on screen. A new mesh starts afresh."""
        setattr(self.state, kind, path)
        if kind == "mesh":
            self.state.labels, self.state.flip, self._fresh_selection = None, False, True
        self._asked = None

    def cancel(self) -> None:
        """Stop opening, and keep what is on screen."""
        self.worker.cancel("open")
        for name, value in (self._shown or {}).items():
            setattr(self.state, name, value)
        self._asked, self._fresh_selection = self.state.inputs, False

    def export(self, path: Path, on: Literal["vertices", "faces"]) -> None:
        assert self.scene is not None
        self.worker.cancel("export")
        title, job = f"Exporting {path.name}", remote.export.export_results
        self.worker.request("export", title, job, self.scene.source, self.state.labels, path, on)

    def fail(self, text: str) -> None:
        self.message = Message(text, error=True)

    def update(self, *, needs_record: bool = False, run_tests: bool = True) -> None:
        if self._asked != self.state.inputs:
            self._begin_opening()
        finished = []
        for worker in (self.worker, self.worker.aside):
            finished += worker.poll()
            if worker.crash:
                self.fail(f"{worker.crash}. A new one takes over, and the scene is kept.")
                worker.crash = None
        for request in finished:
            self.revision += 1
            if request.error:
                self.fail(request.error)
            if request is self.worker.channels.get("open"):
                if request.value is not None:
                    self._show(request.value)
                self.cancel()
            elif request is self.worker.channels.get("export") and request.value:
                self.message = Message(f"Wrote {request.value}")
            elif request is self.worker.channels.get("rerun"):
                self._take_rerun(request)
        if (scene := self.scene) is None or not scene.finite or self.opening:
            return
        self._follow_signals(scene, recorded=needs_record or not run_tests)
        if run_tests and scene.explorable and "rerun" not in self.worker.channels:
            self.experiment.update(self.state, scene, needs_record)

    def _follow_signals(self, scene: Scene, *, recorded: bool) -> None:
        """A running pass is left to finish, or nothing would arrive while the wind is dragged."""
        given, exact = self.state.given, self.state.exact_flow and scene.model.ideal_flow
        current = (given, exact) == (scene.source.signals, scene.values.exact)
        if "rerun" in self.worker.channels or (current and (scene.recorded or not recorded)):
            return
        title = "Solving for the flow" if exact > scene.values.exact else "Running the network"
        source = replace(scene.source, signals=given)
        labels = scene.truth.path if scene.truth else None
        self.worker.request("rerun", title, remote.scene.rerun, source, labels, exact, recorded)

    def _take_rerun(self, request: Request[Rerun]) -> None:
        """After a failure, the inputs that are on screen come back."""
        assert self.scene is not None
        self.worker.cancel("rerun")
        if request.value is None:
            self.state.signals = {name: list(x) for name, x in self.scene.source.signals}
            self.state.exact_flow = self.scene.values.exact
            return
        if request.value.source != self.scene.source:
            self.experiment = Experiment(self.worker)
        self.scene = self.scene.after(request.value)

    def _begin_opening(self) -> None:
        state, self._asked = self.state, self.state.inputs
        self.worker.cancel("open")
        self.worker.cancel("rerun")
        pickled = self.supplied.get(state.model)
        try:
            source = Source.of(
                state.mesh, state.model, state.flip, self.device, pickled, state.overrides
            )
        except InputError as error:
            self.fail(str(error))
            self.cancel()
            return
        source = replace(source, signals=state.given, arrays=self.arrays.get(state.mesh))
        job = remote.scene.open_scene
        self.worker.request("open", f"Opening {Path(state.mesh).name}", job, source, state.labels)

    def _show(self, scene: Scene) -> None:
        state = self.state
        if self._fresh_selection:
            state.vertex = state.neighbour = state.radius = None
            state.camera = replace(Camera(), up=state.camera.up)
            state.pose, state.show_repairs, state.evidence_class = Pose(), False, None
            state.show_warnings = state.show_notes = True
            state.exact_flow = False
        self.scene, self._shown, self.hovered = scene, state.inputs, None
        self.experiment = Experiment(self.worker)
        self.message = Message(scene.notice) if scene.notice else None


def check_selection(state: State, scene: Scene) -> None:
    """Refuse a vertex, layer or head that the scene does not have."""

    def check(name: str, value: int | None, count: int, owner: str, plural: str) -> None:
        if value is not None and not 0 <= value < count:
            raise InputError(
                f"{name} {value} is out of range: {owner} has {plural} 0 to {count - 1}"
            )

    check("vertex", state.vertex, len(scene.sample_of), scene.name, "vertices")
    if not scene.layers:
        return
    check("layer", state.layer, len(scene.layers), scene.model.name, "layers")
    heads = scene.layers[state.layer].weights.shape[1]
    check("head", state.head, heads, scene.model.name, "heads")
