"""The row of views that takes the sidebar's place when the type is large."""

from viewer.shell.context import Context
from viewer.shell.views import VIEWS
from viewer.widgets import Ui
from viewer.workspaces.explore.sidebar import present_button


def topbar(ui: Ui, context: Context) -> None:
    state, small, gap = context.state, ui.px(88), ui.px(ui.theme.gap)
    rest = 2 * small + gap
    width = min((ui.width - rest - ui.px(30)) / len(VIEWS) - gap, ui.px(200))
    for name, view in context.views.items():
        title = view.title_for(context.focus)
        if ui.button(f"view:{name}", title, view.tip, width, chosen=name == state.view):
            state.view = name
        ui.same_line()
    ui.reserve(ui.width - rest - gap - 1, 1)
    ui.same_line()
    if ui.button("menu", "Menu…", "Files, saved views and overlays.", small, quiet=True):
        state.dialog = None if state.dialog == "menu" else "menu"
    ui.same_line()
    present_button(ui, context)
