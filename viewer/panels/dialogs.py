"""The dialogs: open a mesh, model or labels, export, and the list of keys."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from get_core.shipped import shipped
from viewer.gui import imgui
from viewer.keys import KEYS, POINTER
from viewer.layout import Rect
from viewer.session import Message
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App

_NATIVE = "Browse opens the system's file dialog, which on Linux needs zenity or kdialog."
_OPEN = {
    "mesh": ("Open a mesh", "OBJ, PLY, OFF, STL or glTF."),
    "model": ("Load a model", "A .safetensors file made by get-core train."),
    "labels": ("Open labels", "One label for each vertex, face or edge, or a list of named parts."),
}
_FORMATS = {
    ".txt": ("Labels .txt", "One integer on each line, in the file's order."),
    ".ply": ("Coloured .ply", "The mesh with its parts as colours, for other mesh tools."),
    ".npz": ("Arrays .npz", "Labels, probabilities, features and attention, for NumPy."),
}
_ELEMENTS = {
    "vertices": ("On vertices", "One result for each vertex of the file."),
    "faces": ("On faces", "One result for each face of the file."),
}


def dialog(ui: Ui, app: "App", window: Rect) -> None:
    name = app.state.dialog
    if app.picker is not None and app.picker[1].ready(0):
        (field, picker), app.picker = app.picker, None
        chosen = picker.result()
        if chosen:
            _picked(app, field, chosen[0] if isinstance(chosen, list) else chosen)
        else:
            app.session.message = Message(f"No file was chosen. {_NATIVE}")
    if name is None:
        return
    x, y = window.at(0.5, 0.14)
    rect = Rect(x - ui.px(290), y, x + ui.px(290), window.bottom)
    with ui.panel(f"dialog:{name}", rect, floating=True):
        DIALOGS[name](ui, app)
        if ui.button("close", "Close", "Close this dialog (Esc).", ui.px(90)):
            app.state.dialog = None


def _picked(app: "App", field: str, path: str) -> None:
    if field in _OPEN:
        app.session.open(field, path)
        app.state.dialog = None
    else:
        app.drafts[field] = path


def _path_row(ui: Ui, app: "App", name: str, action: str) -> str | None:
    """A path field with its two buttons. Returns the path once it is confirmed."""
    width = ui.width - ui.px(2 * (92 + ui.theme.gap))
    draft, focus = app.drafts.get(name, ""), imgui.IsWindowAppearing()
    entered, app.drafts[name] = ui.field("path", "Type or paste a path", draft, width, focus=focus)
    path = os.path.expanduser(app.drafts[name].strip().strip("\"'"))
    ui.same_line()
    if ui.button("browse", "Browse…", _NATIVE, ui.px(92)) and app.picker is None:
        # Imported here, as it would add to the start-up time.
        from imgui_bundle import portable_file_dialogs as native

        picker = native.open_file(_OPEN[name][0]) if name in _OPEN else native.save_file("Export")
        app.picker = name, picker
    ui.same_line()
    confirmed = ui.button("confirm", action, "Or press Enter.", ui.px(92), chosen=True)
    return path if (entered or confirmed) and path else None


def _open(kind: str, ui: Ui, app: "App") -> None:
    title, formats = _OPEN[kind]
    ui.text(title, size=ui.theme.title)
    ui.note(f"{formats} You can also drop it on the window.")
    path = _path_row(ui, app, kind, "Open")
    if kind != "labels":
        ui.heading("Shipped")
        width, current = ui.columns(3), getattr(app.state, kind)
        for place, name in enumerate(shipped("mesh" if kind == "mesh" else "model")):
            if place % 3:
                ui.same_line()
            if ui.button(f"shipped:{name}", name, "", width, chosen=name == current):
                path = name
    if path:
        _picked(app, kind, path)


def _export(ui: Ui, app: "App") -> None:
    ui.text("Export results", size=ui.theme.title)
    if (scene := app.session.scene) is None:
        ui.note("Open a mesh first.")
        return
    ui.note("For the mesh as loaded, in its file's own order.")
    drafts = app.drafts
    if drafts.get("exported") != scene.name:
        drafts["exported"] = scene.name
        name = f"{Path(scene.name).stem}-{scene.model.name}.ply"
        drafts["export"] = os.path.abspath(name).encode(errors="replace").decode()
    stem, suffix = os.path.splitext(drafts["export"])
    if (chosen := ui.choice("format", _FORMATS, suffix.lower())) != suffix.lower():
        drafts["export"] = stem + chosen
    drafts["on"] = ui.choice("on", _ELEMENTS, drafts.get("on", "vertices"))
    replacing = drafts.get("replace") == drafts["export"]
    path = _path_row(ui, app, "export", "Replace" if replacing else "Export")
    if replacing:
        ui.text("That file exists. Confirm again to replace it.", ui.theme.caution)
    if path and os.path.exists(path) and not replacing:
        drafts["replace"] = drafts["export"]
    elif path:
        drafts.pop("replace", None)
        app.session.export(Path(path), drafts["on"])
        app.state.dialog = None


def _help(ui: Ui, app: "App") -> None:
    ui.text("Keys and mouse", size=ui.theme.title)
    for shown, meaning in [*POINTER, *((key.shown, key.meaning) for key in KEYS if key.shown)]:
        row = ui.reserve(ui.width, ui.px(ui.theme.body + 1))
        ui.write(row.at(0, 0.5), shown, ui.theme.accent_hovered)
        ui.write(row.at(0.27, 0.5), meaning)


DIALOGS: dict[str, Callable[[Ui, "App"], None]] = {
    **{kind: partial(_open, kind) for kind in _OPEN},
    "export": _export,
    "help": _help,
}
