"""What the worker keeps between jobs: meshes, models and solvers, rebuilt on demand."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from scipy.sparse import eye_array
from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core._support.shipped import locate
from get_core._support.symmetries import Motion
from get_core.analysis.ideal_flow import IdealFlow, flow_over
from get_core.analysis.prediction import predict, run_model
from get_core.analysis.recording import LayerTrace, Trace, record
from get_core.analysis.replay import Replay
from get_core.debug.subject import attention_layers
from get_core.geometry import Geometry, Graph, GraphSettings, prepare
from get_core.geometry.single_source import SingleSource
from get_core.mesh import Mesh, load_mesh
from get_core.nn import Model
from get_core.nn.models.wrapping import group_order
from get_core.tasks import Prediction
from viewer.jobs.inputs import given_signals
from viewer.jobs.own_mesh import under_skin
from viewer.jobs.own_model import own_model, stored_model
from viewer.jobs.streamlines import Tracer
from viewer.results import Canvas, Source
from viewer.state import Given, Overrides

LARGE_FILE = 2_000_000
"""Bytes. Reading and preparing such a mesh can take longer than starting a new worker."""


@dataclass(eq=False)
class Loaded:
    """A model on a mesh, with its output before any change of pose."""

    model: Model
    geometry: Geometry
    own_settings: GraphSettings
    """The model's, before the user's overrides went into its config."""
    signals: Given = ()
    others: dict[tuple, "Loaded"] = field(default_factory=dict)
    traces: dict[tuple, Trace] = field(default_factory=dict)

    @property
    def subject(self) -> nn.Module:
        return self.model.network

    @cached_property
    def prediction(self) -> Prediction:
        """Not from `predict`, which refuses NaN: such a model has to open, to be diagnosed."""
        return run_model(self.model, self.geometry)

    @property
    def order(self) -> int:
        """Never that of a module without regular fields, as turns by 360° would test nothing."""
        own = 1 if self.subject is self.model else group_order(self.subject)
        return own if own > 1 else self.model.config.order

    def attention(self, graph: Graph) -> list[LayerTrace]:
        """A model without any is spared the pass."""
        return record(self.subject, graph).layers if attention_layers(self.subject) else []

    @cached_property
    def own(self) -> Canvas | None:
        return under_skin(self.geometry)

    @cached_property
    def working(self) -> Canvas:
        surface = self.geometry.surface
        return Canvas(
            surface.vertices, surface.faces, surface.file_vertex, self.geometry.sampled.lift
        )

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.model, self.geometry.graph)

    @cached_property
    def solver(self) -> SingleSource:
        return SingleSource(self.geometry.surface, self.geometry.sampled.frames)

    @cached_property
    def tracer(self) -> Tracer:
        surface = self.geometry.surface
        return Tracer(surface.vertices, surface.faces, self.geometry.sampled.samples)

    @cached_property
    def flow(self) -> IdealFlow:
        """At the working vertices, which a skin has many more of than its file."""
        surface = self.geometry.surface
        return flow_over(replace(surface, to_file=eye_array(len(surface.vertices), format="csr")))

    @cached_property
    def without_transport(self) -> "Loaded":
        """The same weights, with coordinates copied from one frame to the next."""
        model = deepcopy(self.model)
        for module in model.modules():
            if isinstance(getattr(module, "transport", None), str):
                vars(module)["transport"] = "none"
        return Loaded(model, self.geometry, self.own_settings)

    def moved(self, motion: Motion) -> Prediction:
        """From a real pass on the moved graph."""
        config = self.model.config
        if config.detail or config.targets or config.reads == "mesh":
            return run_model(self.model, self.geometry, motion)
        return replace(self.prediction, sample_logits=self.replay(*motion).astype(float))

    def read(self, source: Source) -> None:
        """Run again with the source's inputs, and forget what came of the last."""
        given = given_signals(source, self.model.config, self.geometry.mesh)
        geometry = replace(self.geometry, inputs=None).with_inputs(
            self.model.config.input_spec, given
        )
        self.prediction = run_model(self.model, geometry)
        self.geometry, self.signals = geometry, source.signals
        self.others, self.traces = {}, {}
        for name in ("replay", "without_transport"):
            vars(self).pop(name, None)


