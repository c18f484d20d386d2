"""The dialogs: open a file, write one, the menu and the list of keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from get_core._support.shipped import shipped
from viewer.shell import exports
from viewer.shell.catalogue import ARCHIVE_SUFFIXES, model_descriptions, suffixes
from viewer.shell.keys import KEYS, POINTER, SWITCHING
from viewer.shell.overrides import overrides_button, overrides_dialog
from viewer.shell.paths import path_row
from viewer.shell.saving import is_view
from viewer.shell.shell import Shell
from viewer.shell.views.heads.surveys import surveys_of
from viewer.widgets import Rect, Ui

_HALF_WIDTHS = {"help": 510, "menu": 180, "model": 340}
_OPEN = {
    "mesh": ("Open a mesh", "A surface of triangles or polygons."),
    "model": ("Load a model", "A file made by get-core train."),
    "labels": ("Open labels", "One label for each vertex, face or edge, or a list of named parts."),
    "view": ("Open a saved view", "A file made by Save view."),
}


def dialog(ui: Ui, shell: Shell, window: Rect) -> None:
    name = shell.state.dialog
    if name != shell.last_dialog:
        shell.last_dialog, shell.picker.browsing, shell.figure_preview = name, None, None
    if name is None:
        return
    (x, y), half = window.at(0.5, 0.08), ui.px(_HALF_WIDTHS.get(name, 290))
    rect = Rect(x - half, y, x + half, window.bottom)
    with ui.panel(f"dialog:{name}", rect, floating=True):
        if name in DIALOGS:
            DIALOGS[name](ui, shell)
        else:
            shell.workspace.dialog(ui, name)
        if ui.button("close", "Close", "Close this dialog (Esc).", ui.px(90)):
            shell.state.dialog = None


def _open(kind: str, ui: Ui, shell: Shell) -> None:
    (title, meaning), endings = _OPEN[kind], suffixes(kind)
    ui.text(title, size=ui.theme.title)
    ui.note(f"{meaning} You can also drop it on the window.\nFile types: {'  '.join(endings)}")
    path = path_row(ui, shell, kind, "Open", endings, browse=kind not in ("mesh", "model"))
    if kind == "mesh":
        path = _shipped_meshes(ui, shell) or path
        ui.heading("For any mesh")
        overrides_button(ui, shell)
    elif kind == "model" and not shell.picker.browsing:
        path = _shipped_models(ui, shell) or path
    if not path:
        return
    shell.state.dialog, shell.drafts[kind] = None, ""
    if kind == "view" or (kind == "mesh" and is_view(path)):
        shell.saved_views.open(Path(path))
    else:
        shell.session.open(kind, path)


def _heads_data(ui: Ui, shell: Shell) -> None:
    ui.text("Survey the heads on many meshes", size=ui.theme.title)
    ui.note("Any folder of meshes, or a data set, such as the built-in bodies.")
    if path := path_row(ui, shell, "data", "Survey", ARCHIVE_SUFFIXES, browse=True, folders=True):
        shell.state.dialog = None
        surveys_of(shell.session).open_data(shell.state, path)


def _shipped_meshes(ui: Ui, shell: Shell) -> str | None:
    ui.heading("Shipped")
    width, clicked = ui.columns(3), None
    for place, name in enumerate(shipped("mesh")):
        if place % 3:
            ui.same_line()
        if ui.button(f"shipped:{name}", name, "", width, chosen=name == shell.state.mesh):
            clicked = name
    return clicked


def _shipped_models(ui: Ui, shell: Shell) -> str | None:
    ui.heading("Shipped")
    current, clicked = shipped("model").get(shell.state.model), None
    for name, description in model_descriptions().items():
        chosen = current is not None and current.stem == name
        if ui.described_button(f"shipped:{name}", name, description, chosen=chosen):
            clicked = name
    return clicked


def _help(ui: Ui, shell: Shell) -> None:
    ui.text("Keys and mouse", size=ui.theme.title)
    lines = [*POINTER, SWITCHING, *((key.shown, key.meaning) for key in KEYS if key.shown)]
    half = (len(lines) + 1) // 2
    for place in range(half):
        row = ui.reserve(ui.width, ui.px(ui.theme.body + 3))
        for column, (shown, meaning) in enumerate(lines[place::half]):
            ui.write(row.at(0.52 * column, 0.5), shown, ui.theme.accent_hovered)
            ui.write(row.at(0.52 * column + 0.1, 0.5), meaning)


DIALOGS: dict[str, Callable[[Ui, Shell], None]] = {
    **{kind: partial(_open, kind) for kind in _OPEN},
    "heads data": _heads_data,
    "surface": overrides_dialog,
    "export": exports.export,
    "save": exports.save,
    "help": _help,
}
