"""The main workspace: views on the left, the selection on the right, symmetry below."""

from typing import TYPE_CHECKING

from viewer.focus import Focus
from viewer.layout import Rect
from viewer.marks import add_overlays
from viewer.panels import symmetry
from viewer.panels.inspector import inspector
from viewer.panels.sidebar import sidebar
from viewer.picture import Picture
from viewer.widgets import Ui
from viewer.workspaces.base import Workspace

if TYPE_CHECKING:
    from viewer.app import App


def panels(ui: Ui, app: "App", window: Rect) -> Rect:
    theme, px, bottom = ui.theme, ui.px, window.bottom
    left, right = round(px(theme.sidebar)), round(window.right - px(theme.inspector))
    low, split = round(bottom - px(theme.readout)), round(left + px(266))
    tests = round(bottom - px(symmetry.CONTROLS_HEIGHT))
    for name, draw, rect in (
        ("sidebar", sidebar, Rect(0, 0, left, tests)),
        ("symmetry", symmetry.symmetry_controls, Rect(0, tests, left, bottom)),
        ("readout", symmetry.readout, Rect(left, low, split, bottom)),
        ("plots", symmetry.plots, Rect(split, low, right, bottom)),
        ("inspector", inspector, Rect(right, 0, window.right, bottom)),
    ):
        with ui.panel(name, rect):
            draw(ui, app)
    return Rect(left, 0, right, low)


def picture(app: "App", focus: Focus) -> Picture:
    result = app.view.picture(focus)
    add_overlays(result, focus)
    return result


WORKSPACE = Workspace("Explore", panels, picture)
