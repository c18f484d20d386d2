"""What the worker keeps between jobs: meshes, models and solvers, rebuilt on demand."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from torch import nn

from get_core.analysis.prediction import infer, predict
from get_core.analysis.recording import Trace
from get_core.analysis.replay import Replay
from get_core.debug.equivariance import group_order
from get_core.errors import InputError
from get_core.geometry import Geometry, GraphSettings, prepare
from get_core.geometry.single_source import SingleSource
from get_core.mesh import load_mesh
from get_core.nn import Model, as_model, load_model
from get_core.progress import Progress, silent
from get_core.shipped import locate
from get_core.tasks import Prediction
from viewer.jobs.own_mesh import under_skin
from viewer.results import Canvas, Source
from viewer.state import Overrides

LARGE_FILE = 2_000_000
"""Bytes. Reading and preparing such a mesh can take longer than starting a new worker."""


@dataclass(eq=False)
class Loaded:
    """A model on a mesh, with its output before any change of pose."""

    model: Model
    prediction: Prediction
    own_settings: GraphSettings
    """The model's, before the user's overrides went into its config."""
    others: dict[tuple, "Loaded"] = field(default_factory=dict)
    traces: dict[tuple, Trace] = field(default_factory=dict)

    @property
    def subject(self) -> nn.Module:
        return self.model.network

    @property
    def geometry(self) -> Geometry:
        return self.prediction.geometry

    @property
    def order(self) -> int:
        return self.model.config.order if self.subject is self.model else group_order(self.subject)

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


class Store:
    def __init__(self) -> None:
        self.progress: Progress = silent
        """Reports on the running job, and raises if that has been cancelled."""
        self.lengthy: Callable[[bool], None] = lambda _: None
        """Says whether the running job, if cancelled, is better killed than waited for."""
        self._loaded: dict[Source, Loaded] = {}

    def load(self, source: Source) -> Loaded:
        """The last two are kept: the scene on screen, and the one that may replace it."""
        loaded = self._loaded.pop(source, None) or self._build(source)
        self._loaded = dict([*self._loaded.items(), (source, loaded)][-2:])
        return loaded

    def beside(self, source: Source, name: str, overrides: Overrides) -> Loaded:
        """Another model on the same mesh."""
        loaded = self.load(source)
        path = locate("model", name)
        key = name, path.stat().st_mtime_ns, overrides
        if key not in loaded.others:
            model = load_model(name, device=source.device)
            own_settings = _override(model, overrides)
            try:
                prediction = predict(model, self._geometry(source, model), progress=self.progress)
            except InputError as error:
                raise InputError(f"{path.name} on {error}") from error
            loaded.others[key] = Loaded(model, prediction, own_settings)
        return loaded.others[key]

    def _build(self, source: Source) -> Loaded:
        now = Source.of(source.mesh, source.model, source.flip, source.device, source.pickled)
        if now.stamps != source.stamps:
            raise InputError(f"{source.mesh} or {source.model} has changed on disk; open it again")
        self.progress("Loading the model", 0.0)
        if source.pickled is None:
            model = load_model(source.model, device=source.device)
        else:
            subject, options = pickle.loads(source.pickled)
            model = as_model(subject, **options)
        own_settings = _override(model, source.overrides)
        geometry = self._geometry(source, model)
        self.progress("Running the network", 0.0)
        # Not `predict`, which refuses NaN: such a model has to open, to be diagnosed.
        prediction = Prediction(
            geometry, model.config, infer(model, geometry.graph), model.familiar
        )
        return Loaded(model, prediction, own_settings)

    def _geometry(self, source: Source, model: Model) -> Geometry:
        """The source's mesh as this model wants it. Nothing that is loaded is made again."""
        settings, file = model.config.graph_settings, source.stamps[0]
        known = [x.geometry for other, x in self._loaded.items() if other.stamps[0] == file]
        for geometry in known:
            if (geometry.settings, geometry.flip) == (settings, source.flip):
                return geometry
        if not known:
            self.lengthy(file[0].stat().st_size > LARGE_FILE)
        mesh = known[0].mesh if known else load_mesh(source.mesh, progress=self.progress)
        return prepare(mesh, settings, flip=source.flip, progress=self.progress)


def _override(model: Model, overrides: Overrides) -> GraphSettings:
    """Put the overrides into the config, so that every job follows them. Returns what was there."""
    own_settings = model.config.graph_settings
    chosen: dict[str, Any] = dict(overrides)
    if chosen:
        model.config = replace(model.config, **chosen)
    return own_settings