class Store:
    def __init__(self) -> None:
        self.progress: Progress = silent
        """Reports on the running job, and raises if that has been cancelled."""
        self.lengthy: Callable[[bool], None] = lambda _: None
        """Says whether the running job, if cancelled, is better killed than waited for."""
        self._loaded: dict[Source, Loaded] = {}

    def load(self, source: Source) -> Loaded:
        """The last two are kept: the scene on screen, and the one that may replace it."""
        key = replace(source, signals=(), geometry_only=False)
        loaded = self._loaded.pop(key, None) or self._build(source)
        self._loaded = dict([*self._loaded.items(), (key, loaded)][-2:])
        if loaded.signals != source.signals:
            loaded.read(source)
        # Now, as a job may go on to change the model.
        if not source.geometry_only and "prediction" not in vars(loaded):
            self.progress("Running the network", 0.0)
            loaded.prediction = run_model(loaded.model, loaded.geometry)
        return loaded

    def other_model(self, source: Source, name: str, overrides: Overrides) -> Loaded:
        """Another model on the same mesh."""
        loaded = self.load(source)
        path = locate("model", name)
        key = name, path.stat().st_mtime_ns, overrides
        if key not in loaded.others:
            model = stored_model(source, name)
            own_settings = _override(model, overrides)
            try:
                prediction = predict(model, self._read(source, model, loaded.geometry.mesh))
            except InputError as error:
                raise InputError(f"{path.name} on {error}") from error
            loaded.others[key] = Loaded(model, prediction.geometry, own_settings)
            loaded.others[key].prediction = prediction
        return loaded.others[key]

    def _build(self, source: Source) -> Loaded:
        now = Source.of(source.mesh, source.model, source.flip, source.device, source.pickled)
        if now.stamps != source.stamps:
            raise InputError(f"{source.mesh} or {source.model} has changed on disk; open it again")
        self.progress("Loading the model", 0.0)
        if source.pickled is None:
            model = stored_model(source, source.model)
            mesh = self._mesh(source)
        else:
            mesh = self._mesh(source)
            model = own_model(source, mesh, partial(self._geometry, source, mesh))
        own_settings = _override(model, source.overrides)
        return Loaded(model, self._read(source, model, mesh), own_settings, source.signals)

    def _read(self, source: Source, model: Model, mesh: Mesh) -> Geometry:
        """The mesh as this model wants it. A missing signal is told before the long work."""
        given = given_signals(source, model.config, mesh)
        geometry = self._geometry(source, mesh, model.config.graph_settings)
        return geometry.with_inputs(model.config.input_spec, given)

    def _known(self, source: Source) -> list[Geometry]:
        files, loaded = (source.stamps[0], source.subject), self._loaded.items()
        return [x.geometry for other, x in loaded if (other.stamps[0], other.subject) == files]

    def _mesh(self, source: Source) -> Mesh:
        if known := self._known(source):
            return known[0].mesh
        self.lengthy(source.stamps[0][0].stat().st_size > LARGE_FILE)
        mesh = load_mesh(source.mesh, progress=self.progress)
        if source.subject is None:
            return mesh
        # As `Example.load` has it: signals are looked for under the name of the mesh's path.
        return replace(mesh, name=source.subject[0].name, path=source.subject[0].absolute())

    def _geometry(self, source: Source, mesh: Mesh, settings: GraphSettings) -> Geometry:
        """With no signals on it. Nothing that is loaded is made again."""
        for geometry in self._known(source):
            if (geometry.settings, geometry.flip) == (settings, source.flip):
                return replace(geometry, inputs=None)
        return prepare(mesh, settings, flip=source.flip, progress=self.progress)


def _override(model: Model, overrides: Overrides) -> GraphSettings:
    """Put the overrides into the config, so that every job follows them. Returns what was there."""
    own_settings = model.config.graph_settings
    chosen: dict[str, Any] = dict(overrides)
    if chosen:
        model.config = replace(model.config, **chosen)
    return own_settings
