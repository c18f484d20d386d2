"""The tabs in the window's upper left corner, which lead from any workspace to any other."""

from viewer.shell.shell import Shell
from viewer.widgets import Rect, Ui, imgui


def switcher(ui: Ui, shell: Shell) -> None:
    theme, px = ui.theme, ui.px
    corner = Rect(0, 0, round(px(theme.sidebar)), round(px(theme.switcher)))
    with ui.panel("switcher", corner, slim=True):
        width, current = ui.columns(len(shell.workspaces)), shell.state.workspace
        for number, (name, workspace) in enumerate(shell.workspaces.items(), 1):
            if number > 1:
                ui.same_line()
            tip = f"{workspace.tip} (Ctrl+{number})"
            rect, clicked = ui.area(f"workspace:{name}", width, tip=tip)
            rect = rect._replace(bottom=corner.bottom - 1)
            if name == current or imgui.IsItemHovered():
                ui.box(rect, theme.control)
            if name == current:
                ui.box(rect._replace(top=rect.bottom - px(4)), theme.accent_hovered, square=True)
            ink = theme.text if name == current else theme.muted
            ui.write(rect.at(0.5, 0.45), workspace.title, ink, anchor=(0.5, 0.5))
            if clicked:
                shell.switch(name)
        ui.box(corner._replace(top=corner.bottom - 1), theme.rule, square=True)
