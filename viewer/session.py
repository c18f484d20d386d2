"""Keeps the results in step with the state, through the worker. Knows nothing of the GUI."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from get_core._support.errors import InputError, with_flags
from get_core._support.factory import Factory
from viewer.experiment import Experiment
from viewer.jobs import remote
from viewer.results import Preview, Rerun, Scene, Source
from viewer.state import Pose, State
from viewer.worker import Request, Worker

BODY_MODEL, SHAPE_MODEL = "human", "parts"
"""The two models that `State.choose_model` chooses between."""
NOTICE_SECONDS = 12.0


@dataclass(frozen=True)
class Message:
    text: str
    error: bool = False
    time: float = field(default_factory=time.monotonic)

    @property
    def expired(self) -> bool:
        """An error stays until it is dismissed."""
        return not self.error and time.monotonic() > self.time + NOTICE_SECONDS


@dataclass(frozen=True)
class _Interrupted:
    """What there was, in place of a scene, when another file was opened."""

    settings: dict[str, Any]
    fresh_selection: bool
    loading: bool


class Session:
    """Change `state`, then call `update` until `busy` is false."""

    def __init__(self, state: State, worker: Worker, device: str = "auto") -> None:
        self.state, self.worker, self.device = state, worker, device
        self.scene: Scene | None = None
        self.experiment = Experiment(worker)
        self.supplied: dict[str, bytes] = {}
        """Pickled models that a script handed over, by the names that stand for them."""
        self.code: Factory | None = None
        """The function that was typed in the command, for weights that need their code."""
        self.arrays: dict[str, bytes] = {}
        """Pickled signals that a script handed over, by the mesh that they are for."""
        self.message: Message | None = None
        self.hovered: int | None = None
        """The sample under the pointer, on the surface or in a plot."""
        self.revision = 0
        """Goes up whenever a result arrives."""
        self.restored = 0
        """Goes up whenever a whole state is put in place."""
        self.switched = False
        """Whether the viewer chose the model for any shape, as the mesh is not a body."""
        self.preview: Preview | None = None
        """The mesh as its file has it, while there is no scene to show."""
        self._previewed: tuple[Path, int] | None = None
        self._interrupted: list[_Interrupted] = []
        self._refusal: Message | None = None
        """The error that led back to an interrupted load, and so outlasts it."""
        self._network = True
        self._geometry: Scene | None = None
        """A scene without the network's results, which is kept back while they are needed."""
        self._choosing = False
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
        self.switched, self._interrupted = False, []

    def open(self, kind: str, path: str) -> None:
        """Open a mesh, model or label file, also the one on screen. A new mesh starts afresh."""
        if self.scene is None and self._asked is not None and (self.opening or self.preview):
            settings = self._asked | {"choose_model": self.state.choose_model}
            self._interrupted.append(_Interrupted(settings, self._fresh_selection, self.opening))
        setattr(self.state, kind, path)
        if kind == "mesh":
            self.state.labels, self.state.flip, self._fresh_selection = None, False, True
        elif kind == "model":
            self.state.choose_model = False
        self._asked = self._refusal = None

    def cancel(self) -> None:
        """Stop opening, and keep what is on screen."""
        self.worker.cancel("open")
        self._stop_preview()
        for name, value in (self._shown or {}).items():
            setattr(self.state, name, value)
        self._asked, self._fresh_selection, self._interrupted = self.state.inputs, False, []

    def export(
        self,
        path: Path,
        on: Literal["vertices", "faces"],
        *,
        split: bool = False,
        overwrite: bool = False,
    ) -> None:
        """With the parts and borders that are on screen. `split` writes a file for each part."""
        assert self.scene is not None
        state, title, job = self.state, f"Exporting {path.name}", remote.export.export_results
        self.worker.cancel("export")
        self.worker.request(
            "export",
            title,
            job,
            self.scene.source,
            state.labels,
            path,
            on,
            split=split,
            overwrite=overwrite,
            count=state.part_count,
            refine=state.refine_borders,
        )

    def fail(self, text: str) -> None:
        self.message = Message(with_flags(text), error=True)

    def need_network(self, needed: bool) -> None:
        """While it is not needed, a mesh opens without waiting for the network's pass."""
        if needed == self._network:
            return
        self._network = needed
        if needed and self.scene is not None and not self.scene.ran:
            self.scene, self._geometry, self._asked = None, self.scene, None
        elif not needed and self._geometry is not None:
            self.scene, self._geometry = self._geometry, None
        if self.opening:
            self._asked = None

    def update(self, *, needs_record: bool = False, run_tests: bool = True) -> None:
        if self._asked != self.state.inputs:
            self._begin_opening()
        finished = self._take_preview()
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
                if request.value is None:
                    self._fall_back()
                else:
                    self._show(request.value)
                    self.cancel()
            elif request is self.worker.channels.get("export") and request.value:
                first, *rest = request.value
                more = f" and {len(rest)} more beside it" if rest else ""
                self.message = Message(f"Wrote {first}{more}")
            elif request is self.worker.channels.get("rerun"):
                self._take_rerun(request)
        if (scene := self.scene) is None or not scene.finite or self.opening:
            return
        self._follow_signals(scene, recorded=needs_record or not run_tests)
        if run_tests and scene.explorable and "rerun" not in self.worker.channels:
            self.experiment.update(self.state, scene, needs_record)

    def _take_preview(self) -> list[Request]:
        """Returns the request to open the mesh, if its file has turned out to be unreadable."""
        previewer = self.worker.previewer
        if isinstance(answer := previewer.take(), str):
            self.worker.refuse(request := self.worker.channels["open"], answer)
            return [request]
        if answer is not None:
            self.preview, self._previewed = answer, previewer.file
            self.revision += 1
            if self._fresh_selection:
                self.state.camera, self.state.pose = self.state.camera.home, Pose()
        return []

    def _fall_back(self) -> None:
        """After a failure to open: to the scene, or else to the load before, or to the preview."""
        if self.scene is not None or not (self._interrupted or self.preview):
            self.cancel()
            return
        self.worker.cancel("open")
        self.worker.previewer.close()
        if self._interrupted:
            last, self._refusal = self._interrupted.pop(), self.message
            vars(self.state).update(last.settings)
            self._asked, self._fresh_selection = self.state.inputs, last.fresh_selection
            if last.loading:
                self._begin_opening()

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
        if self.message is not None and self.message.error and self.message is not self._refusal:
            self.message = None
        self._choosing = self._may_choose()
        title = f"Opening {Path(state.mesh).name}"
        try:
            source = self._source(BODY_MODEL if self._choosing else state.model)
            other = self._source(SHAPE_MODEL) if self._choosing and not state.labels else None
        except InputError as error:
            self.fail(str(error))
            self._fall_back()
            return
        if self.scene is not None or not self.worker.background:
            self._stop_preview()
        elif source.stamps[0] == self._previewed:
            self.worker.previewer.close()
        elif source.stamps[0] != self.worker.previewer.file:
            if not self._interrupted:  # Otherwise it stays until the new file has been read.
                self.preview = self._previewed = None
            self.worker.previewer.read(source.stamps[0])
        if other is None:
            self.worker.request("open", title, remote.scene.open_scene, source, state.labels)
        else:
            self.worker.request("open", title, remote.scene.open_suited, source, other)

    def _stop_preview(self) -> None:
        self.preview = self._previewed = None
        self.worker.previewer.close()

    def _may_choose(self) -> bool:
        """Only for a mesh that the person has just opened in Explore."""
        state = self.state
        fresh = self.scene is None or self._fresh_selection
        ours = state.model in (BODY_MODEL, SHAPE_MODEL)
        return state.choose_model and fresh and ours and state.workspace == "explore"

    def _source(self, model: str) -> Source:
        state, pickled = self.state, self.supplied.get(model)
        source = Source.of(state.mesh, model, state.flip, self.device, pickled, state.overrides)
        source = replace(source, arrays=self.arrays.get(state.mesh), code=self.code)
        return replace(source, signals=state.given, geometry_only=not self._network)

    def _show(self, scene: Scene) -> None:
        state = self.state
        if self._fresh_selection:
            state.vertex = state.neighbour = state.radius = None
            if scene.source.stamps[0] != self._previewed:  # A preview may have been turned.
                state.camera, state.pose = state.camera.home, Pose()
            state.show_repairs, state.evidence_class = False, None
            state.show_warnings = state.show_notes = True
            state.exact_flow, state.part_count = False, None
        notice, model = scene.notice, scene.source.model
        if self._choosing and model == BODY_MODEL != state.model:
            why = "has labels" if scene.truth else "looks like a body"
            notice = notice or f"This mesh {why}, so the model is {BODY_MODEL} again."
        if self._choosing:
            state.model, self.switched = model, model == SHAPE_MODEL
        elif self._fresh_selection or model != SHAPE_MODEL:
            self.switched = False
        self.scene, self._shown, self.hovered, self._geometry = scene, state.inputs, None, None
        self.experiment = Experiment(self.worker)
        if notice or self.message is not self._refusal:
            self.message = Message(notice) if notice else None
        self._refusal = None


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
    heads = scene.layers[state.layer or 0].weights.shape[1]
    check("head", state.head, heads, scene.model.name, "heads")
