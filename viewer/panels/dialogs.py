"""The dialogs: open a file, write one, the menu and the list of keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from get_core.shipped import shipped
from viewer.keys import KEYS, POINTER
from viewer.layout import Rect
from viewer.panels import exports, sidebar
from viewer.panels.paths import NATIVE, path_row
from viewer.saving import is_view
from viewer.session import Message
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App

_HALF_WIDTHS = {"help": 490, "menu": 180}
_OPEN = {
    "mesh": ("Open a mesh", "OBJ, PLY, OFF, STL or glTF."),
    "model": ("Load a model", "A .safetensors file made by get-core train."),
    "labels": ("Open labels", "One label for each vertex, face or edge, or a list of named parts."),
    "view": ("Open a saved view", "A .json file made by Save view."),
}


def dialog(ui: Ui, app: "App", window: Rect) -> None:
    name = app.state.dialog
    if app.picker is not None and app.picker[1].ready(0):
        (field, picker), app.picker = app.picker, None
        chosen = picker.result()
        if chosen:
            _picked(app, field, chosen[0] if isinstance(chosen, list) else chosen)
        else:
            app.session.message = Message(f"No file was chosen. {NATIVE}")
    if name is None:
        return
    (x, y), half = window.at(0.5, 0.14), ui.px(_HALF_WIDTHS.get(name, 290))
    rect = Rect(x - half, y, x + half, window.bottom)
    with ui.panel(f"dialog:{name}", rect, floating=True):
        DIALOGS[name](ui, app)
        if ui.button("close", "Close", "Close this dialog (Esc).", ui.px(90)):
            app.state.dialog = None


def _picked(app: "App", field: str, path: str) -> None:
    if field in _OPEN:
        app.state.dialog = None
        if field == "view" or (field == "mesh" and is_view(path)):
            app.shelf.open(Path(path))
        else:
            app.session.open(field, path)
    else:
        app.drafts[field] = path


def _open(kind: str, ui: Ui, app: "App") -> None:
    title, formats = _OPEN[kind]
    ui.text(title, size=ui.theme.title)
    ui.note(f"{formats} You can also drop it on the window.")
    path = path_row(ui, app, kind, "Open")
    if kind in ("mesh", "model"):
        ui.heading("Shipped")
        width, current = ui.columns(3), getattr(app.state, kind)
        for place, name in enumerate(shipped("mesh" if kind == "mesh" else "model")):
            if place % 3:
                ui.same_line()
            if ui.button(f"shipped:{name}", name, "", width, chosen=name == current):
                path = name
    if path:
        _picked(app, kind, path)


def _menu(ui: Ui, app: "App") -> None:
    sidebar.header(ui, app)
    sidebar.saved_views(ui, app)
    sidebar.overlays(ui, app)


def _help(ui: Ui, app: "App") -> None:
    ui.text("Keys and mouse", size=ui.theme.title)
    lines = [*POINTER, *((key.shown, key.meaning) for key in KEYS if key.shown)]
    half = (len(lines) + 1) // 2
    for place in range(half):
        row = ui.reserve(ui.width, ui.px(ui.theme.body + 3))
        for column, (shown, meaning) in enumerate(lines[place::half]):
            ui.write(row.at(0.52 * column, 0.5), shown, ui.theme.accent_hovered)
            ui.write(row.at(0.52 * column + 0.085, 0.5), meaning)


DIALOGS: dict[str, Callable[[Ui, "App"], None]] = {
    **{kind: partial(_open, kind) for kind in _OPEN},
    "export": exports.export,
    "save": exports.save,
    "menu": _menu,
    "help": _help,
}
