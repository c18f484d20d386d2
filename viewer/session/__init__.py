"""Keeps the results in step with the state, through the worker. Knows nothing of the GUI.

`loading.py` lists the phases that a session goes through, and what moves it between them.
"""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from get_core._support.errors import InputError, with_flags
from get_core._support.factory import Factory
from viewer.experiment import Experiment
from viewer.jobs import remote
from viewer.results import Preview, Rerun, Scene, Source
from viewer.results.front import home_camera
from viewer.results.scene import lack_of
from viewer.session.loading import Interrupted, Load, Opened, Phase, inputs_of, put_back
from viewer.session.message import Message as Message
from viewer.session.preview import KeptPreview
from viewer.state import Pose, State
from viewer.worker import Request, Worker

BODY_MODEL, SHAPE_MODEL = "human", "parts"
"""The two models that `State.choose_model` chooses between."""


class Session:
    """Change `state`, then call `update` until `busy` is false."""

    def __init__(self, state: State, worker: Worker, device: str = "auto") -> None:
        self.state, self.worker, self.device = state, worker, device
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
        self.meshes_opened = 0
        """Goes up whenever a mesh that the person has opened is on screen."""
        self.switched = False
        """Whether the viewer chose the model for any shape, as the mesh is not a body."""
        self._load = Load()
        self._opened: Opened | None = None
        self._preview = KeptPreview(worker.previewer)
        self._needs_network = True

    @property
    def scene(self) -> Scene | None:
        """One that lacks the network's results is kept back while those are needed."""
        if self._opened is None or (self._needs_network and not self._opened.scene.ran):
            return None
        return self._opened.scene

    @property
    def preview(self) -> Preview | None:
        """The mesh as its file has it, while there is no scene to show."""
        return self._preview.mesh

    @property
    def phase(self) -> Phase:
        return self._load.phase if self._load.inputs == inputs_of(self.state) else Phase.DUE

    @property
    def busy(self) -> bool:
        return bool(self.worker.pending) or self.phase is Phase.DUE

    @property
    def opening(self) -> bool:
        """Whether the worker has a request to open files, even one that is about to be replaced."""
        return "open" in self.worker.channels

    def restore(self, state: State) -> None:
        """Put a whole state in place, and forget the tests so far. Only new files are loaded."""
        self.state, self.message, self.switched = state, None, False
        self.experiment, self.restored = Experiment(self.worker), self.restored + 1
        self._load = replace(self._load, new_mesh=False, interrupted=None)

    def open(self, kind: str, path: str) -> None:
        """Open a mesh, model or label file, also the one on screen. A new mesh starts afresh."""
        load, interrupted = self._load, self._load.interrupted
        if self.scene is None and load.phase in (Phase.OPENING, Phase.PREVIEW_ONLY):
            interrupted = Interrupted(load, self.state.choose_model)
        setattr(self.state, kind, path)
        if kind == "mesh":
            self.state.labels, self.state.flip = None, False
            self.state.debug.set_subject(path, None)
        elif kind == "model":
            self.state.choose_model = False
        new_mesh = load.new_mesh or kind == "mesh"
        self._load = Load(Phase.DUE, new_mesh=new_mesh, interrupted=interrupted)

    def open_subject(self, mesh: str, subject: str | None, labels: str | None) -> None:
        """Open a mesh with these labels, and the signals of a subject if many share it."""
        self.open("mesh", mesh)
        self.state.labels = labels
        self.state.debug.set_subject(mesh, subject)

    def cancel(self) -> None:
        """Stop opening, and keep what is on screen."""
        self.worker.cancel("open")
        self._preview.clear()
        if self._opened is not None:
            put_back(self.state, self._opened.inputs)
        self._load = Load(Phase.EMPTY if self.scene is None else Phase.SHOWN, inputs_of(self.state))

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
        if needed == self._needs_network:
            return
        before, self._needs_network = self.scene, needed
        if self.opening or (before is not None and self.scene is None):
            self._load = replace(self._load, phase=Phase.DUE)
        elif self.scene is not None and self._load.phase is not Phase.DUE:
            self._load = replace(self._load, phase=Phase.SHOWN)

    def update(self, *, needs_record: bool = False, run_tests: bool = True) -> None:
        if self.phase is Phase.DUE:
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
            elif request is self.worker.channels.get("export") and request.value:
                first, *rest = request.value
                more = f" and {len(rest)} more beside it" if rest else ""
                self.message = Message(f"Wrote {first}{more}")
            elif request is self.worker.channels.get("rerun"):
                self._take_rerun(request)
        if self.phase is not Phase.SHOWN or (scene := self.scene) is None or not scene.finite:
            return
        self._follow_signals(scene, recorded=needs_record or not run_tests)
        if obstacle := lack_of(scene, "A gauge test"):
            self._keep_to_rotations(obstacle)
        if run_tests and "rerun" not in self.worker.channels:
            self.experiment.update(self.state, scene, needs_record)

    def _keep_to_rotations(self, obstacle: str) -> None:
        """A network that reads no frames would pass any turn of them, with nothing tested."""
        state, last = self.state, self.experiment.trial
        state.shuffle, state.rotate_with_gauge, state.plot = "rotation", False, "time"
        if state.pose.regauges:
            state.pose = last.pose if last else Pose(seed=state.pose.seed)
            self.message = Message(obstacle)

    def _take_preview(self) -> list[Request]:
        """Returns the request to open the mesh, if its file has turned out to be unreadable."""
        if isinstance(answer := self._preview.take(), str):
            self.worker.refuse(request := self.worker.channels["open"], answer)
            return [request]
        if answer is not None:
            self.revision += 1
            self._face(answer, afresh=self._load.new_mesh)
        return []

    def _face(self, mesh: Scene | Preview, *, afresh: bool) -> None:
        state = self.state
        if afresh or state.choose_camera:
            state.camera, state.choose_camera = home_camera(mesh, state.camera.up), False
        if afresh:
            state.pose = Pose()

    def _fall_back(self) -> None:
        """After a failure to open: to the scene, or else to the load before, or to the preview."""
        earlier = self._load.interrupted
        if self.scene is not None or not (earlier or self.preview):
            self.cancel()
            return
        self.worker.cancel("open")
        self.worker.previewer.close()
        if earlier is None:
            self._load = replace(self._load, phase=Phase.PREVIEW_ONLY)
            return
        put_back(self.state, earlier.load.inputs)
        self.state.choose_model = earlier.choose_model
        self._load = replace(earlier.load, refusal=self.message)
        if self._load.phase is Phase.OPENING:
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
        assert self._opened is not None
        scene = self._opened.scene
        self.worker.cancel("rerun")
        if request.value is None:
            self.state.signals = {name: list(x) for name, x in scene.source.signals}
            self.state.exact_flow = scene.values.exact
            return
        if request.value.source != scene.source:
            self.experiment = Experiment(self.worker)
        self._opened = replace(self._opened, scene=scene.after(request.value))

    def _begin_opening(self) -> None:
        state, choosing = self.state, self._may_choose()
        load = replace(self._load, phase=Phase.OPENING, inputs=inputs_of(state), choosing=choosing)
        self._load = load
        self.worker.cancel("open")
        self.worker.cancel("rerun")
        if self.message is not None and self.message.error and self.message is not load.refusal:
            self.message = None
        title = f"Opening {Path(state.mesh).name}"
        try:
            source = self._source(BODY_MODEL if choosing else state.model)
            other = self._source(SHAPE_MODEL) if choosing and not state.labels else None
        except InputError as error:
            self.fail(str(error))
            self._fall_back()
            return
        if self.scene is not None or not self.worker.background:
            self._preview.clear()
        else:
            self._preview.read(source.stamps[0], keep=load.interrupted is not None)
        if other is None:
            self.worker.request("open", title, remote.scene.open_scene, source, state.labels)
        else:
            self.worker.request("open", title, remote.scene.open_suited, source, other)

    def _may_choose(self) -> bool:
        """Only for a mesh that the person has just opened in Explore."""
        state = self.state
        fresh = self.scene is None or self._load.new_mesh
        ours = state.model in (BODY_MODEL, SHAPE_MODEL)
        return state.choose_model and fresh and ours and state.workspace == "explore"

    def _source(self, model: str) -> Source:
        state, pickled = self.state, self.supplied.get(model)
        source = Source.of(state.mesh, model, state.flip, self.device, pickled, state.overrides)
        source = replace(source, arrays=self.arrays.get(state.mesh), code=self.code)
        if subject := state.debug.subject_on(state.mesh):
            if not (path := Path(subject)).is_file():
                raise InputError(f"{subject}: no such file")
            source = replace(source, subject=(path, path.stat().st_mtime_ns))
        return replace(source, signals=state.given, geometry_only=not self._needs_network)

    def _show(self, scene: Scene) -> None:
        state, load = self.state, self._load
        # A preview may have been turned.
        self._face(scene, afresh=load.new_mesh and scene.source.stamps[0] != self._preview.file)
        if load.new_mesh:
            self.meshes_opened += 1
            state.vertex = state.neighbour = state.radius = None
            state.show_repairs, state.evidence_class = False, None
            state.show_warnings, state.show_notes = True, False
            state.exact_flow, state.part_count = False, None
        notice, model = scene.notice, scene.source.model
        if load.choosing and model == BODY_MODEL != state.model:
            why = "has labels" if scene.truth else "looks like a body"
            notice = notice or f"This mesh {why}, so the model is {BODY_MODEL} again."
        if load.choosing:
            state.model, self.switched = model, model == SHAPE_MODEL
        elif load.new_mesh or model != SHAPE_MODEL:
            self.switched = False
        self._opened, self.hovered = Opened(scene, inputs_of(state)), None
        self.experiment = Experiment(self.worker)
        if notice or self.message is not load.refusal:
            self.message = Message(notice) if notice else None
        self.cancel()  # What is on screen now is the new scene.
