"""Lay out the panels, and draw the chosen view."""

import numpy as np

from viewer.scene import Focus, Lens, Picture, marks
from viewer.shell.context import Context
from viewer.shell.workspace import Workspace
from viewer.tasks import display
from viewer.theme import ROOMY
from viewer.widgets import Rect, Ui
from viewer.workspaces.explore import symmetry
from viewer.workspaces.explore.figure import figure
from viewer.workspaces.explore.handle import Handle
from viewer.workspaces.explore.inspector import inspector
from viewer.workspaces.explore.sidebar import menu, short_sidebar, sidebar
from viewer.workspaces.explore.topbar import topbar

LOW_READOUT = 184


class Explore(Workspace):
    title = "Explore"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._handle = Handle()

    def panels(self, ui: Ui, window: Rect) -> Rect:
        """With large type, the views move to a bar along the top."""
        context = self.context
        theme, px, bottom = ui.theme, ui.px, window.bottom
        left, right = round(px(theme.sidebar)), round(window.right - px(theme.inspector))
        low, split = round(bottom - px(theme.readout)), round(left + px(266))
        # Rounding must not tip the default size into the other layout.
        roomy = window.width + 1 >= px(ROOMY[0]) and window.height + 1 >= px(ROOMY[1])
        if roomy and not context.state.present:
            top, tests = 0, round(bottom - px(symmetry.CONTROLS_HEIGHT))
            parts = [
                ("sidebar", sidebar, Rect(0, 0, left, tests)),
                ("symmetry", symmetry.symmetry_controls, Rect(0, tests, left, bottom)),
                ("readout", symmetry.readout, Rect(left, low, split, bottom)),
                ("plots", symmetry.plots, Rect(split, low, right, bottom)),
            ]
        else:
            top, low = round(px(theme.row + 2 * theme.padding - 4)), round(bottom - px(LOW_READOUT))
            tests = round(low - px(symmetry.CONTROLS_HEIGHT))
            parts = [
                ("topbar", topbar, Rect(0, 0, window.right, top)),
                ("sidebar", short_sidebar, Rect(0, top, left, tests)),
                ("symmetry", symmetry.symmetry_controls, Rect(0, tests, left, low)),
                ("readout", symmetry.readout, Rect(0, low, left, bottom)),
                ("plots", symmetry.plots, Rect(left, low, right, bottom)),
            ]
        parts.append(("inspector", inspector, Rect(right, top, window.right, bottom)))
        for name, draw, rect in parts:
            with ui.panel(name, rect):
                draw(ui, context)
        return Rect(left, top, right, low)

    def picture(self, focus: Focus) -> Picture:
        state, theme = focus.state, focus.theme
        picture = self.context.view.picture(focus)
        framed = state.show_frames if picture.has_own_frames else state.frames_shown
        if framed and "e1" not in picture.marks:
            # Without an outline, a blue axis would vanish on a blue part.
            coloured = np.any(picture.colours != theme.surface, axis=1).mean() > 0.5
            marks.add_frames(
                picture, focus, marks.OVERLAY_FRAMES, theme.marker if coloured else None
            )
        if state.show_flips and focus.trial is not None:
            display(focus).mark_changes(picture, focus, focus.trial)
        for one in filter(None, (picture, picture.twin)):
            marks.add_overlays(one, focus)
        return picture

    def pointer(self, ui: Ui, focus: Focus, lens: Lens) -> bool:
        return self._handle.pointer(ui, self.context, focus, lens)

    def dialog(self, ui: Ui, name: str) -> None:
        menu(ui, self.context)

    def annotate(self, ui: Ui, focus: Focus, window: Rect) -> None:
        figure(ui, focus, window)
