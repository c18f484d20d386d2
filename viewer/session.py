"""Keeps the results in step with the state, through the worker. Knows nothing of the GUI."""

import os
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from get_core.errors import InputError
from viewer.catalogue import kind_of
from viewer.debug.desk import Desk
from viewer.experiment import Experiment
from viewer.results import Scene, Source
from viewer.state import Camera, Pose, State
from viewer.worker import Worker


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
        self.desk = Desk(self)
        self.supplied: dict[str, bytes] = {}
        """Pickled models that a script handed over, by the names that stand for them."""
        self.message: Message | None = None
        self.hovered: int | None = None
        """The sample under the pointer, on the surface or in a plot."""
        self.revision = 0
        """Goes up whenever a result arrives."""
        self._asked: dict[str, Any] | None = None
        self._shown: dict[str, Any] | None = None
        self._fresh_selection = False

    @property
    def busy(self) -> bool:
        return bool(self.worker.pending) or self._asked != self.state.inputs

    @property
    def opening(self) -> bool:
        return "open" in self.worker.channels

    def fetch(self, channel: str, title: str, job: str, *arguments: Any) -> Any:
        """The result of `job(bench, source, *arguments)`, or None until it has arrived."""
        assert self.scene is not None
        return self.worker.request(channel, title, job, self.scene.source, *arguments).value

    def restore(self, state: State) -> None:
        """Put a whole state in place, and forget the tests so far. Only new files are loaded."""
        self.state, self.message, self._fresh_selection = state, None, False
        self.experiment, self.desk = Experiment(self.worker), Desk(self)

    def open(self, kind: str, path: str) -> None:
        """Open a mesh, model or label file, also the one on screen. A new mesh starts afresh."""
        setattr(self.state, kind, path)
        if kind == "mesh":
            self.state.labels, self.state.flip, self._fresh_selection = None, False, True
            self.state.debug.open_worst = False
        self._asked = None

    def drop(self, paths: list[str]) -> None:
        """Open folders and files by their kind. The mesh clears the labels, so it goes first."""
        files = {}
        for path in paths:
            if os.path.isdir(path):
                files["run" if os.path.isfile(Path(path, "run.json")) else "data"] = path
            else:
                files[kind_of(path)] = path
        for kind, begin in (("run", self.desk.open_run), ("data", self.desk.open_data)):
            if kind in files:
                self.state.workspace = "debug"
                begin(files[kind])
        for kind in ("mesh", "model", "labels"):
            if kind in files:
                self.open(kind, files[kind])

    def cancel(self) -> None:
        """Stop opening, and keep what is on screen."""
        self.worker.cancel("open")
        for name, value in (self._shown or {}).items():
            setattr(self.state, name, value)
        self._asked, self._fresh_selection = self.state.inputs, False

    def export(self, path: Path, on: str) -> None:
        self.worker.cancel("export")
        job = "viewer.jobs.export:export_results"
        self.fetch("export", f"Exporting {path.name}", job, self.state.labels, path, on)

    def fail(self, text: str) -> None:
        self.message = Message(text, error=True)

    def update(self, *, needs_record: bool = False) -> None:
        if self._asked != self.state.inputs:
            self._begin_opening()
        finished = self.worker.poll()
        if self.worker.crash:
            self.fail(f"{self.worker.crash}. A new one takes over, and the scene is kept.")
            self.worker.crash = None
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
        if self.scene is not None and not self.opening:
            if not (self.scene.finite and self.scene.layers):
                self._confine(self.scene)
            if self.state.workspace != "debug":
                self.experiment.update(self.state, self.scene, needs_record)
        self.desk.update()

    def _confine(self, scene: Scene) -> None:
        """Only the debugging workspace can show a model with no finite output or no attention."""
        if self.state.workspace != "debug":
            self.state.workspace, self.state.debug.tool = "debug", "diagnose"
            lack = "attention layers" if scene.finite else "finite output"
            self.message = Message(f"{scene.model.name} has no {lack}, so it can only be debugged.")

    def _begin_opening(self) -> None:
        state, self._asked = self.state, self.state.inputs
        self.worker.cancel("open")
        pickled = self.supplied.get(state.model)
        try:
            source = Source.of(
                state.mesh, state.model, state.flip, self.device, pickled, state.overrides
            )
        except InputError as error:
            self.fail(str(error))
            self.cancel()
            return
        job = "viewer.jobs.scene:open_scene"
        self.worker.request("open", f"Opening {Path(state.mesh).name}", job, source, state.labels)

    def _show(self, scene: Scene) -> None:
        state = self.state
        if self._fresh_selection:
            state.vertex = state.neighbour = state.radius = None
            state.camera = replace(Camera(), up=state.camera.up)
            state.pose, state.show_repairs, state.evidence_class = Pose(), False, None
            state.show_warnings = state.show_notes = True
        if not scene.finite and state.debug.tool != "training":
            state.debug.tool = "diagnose"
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
