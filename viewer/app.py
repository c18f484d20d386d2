"""The window's loop: state and results in, panels and a picture out."""

import time
import traceback
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import polyscope as ps

from get_core.errors import InputError
from viewer.camera import ZOOMS, Lens, facing
from viewer.export.errand import Errand
from viewer.export.order import Order
from viewer.focus import Focus
from viewer.gui import imgui
from viewer.keys import handle_keys
from viewer.layout import Rect
from viewer.motion import Motion
from viewer.panels import figure
from viewer.panels.dialogs import dialog
from viewer.panels.viewport import viewport
from viewer.pointer import handle_pointer
from viewer.results import Scene
from viewer.saving.shelf import Shelf
from viewer.session import Message, Session
from viewer.stage import EXPOSURE, Stage, linear
from viewer.state import Camera, State
from viewer.theme import SCALES, THEMES, Theme, suited_scale
from viewer.views import VIEWS, View
from viewer.widgets import Ui
from viewer.window import set_view, supersample, wait_for_input
from viewer.workspaces import WORKSPACES

PRESENTING = 1.4
"""How much larger the type is in presenter mode, and on a picture without panels."""
FRAME_SECONDS = 1 / 60
ALERT_SECONDS = 1.5
"""How long after the last input or change frames keep coming at full rate."""
IDLE_SHARE = 0.075
"""The share of a core that an idle window spends on looking for input."""
LONGEST_REST = 1.0


