"""The one selection that drives every view, worked out in the gauge that is on screen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.jobs import remote
from viewer.jobs.remote import Arguments, Result, SceneJob
from viewer.results import Canvas, Fields, Geodesic, Layer, Link, Patch, Scene
from viewer.results.front import usual_sample
from viewer.session import Session
from viewer.state import State
from viewer.theme import Theme


@dataclass(frozen=True, eq=False)
class Disc:
    """One neighbourhood, as the network reads it. The centre is among the samples."""

    centre: int
    edges: slice
    samples: np.ndarray
    log_map: np.ndarray
    transport_angle: np.ndarray
    radius: float


class Focus:
    """Made anew whenever the state, a result or the gauge on screen changes."""

    on_skin = False
    """Whether results are drawn on a skin whatever the state says."""
    channel = ""
    """That of the workspace, so that a tool's or a step's jobs are cancelled when it is left."""

    def __init__(self, session: Session, scene: Scene, angles: np.ndarray, theme: Theme) -> None:
        self.session, self.scene, self.angles, self.theme = session, scene, angles, theme
        self.symmetry_test = session.experiment.trial

    @property
    def state(self) -> State:
        return self.session.state

    @cached_property
    def canvas(self) -> Canvas:
        """What results are painted on. Geometry is always shown on the working mesh."""
        wants_skin = self.state.show_skin or self.on_skin
        return self.scene.working if wants_skin or self.scene.own is None else self.scene.own

    def select(self, sample: int) -> None:
        state = self.state
        state.vertex, state.sample, state.neighbour = self.scene.vertex_of(sample), sample, None

    def choose_neighbour(self, sample: int) -> None:
        self.state.neighbour, self.state.neighbour_sample = self.scene.vertex_of(sample), sample

    @cached_property
    def sample(self) -> int:
        scene = self.scene
        if (chosen := scene.sample_at(self.state.vertex, self.state.sample)) is not None:
            return chosen
        return usual_sample(scene, self.state.camera.up)

    @cached_property
    def axes(self) -> np.ndarray:
        """e₁ + i e₂ at each sample, so that the vector with coordinates z is Re(z̄ · axes)."""
        frames = self.scene.frames
        return (frames[:, 0] + 1j * frames[:, 1]) * np.exp(-1j * self.angles)[:, None]

    def in_space(self, samples: np.ndarray | int, coordinates: np.ndarray | complex) -> np.ndarray:
        return (np.conj(coordinates)[..., None] * self.axes[samples]).real

    def in_frame(self, sample: int, vector: np.ndarray) -> complex:
        """The coordinates of a vector's tangential part, in the frame on screen."""
        return complex(self.axes[sample] @ vector)

    def turn_on_screen(self, sample: int) -> float:
        """The angle by which a flat plot of the sample's frame lies as it does on the mesh."""
        right, up, _ = self.state.to_screen
        return float(np.angle(self.axes[sample].conj() @ (right + 1j * up)))

    def above(self, samples: np.ndarray | int, height: float = 0.002) -> np.ndarray:
        """Just off the surface, where marks are not half buried."""
        return self.scene.positions[samples] + height * self.scene.frames[samples, 2]

    @property
    def vector(self) -> complex:
        """The coordinates of the user's unit vector at the selected sample."""
        return np.exp(1j * (np.radians(self.state.vector_angle) - self.angles[self.sample]))

    def disc(self, layer: Layer | None = None, sample: int | None = None) -> Disc:
        """What a layer, by default a fine one, sees from a sample, by default the selected one.

        A coarse layer looks from the sample's parent, and a global one sees its whole object.
        """
        level = self.scene.level_of(layer) if layer else self.scene.fine
        sample = self.sample if sample is None else sample
        point = self.scene.parent[sample] if layer and layer.coarse else sample
        edges = slice(*level.offsets[point : point + 2])
        centre, samples = int(level.sample[point]), level.sample[level.neighbour[edges]]
        log_map = level.log_map[edges] * np.exp(-1j * self.angles[centre])
        angle = level.transport_angle[edges] + self.angles[samples] - self.angles[centre]
        return Disc(centre, edges, samples, log_map, angle, level.radius)

    def neighbour(self, disc: Disc) -> int | None:
        """The chosen neighbour's place in the disc: the user's, or else a telling one."""
        others = np.flatnonzero(disc.samples != disc.centre)
        if not len(others):
            return None
        state, scene = self.state, self.scene
        if (chosen := scene.sample_at(state.neighbour, state.neighbour_sample)) is not None:
            for place in others[disc.samples[others] == chosen]:
                return int(place)
        tilt = scene.frames[disc.samples[others], 2] @ scene.frames[disc.centre, 2]
        reach = np.abs(disc.log_map[others]) / disc.radius
        return int(others[np.argmin(np.abs(reach - 0.85) + np.abs(tilt - 0.8))])

    def ask(
        self,
        name: str,
        title: str,
        job: SceneJob[Arguments, Result],
        /,
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result | None:
        """The result of `job(store, source, *arguments)`, or None until it has arrived."""
        worker, source = self.session.worker, self.scene.source
        return worker.request(self.channel + name, title, job, source, *arguments, **options).value

    def patch(self, sample: int) -> Patch | None:
        return self.ask("patch", "Solving for heat", remote.surface.patch, sample)

    def link(self, disc: Disc, place: int) -> Link | None:
        """For a neighbour in the fine disc."""
        log_map = complex(self.scene.fine.log_map[disc.edges][place])
        arguments = disc.centre, int(disc.samples[place]), log_map
        return self.ask("link", "Tracing a path", remote.surface.link, *arguments)

    def geodesics(self, sample: int, ends: tuple[int, ...]) -> list[Geodesic] | None:
        return self.ask("geodesics", "Tracing paths", remote.surface.geodesics, sample, ends)

    @property
    def layers(self) -> list[Layer] | None:
        """The latest pass's record; None if that pass was not recorded."""
        if self.symmetry_test:
            return self.symmetry_test.layers
        return self.scene.layers if self.scene.recorded else None

    @property
    def layer(self) -> int:
        return int(np.clip(self.state.layer or 0, 0, len(self.scene.layers) - 1))

    @property
    def heads(self) -> int:
        return self.scene.layers[self.layer].weights.shape[1]

    @property
    def head(self) -> int:
        return int(np.clip(self.state.head or 0, 0, self.heads - 1))

    @property
    def logits(self) -> np.ndarray:
        return self.symmetry_test.logits if self.symmetry_test else self.scene.logits

    @property
    def predicted(self) -> Fields:
        return self.symmetry_test.predicted if self.symmetry_test else self.scene.values.predicted
