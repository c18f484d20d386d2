"""The window's loop: state and results in, panels and a picture out."""

import time
import traceback
from copy import deepcopy
from dataclasses import replace

import numpy as np
import polyscope as ps

from viewer.registry import WORKSPACES, needs_network
from viewer.results import Scene
from viewer.scene import Focus, Lens
from viewer.scene.easing import Easing
from viewer.scene.hidden import dot_hidden_paths
from viewer.scene.stage import EXPOSURE, linear
from viewer.session import Message, Session
from viewer.shell.dialogs import dialog
from viewer.shell.figure import figure_column, take_figure
from viewer.shell.framing import fill
from viewer.shell.keys import handle_keys
from viewer.shell.memory import Memory
from viewer.shell.pointer import handle_pointer
from viewer.shell.shell import Shell
from viewer.shell.switcher import switcher
from viewer.shell.viewport import overlay, split, surround
from viewer.state import Camera, State
from viewer.theme import Theme
from viewer.widgets import Rect, Ui, imgui
from viewer.window import SMOOTH_PIXELS, capture, draw_frame, set_view, supersample, wait_for_input

FRAME_SECONDS = 1 / 60
ALERT_SECONDS = 1.5
"""How long after the last input or change frames keep coming at full rate."""
STILL_SECONDS = 0.4
"""How long the picture stays the same before its edges are smoothed."""
IDLE_SHARE = 0.075
"""The share of a core that an idle window spends on looking for input."""
LONGEST_REST = 1.0


