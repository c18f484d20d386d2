"""The main workspace: views on the left, the selection on the right, symmetry below."""

from typing import TYPE_CHECKING

from viewer.focus import Focus
from viewer.layout import Rect
from viewer.marks import add_overlays
from viewer.panels import symmetry
from viewer.panels.inspector import inspector
from viewer.panels.sidebar import short_sidebar, sidebar
from viewer.panels.topbar import topbar
from viewer.picture import Picture
from viewer.theme import ROOMY
from viewer.widgets import Ui
from viewer.workspaces.base import Workspace

if TYPE_CHECKING:
    from viewer.app import App

LOW_READOUT = 184


def panels(ui: Ui, app: "App", window: Rect) -> Rect:
    """With large type, the views move to a bar along the top."""
    theme, px, bottom = ui.theme, ui.px, window.bottom
    left, right = round(px(theme.sidebar)), round(window.right - px(theme.inspector))
    low, split = round(bottom - px(theme.readout)), round(left + px(266))
    # Rounding must not tip the default size into the other layout.
    roomy = window.width + 1 >= px(ROOMY[0]) and window.height + 1 >= px(ROOMY[1])
    if roomy and not app.state.present:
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
            draw(ui, app)
    return Rect(left, top, right, low)


def picture(app: "App", focus: Focus) -> Picture:
    result = app.view.picture(focus)
    add_overlays(result, focus)
    return result


WORKSPACE = Workspace("Explore", panels, picture)
