"""Shows the preview of a mesh, and glides from it to the scene that takes its place."""

import time
from typing import Any

import numpy as np

from viewer.results import Preview, Scene
from viewer.scene import Lens
from viewer.scene.easing import ease
from viewer.scene.stage import FACETED_BELOW, linear
from viewer.shell.pointer import steer
from viewer.state import State
from viewer.theme import Theme
from viewer.widgets import Rect, Ui, imgui
from viewer.widgets.gui import ps


class PreviewStage:
    def __init__(self, duration: float) -> None:
        self._duration = duration
        self._preview: Preview | None = None
        self._theme: Theme | None = None
        self._mesh: Any = None
        self._turn = np.eye(3)
        self._seen: tuple[Preview, np.ndarray] | None = None
        """The preview in the last frame, and where the eye was."""
        self._offset, self._glide_began = np.zeros(3), -np.inf

    @property
    def moving(self) -> bool:
        return time.monotonic() < self._glide_began + self._duration

    def show(self, preview: Preview | None, theme: Theme) -> None:
        if preview is self._preview and theme == self._theme:
            return
        if self._mesh is not None:
            self._mesh.remove()
        self._preview, self._theme, self._mesh = preview, theme, None
        if preview is None:
            return
        self._mesh = ps.register_surface_mesh(
            "preview",
            preview.vertices,
            preview.faces,
            color=linear(theme.surface),
            material="clay",
            smooth_shade=preview.oriented and len(preview.faces) >= FACETED_BELOW,
            back_face_policy="identical",
        )
        self._set_turn(self._turn)
        # The clipping planes follow these.
        ps.set_length_scale(2 * preview.radius)
        ps.set_bounding_box(np.full(3, -preview.radius), np.full(3, preview.radius))

    def aim(self, ui: Ui, state: State, window: Rect, area: Rect) -> Lens | None:
        """Follow the pointer, and return the camera. None if there is no preview."""
        if self._preview is None:
            self._seen = None
            return None
        if not np.array_equal(turn := state.pose.matrix(), self._turn):
            self._set_turn(turn)
        lens = Lens(state.camera, self._preview.radius, window, area)
        self._seen = self._preview, lens.eye
        if not imgui.GetIO().WantCaptureMouse:
            steer(ui, state, lens)
        return lens

    def hand_over(self, scene: Scene, lens: Lens) -> None:
        """Move the scene's eye, so that its first frame has the mesh just where the preview was.

        The two differ where debris or a floor was set aside, or where a card needs room.
        """
        if self._seen is not None:
            (preview, eye), self._seen = self._seen, None
            origin = (preview.file_centre - scene.file_centre) * scene.file_scale - scene.middle
            eye = eye * scene.file_scale / preview.file_scale + self._turn @ origin
            self._offset, self._glide_began = eye - lens.eye, time.monotonic()
        if self.moving:
            share = ease((time.monotonic() - self._glide_began) / self._duration)
            lens.eye = lens.eye + (1 - share) * self._offset

    def _set_turn(self, turn: np.ndarray) -> None:
        self._turn, transform = turn, np.eye(4)
        transform[:3, :3] = turn
        self._mesh.set_transform(transform)
        ps.request_redraw()