class App:
    """Needs an open window. Each `tick` is one frame."""

    def __init__(
        self, session: Session, *, animate: bool = True, memory: Memory | None = None
    ) -> None:
        self.session = session
        self.shell = Shell(
            session, Easing() if animate else Easing(0), WORKSPACES, memory or Memory()
        )
        self.ui: Ui | None = None
        """Of the last frame."""
        self.lens: Lens | None = None
        self.frames = 0
        self.fault: str | None = None
        """The traceback of the last bug met while drawing."""
        self._noticed: tuple | None = None
        self._drawn: tuple | None = None
        self._view_matrix = np.eye(4)
        self._look: tuple | None = None
        self._last_activity = self._last_change = time.monotonic()
        self._changed = self._still = False
        ps.set_user_callback(self._guarded_frame)
        ps.set_files_dropped_callback(self.shell.drop)

    @property
    def state(self) -> State:
        return self.session.state

    @property
    def busy(self) -> bool:
        return self.session.busy or self.shell.saved_views.busy or self._moving

    @property
    def _moving(self) -> bool:
        return self.shell.easing.moving or self.shell.preview.moving

    @property
    def _at_work(self) -> bool:
        """Whether there is progress to show."""
        aside = self.session.worker.aside.pending
        return bool(self.session.busy or aside or self.state.shuffling or self.shell.exporting)

    def tick(self) -> None:
        shell = self.shell
        self._update()
        shell.saved_views.update()
        if shell.exporting is not None and (outcome := shell.exporting.outcome()):
            shell.exporting, self.session.message = None, outcome
        if shell.wants_preview and not self.busy:
            self._preview_figure()
        smooth = self.state.smooth_edges or self._still
        if (look := (shell.theme.backdrop, smooth)) != self._look:
            self._look = look
            ps.set_background_color(tuple(linear(shell.theme.backdrop) / EXPOSURE))
            supersample(smooth)
        draw_frame()
        self.frames += 1

    def _preview_figure(self) -> None:
        """From frames that never reach the screen."""
        shell = self.shell
        shell.bare = shell.figure = True
        try:
            capture()
            capture()
            if self.ui is not None and "column" in self.ui.places:
                figure = take_figure(self.ui)
                figure.thumbnail((self.shell.window.width, 0.34 * self.shell.window.height))
                shell.figure_preview = np.asarray(figure)
        finally:
            shell.bare = shell.figure = shell.wants_preview = False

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
                self._update()
            calm = 0 if self.busy or self.session.revision != revision else calm + 1

    def step(self) -> None:
        """One frame, and then a rest that is long if nothing is going on."""
        began, used = time.monotonic(), time.process_time()
        self._still = self._is_still(began)
        self.tick()
        now, cost = time.monotonic(), time.process_time() - used
        if self._changed:  # Counted from the frame's end, as a large mesh takes long to draw.
            self._changed, self._last_change = False, now
        alert = now < self._last_activity + ALERT_SECONDS or self._moving
        if alert:
            # A software renderer must not starve the worker, whose priority is lower.
            spare = cost / 2 if self.session.busy and not self._moving else 0.0
            rest = max(FRAME_SECONDS - (now - began), spare)
        elif self._at_work:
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
            self._update()

    def _is_still(self, now: float) -> bool:
        """Smooth edges are dear without a GPU, but a picture at rest is drawn only once."""
        window = self.shell.window
        if now < self._last_change + STILL_SECONDS or window.width * window.height > SMOOTH_PIXELS:
            return False
        return self._still or not (self.session.busy or self.state.shuffling)

    def _update(self) -> None:
        self.session.need_network(needs_network(self.state))
        self.shell.update()
        scene, state = self.session.scene, self.state
        broken = scene is not None and scene.ran and not scene.finite
        if scene and broken and not (self.session.opening or state.workspace == "debug"):
            state.workspace, state.debug.tool = "debug", "diagnose"
            notice = f"{scene.model.name} has no finite output, so it can only be debugged."
            self.session.message = Message(notice)

    def _guarded_frame(self) -> None:
        # An exception that reached Polyscope would break every later frame.
        try:
            self._frame()
        except Exception as error:
            if (fault := traceback.format_exc()) != self.fault:
                self.fault = fault
                self.session.fail(f"A bug in the viewer: {type(error).__name__}: {error}")

    def _frame(self) -> None:
        io, session, shell, window = imgui.GetIO(), self.session, self.shell, self.shell.window
        if min(window.width, window.height) < 1:
            return
        unit, largest = shell.scales()
        theme = replace(shell.theme, scale=min(self.state.scale * unit, largest))
        ui = self.ui = Ui(theme)
        pressed = handle_keys(shell)
        noticed = dict(shell.drafts), window, session.revision, session.message
        moved = any(io.MouseDelta) or io.MouseWheel or imgui.IsAnyMouseDown()
        self._changed |= imgui.IsAnyMouseDown() and not self._still
        if pressed or moved or noticed != self._noticed:
            self._noticed, self._last_activity = noticed, time.monotonic()
        # A dropped view may have changed the workspace since the last update.
        session.need_network(needs_network(self.state))
        if session.scene is not None:
            self._sync(session.scene, theme)
        elif shell.focus is not None:
            shell.focus, shell.stale = None, True
            shell.stage.clear()
        shell.preview.show(session.preview, theme)
        hovered, workspace = session.hovered, shell.workspace
        room = self._lay_out(ui)
        area = split(ui, shell, surround(ui, shell, room))
        ui.places["viewport"] = area
        if not io.WantCaptureMouse or (session.hovered == hovered and any(io.MouseDelta)):
            session.hovered = None
        self._aim(ui, area)
        if shell.focus is not None and self.lens is not None:
            dot_hidden_paths(ui, shell.stage, self.lens)
            handle_pointer(ui, workspace, shell.focus, self.lens)
        if not shell.bare:
            overlay(ui, shell, room)
            dialog(ui, shell, window)
            switcher(ui, shell)

    def _lay_out(self, ui: Ui) -> Rect:
        """Draw the panels, or what a picture has in their place. Returns the room that is left."""
        shell, room = self.shell, self.shell.window
        if not shell.bare:
            return shell.workspace.panels(ui, room)
        if shell.focus is None or shell.stage.picture is None:
            return room
        room = figure_column(ui, shell, room) if shell.figure else room
        return shell.workspace.annotate(ui, shell.focus, room)

    def _aim(self, ui: Ui, area: Rect) -> None:
        """Point the camera at the scene, or else at the preview."""
        shell = self.shell
        if shell.focus is not None:
            scene = shell.focus.scene
            if shell.workspace.fills:
                fill(shell, area)
            else:
                shell.easing.fit = 1.0
            self.lens = Lens(shell.easing.camera, scene.radius, shell.window, area)
            shell.preview.hand_over(scene, self.lens)
        else:
            self.lens = shell.preview.aim(ui, self.state, shell.window, area)
        if self.lens and not np.array_equal(matrix := self.lens.view_matrix(), self._view_matrix):
            self._view_matrix, self._changed = matrix, True
            set_view(matrix)

    def _sync(self, scene: Scene, theme: Theme) -> None:
        """Bring the stage up to date. The camera alone never calls for a new picture."""
        shell = self.shell
        session, easing = self.session, shell.easing
        easing.update(self.state, scene)
        transform = np.eye(4)
        transform[:3, :3] = easing.rotation.as_matrix()
        transform[:3, 3] = -transform[:3, :3] @ scene.middle
        shell.stage.place(transform)
        shown = replace(deepcopy(self.state), camera=Camera(), dialog=None)
        key = shown, scene, session.revision, session.experiment.trial, easing.turned, theme
        if shell.stale or key != self._drawn:
            if self._drawn is not None and shown != self._drawn[0]:
                self._last_activity = time.monotonic()
            self._drawn, shell.stale, self._changed = key, False, True
            shell.focus = Focus(session, scene, easing.angles, theme)
            if picture := shell.workspace.picture(shell.focus):
                shell.stage.show(scene, picture, theme)
            else:
                shell.stage.clear()
