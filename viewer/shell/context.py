"""What a workspace may use of the window."""

import numpy as np

from viewer.results.front import home_camera
from viewer.scene import Focus
from viewer.scene.camera import facing
from viewer.scene.easing import Easing
from viewer.scene.stage import Stage
from viewer.session import Session
from viewer.shell.memory import Memory
from viewer.shell.picker import Picker
from viewer.shell.views import VIEWS, View
from viewer.state import ZOOMS, Camera, State
from viewer.theme import THEMES, Theme


class Context:
    def __init__(self, session: Session, easing: Easing, memory: Memory) -> None:
        self.session, self.easing, self.stage = session, easing, Stage()
        self.focus: Focus | None = None
        self.bare = False
        """Whether the mesh and its legend have the window to themselves."""
        self.drafts: dict[str, str] = {}
        """What has been typed into fields and not yet confirmed."""
        self.picker = Picker()
        self.memory = memory
        self.wanted_lesson: str | None = None
        """Set it to go to the course, which opens that lesson."""
        self.figure = False
        """Whether a bare window is laid out for a figure."""
        self.stale = False
        """Set it to have the picture made again, after a change that is not in the state."""

    @property
    def state(self) -> State:
        return self.session.state

    @property
    def theme(self) -> Theme:
        """The colours. `ui.theme` has the scale too."""
        return THEMES["light" if self.state.present or self.figure else self.state.theme]

    @property
    def view(self) -> View:
        """The answer stands in for a view that the model has nothing for."""
        chosen = VIEWS[self.state.view]
        return VIEWS["segmentation"] if chosen.obstacle(self.session.scene) else chosen

    @property
    def views(self) -> dict[str, View]:
        """Those that have something to show for the model."""
        return {name: x for name, x in VIEWS.items() if not x.obstacle(self.session.scene)}

    def select(self, vertex: int) -> None:
        self.state.vertex, self.state.sample, self.state.neighbour = vertex, None, None

    @property
    def home(self) -> Camera:
        """The camera that shows the whole mesh."""
        mesh, up = self.session.scene or self.session.preview, self.state.camera.up
        return Camera(up=up) if mesh is None else home_camera(mesh, up)

    def close_up(self, zoom: float | None = None) -> Camera:
        """The camera that faces the selection."""
        if (scene := self.session.scene) is None:
            return self.state.camera
        sample = Focus(self.session, scene, self.easing.angles, self.theme).sample
        turn = self.state.pose.matrix()
        point, normal = scene.positions[sample] - scene.middle, scene.frames[sample, 2]
        zoom = zoom or float(np.clip(scene.radius / (1.9 * scene.fine.radius), 1, ZOOMS[1]))
        return facing(self.state.camera, turn @ point, turn @ normal, zoom)

    def fly_to_selection(self, zoom: float | None = None) -> None:
        self.easing.fly(self.state, self.close_up(zoom))

    def fly_home(self) -> None:
        self.easing.fly(self.state, self.home)
