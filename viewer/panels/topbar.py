"""The row of views that takes the sidebar's place when the type is large."""

from typing import TYPE_CHECKING

from viewer.panels.sidebar import ways_on
from viewer.views import VIEWS
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App


def topbar(ui: Ui, app: "App") -> None:
    state, small, gap = app.state, ui.px(88), ui.px(ui.theme.gap)
    rest = 4 * small + 3 * gap
    width = min((ui.width - rest - ui.px(30)) / len(VIEWS) - gap, ui.px(200))
    for name, view in VIEWS.items():
        title = view.title_for(app.focus)
        if ui.button(f"view:{name}", title, view.tip, width, chosen=name == state.view):
            state.view = name
        ui.same_line()
    ui.reserve(ui.width - rest - gap - 1, 1)
    ui.same_line()
    if ui.button("menu", "Menu…", "Files, saved views and overlays.", small, quiet=True):
        state.dialog = None if state.dialog == "menu" else "menu"
    ui.same_line()
    ways_on(ui, app, small)
