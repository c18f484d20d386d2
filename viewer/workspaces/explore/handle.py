"""Drag either arrow of the steered input, to turn that."""

import numpy as np

from viewer.scene import Arrows, Focus, Lens
from viewer.shell.context import Context
from viewer.tasks import inputs
from viewer.widgets import Ui, imgui

GRIP = 18
"""How near the arrow the pointer must be, in the theme's units."""


class Handle:
    def __init__(self) -> None:
        self._held = self._outgoing = False

    def pointer(self, ui: Ui, context: Context, focus: Focus, lens: Lens) -> bool:
        """Whether it has the left button. The arrow turns in the plane of the screen."""
        stage, quantity = context.stage, inputs.steered(focus)
        arrow = stage.picture.marks.get("steered") if stage.picture else None
        if quantity is None or not isinstance(arrow, Arrows):
            return False
        pointer = np.array(imgui.GetMousePos())
        start = imgui.GetIO().MouseClickedPos[0] if self._held else pointer
        if stage.twin is not None and start[0] > (half := ui.places["viewport"]).right:
            pointer[0] -= half.width
        shafts = arrow.points[:2] + np.linspace(0, 1, 16)[:, None, None] * arrow.vectors[:2]
        gaps = np.linalg.norm(lens.project(stage.to_world(shafts)) - pointer, axis=2).min(axis=0)
        near, held = gaps.min() < ui.px(GRIP), self._held
        if imgui.IsMouseClicked(0) or not imgui.IsMouseDown(0):
            self._held, self._outgoing = bool(near and imgui.IsMouseClicked(0)), bool(gaps.argmin())
        if near or held:
            ui.ring(imgui.GetMousePos(), ui.px(GRIP), ui.theme.wind, 2)
        inward = (lens.project(stage.to_world(focus.scene.middle)) - pointer) * [1, -1]
        if self._held and imgui.IsMouseDragging(0) and inward.any():
            ahead = -inward if self._outgoing else inward
            inputs.steer(focus, quantity, np.r_[ahead / np.linalg.norm(ahead), 0])
        return held or self._held
