"""What the worker keeps between jobs: meshes, models and solvers, rebuilt on demand."""

from dataclasses import dataclass, field
from functools import cached_property

from get_core.analysis.prediction import Prediction, geometry_for, predict
from get_core.analysis.replay import Replay
from get_core.errors import InputError
from get_core.geometry import Geometry, prepare
from get_core.geometry.single_source import SingleSource
from get_core.mesh import load_mesh
from get_core.nn import Model, load_model
from get_core.progress import Progress, silent
from viewer.results import Source


@dataclass(eq=False)
class Loaded:
    """A model on a mesh, with its output before any change of pose."""

    model: Model
    prediction: Prediction
    others: dict[str, "Loaded"] = field(default_factory=dict)

    @property
    def geometry(self) -> Geometry:
        return self.prediction.geometry

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.model, self.geometry.graph)

    @cached_property
    def solver(self) -> SingleSource:
        return SingleSource(self.geometry.surface, self.geometry.sampled.frames)


class Bench:
    def __init__(self) -> None:
        self.progress: Progress = silent
        """Reports on the running job, and raises if that has been cancelled."""
        self._loaded: dict[Source, Loaded] = {}

    def load(self, source: Source) -> Loaded:
        """The last two are kept: the scene on screen, and the one that may replace it."""
        loaded = self._loaded.pop(source, None) or self._build(source)
        self._loaded = dict([*self._loaded.items(), (source, loaded)][-2:])
        return loaded

    def beside(self, source: Source, name: str) -> Loaded:
        """Another model on the same mesh."""
        loaded = self.load(source)
        if name not in loaded.others:
            model = load_model(name, device=source.device)
            loaded.others[name] = Loaded(
                model, predict(model, loaded.geometry, progress=self.progress)
            )
        return loaded.others[name]

    def _build(self, source: Source) -> Loaded:
        if Source.of(source.mesh, source.model, source.flip, source.device) != source:
            raise InputError(f"{source.mesh} or {source.model} has changed on disk; open it again")
        self.progress("Loading the model", 0.0)
        model = load_model(source.model, device=source.device)
        known = {(x.stamps[0], x.flip): y.geometry for x, y in self._loaded.items()}
        if same := known.get((source.stamps[0], source.flip)):
            geometry = geometry_for(model, same, self.progress)
        else:
            mirrored = known.get((source.stamps[0], not source.flip))
            mesh = mirrored.mesh if mirrored else load_mesh(source.mesh, progress=self.progress)
            settings = model.config.graph_settings
            geometry = prepare(mesh, settings, flip=source.flip, progress=self.progress)
        self.progress("Running the network", 0.0)
        return Loaded(model, predict(model, geometry))