class App:
    """Needs an open window. Each `tick` is one frame."""

    def __init__(self, session: Session, *, animate: bool = True) -> None:
        self.session, self.shelf = session, Shelf(session)
        self.errand: Errand | None = None
        """The picture or animation that is being exported."""
        self.bare = False
        """Whether the mesh and its legend have the window to themselves."""
        self.stage, self.motion = Stage(), Motion() if animate else Motion(0)
        self.focus: Focus | None = None
        self.ui: Ui | None = None
        """Of the last frame."""
        self.lens: Lens | None = None
        self.frames = 0
        self.drafts: dict[str, str] = {}
        """What has been typed into fields and not yet confirmed."""
        self.picker: tuple[str, Any] | None = None
        self.fault: str | None = None
        """The traceback of the last bug met while drawing."""
        self._noticed: tuple | None = None
        self._drawn: tuple | None = None
        self._view_matrix = np.eye(4)
        self._look: tuple | None = None
        self._last_activity = time.monotonic()
        ps.set_user_callback(self._guarded_frame)
        ps.set_files_dropped_callback(self.shelf.drop)

    @property
    def state(self) -> State:
        return self.session.state

    @property
    def theme(self) -> Theme:
        """The colours. `ui.theme` has the scale too."""
        return THEMES["light" if self.state.present else self.state.theme]

    @property
    def view(self) -> View:
        return VIEWS[self.state.view]

    @property
    def window(self) -> Rect:
        return Rect(0, 0, *ps.get_window_size())

    @property
    def busy(self) -> bool:
        return self.session.busy or self.shelf.busy or self.motion.moving

    def rescale(self, factor: float) -> None:
        """Make the interface larger or smaller than it is on screen."""
        unit, largest = self._scales()
        scale = min(self.state.scale, largest / unit)
        wanted = float(np.clip(min(scale * factor, largest / unit), *SCALES))
        if np.isclose(wanted, scale, atol=1e-3):
            limit = "large as this window has room for" if factor > 1 else "small as it gets"
            self.session.message = Message(f"The interface is as {limit}.")
        else:
            self.state.scale = round(wanted, 4)

    def export(self, order: Order) -> None:
        try:
            if self.errand is not None:
                raise InputError(f"{self.errand.order.path} is still being exported")
            self.errand = Errand(self.session, order)
        except InputError as error:
            self.session.fail(str(error))

    def cancel_export(self) -> None:
        if self.errand is not None:
            self.errand.cancel()
            self.errand = None

    def select(self, vertex: int) -> None:
        self.state.vertex, self.state.sample, self.state.neighbour = vertex, None, None

    def close_up(self, zoom: float | None = None) -> Camera:
        """The camera that faces the selection."""
        if (scene := self.session.scene) is None:
            return self.state.camera
        sample = Focus(self.session, scene, self.motion.angles, self.theme).sample
        turn = self.state.pose.matrix()
        point, normal = scene.positions[sample] - scene.middle, scene.frames[sample, 2]
        zoom = zoom or float(np.clip(scene.radius / (1.9 * scene.fine.radius), 1, ZOOMS[1]))
        return facing(self.state.camera, turn @ point, turn @ normal, zoom)

    def fly_to_selection(self, zoom: float | None = None) -> None:
        self.motion.fly(self.state, self.close_up(zoom))

    def fly_home(self) -> None:
        self.motion.fly(self.state, self.state.camera.home)

    def refresh(self) -> None:
        """Have the picture made again, for a reason that is not in the state."""
        self._drawn = None

    def tick(self) -> None:
        self.session.update(needs_record=self.view.needs_record)
        self.shelf.update()
        if self.errand is not None and (outcome := self.errand.outcome()):
            self.errand, self.session.message = None, outcome
        if (look := (self.theme.backdrop, self.state.smooth_edges)) != self._look:
            self._look = look
            ps.set_background_color(tuple(linear(self.theme.backdrop) / EXPOSURE))
            supersample(self.state.smooth_edges)
        ps.frame_tick()
        self.frames += 1

    def settle(self, timeout: float = float("inf")) -> None:
        """Draw until everything that the state asks for is on screen."""
        deadline, calm = time.monotonic() + timeout, 0
        while calm < 2:
            self.tick()
            revision = self.session.revision
            while self.session.busy and self.session.revision == revision:
                if time.monotonic() > deadline:
                    raise TimeoutError(f"still waiting for {self.session.worker.pending}")
                time.sleep(0.005)
                self.session.update(needs_record=self.view.needs_record)
            calm = 0 if self.busy or self.session.revision != revision else calm + 1

    def step(self) -> None:
        """One frame, and then a rest that is long if nothing is going on."""
        began, used = time.monotonic(), time.process_time()
        self.tick()
        now, cost = time.monotonic(), time.process_time() - used
        alert = now < self._last_activity + ALERT_SECONDS or self.motion.moving
        if alert:
            # A software renderer must not starve the worker, whose priority is lower.
            spare = cost / 2 if self.session.busy and not self.motion.moving else 0.0
            rest = max(FRAME_SECONDS - (now - began), spare)
        elif self.session.busy or self.state.shuffling or self.errand:
            rest = min(max(3 * cost, 0.04), 0.25)
        else:
            rest = min(max(cost / IDLE_SHARE, 0.04), LONGEST_REST)
        revision = self.session.revision
        while (left := now + rest - time.monotonic()) > 0 and revision == self.session.revision:
            nap = min(left, 0.01) if self.session.busy else left
            if alert:
                time.sleep(nap)
            elif wait_for_input(nap):
                self._last_activity = time.monotonic()
                break
            self.session.update(needs_record=self.view.needs_record)

    def _scales(self) -> tuple[float, float]:
        """The theme's scale when the state's is 1, and the largest at which everything fits."""
        _, _, width, height = self.window
        least = figure.LEAST if self.bare else WORKSPACES[self.state.workspace].least
        largest = min(width / least[0], height / least[1])
        unit = suited_scale(width, height) * (PRESENTING if self.state.present or self.bare else 1)
        return min(unit, largest), largest

    def _guarded_frame(self) -> None:
        # An exception that reached Polyscope would break every later frame.
        try:
            self._frame()
        except Exception as error:
            if (fault := traceback.format_exc()) != self.fault:
                self.fault = fault
                self.session.fail(f"A bug in the viewer: {type(error).__name__}: {error}")

    def _frame(self) -> None:
        io, session, window = imgui.GetIO(), self.session, self.window
        if min(window.width, window.height) < 1:
            return
        unit, largest = self._scales()
        theme = replace(self.theme, scale=min(self.state.scale * unit, largest))
        ui = self.ui = Ui(theme)
        pressed = handle_keys(self)
        noticed = dict(self.drafts), window, session.revision, session.message
        moved = any(io.MouseDelta) or io.MouseWheel or imgui.IsAnyMouseDown()
        if pressed or moved or noticed != self._noticed:
            self._noticed, self._last_activity = noticed, time.monotonic()
        if session.scene is not None:
            self._sync(session.scene, theme)
        hovered = session.hovered
        area = window if self.bare else WORKSPACES[self.state.workspace].panels(ui, self, window)
        ui.places["viewport"] = area
        if not io.WantCaptureMouse or (session.hovered == hovered and any(io.MouseDelta)):
            session.hovered = None
        if self.focus is not None:
            self.lens = Lens(self.motion.camera, self.focus.scene.radius, window, area)
            if not np.array_equal(matrix := self.lens.view_matrix(), self._view_matrix):
                self._view_matrix = matrix
                set_view(matrix)
            handle_pointer(ui, self, self.focus, self.lens)
        if self.bare:
            figure.figure(ui, self, window)
        else:
            viewport(ui, self, area)
            dialog(ui, self, window)

    def _sync(self, scene: Scene, theme: Theme) -> None:
        """Bring the stage up to date. The camera alone never calls for a new picture."""
        session, motion = self.session, self.motion
        motion.update(self.state, scene)
        transform = np.eye(4)
        transform[:3, :3] = motion.rotation.as_matrix()
        transform[:3, 3] = -transform[:3, :3] @ scene.middle
        self.stage.place(transform)
        shown = replace(deepcopy(self.state), camera=Camera(), dialog=None)
        key = shown, scene, session.revision, session.experiment.trial, motion.turned, theme
        if key != self._drawn:
            if self._drawn is not None and shown != self._drawn[0]:
                self._last_activity = time.monotonic()
            self._drawn = key
            self.focus = Focus(session, scene, motion.angles, theme)
            self.stage.show(scene, WORKSPACES[shown.workspace].picture(self, self.focus), theme)
