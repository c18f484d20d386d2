"""This workspace's dialogs."""

from collections.abc import Callable
from pathlib import Path

from get_core._support.errors import InputError
from viewer.results import name_model
from viewer.shell.catalogue import suffixes
from viewer.shell.context import Context
from viewer.shell.keys import SWITCHING
from viewer.shell.paths import path_row
from viewer.widgets import Ui, imgui
from viewer.workspaces.label.editor import Editor
from viewer.workspaces.label.storage import OWN_FOLDER

_SHIPPED = {
    "parts": "Automatic parts. Each becomes a class, which you can rename.",
    "human-exact": "The parts of a human body.",
}
_HELP = (
    ("C  B  F  E", "Click, brush, fill, erase"),
    ("1 to 9", "Choose a class"),
    ("[  ]", "A smaller or larger brush; fewer or more parts to fill"),
    ("Ctrl+Z  Ctrl+Y", "Undo, redo"),
    ("Enter", "Accept this mesh"),
    ("←  →", "Previous and next mesh"),
    ("O", "Open a folder"),
    ("Drag", "Orbit; with a brush, begin beside the mesh or hold Ctrl"),
    ("Right drag", "Pan"),
    ("Home  U  W", "The whole mesh, the axis that is up, wireframe"),
    ("K", "Skin, holes and floor"),
    SWITCHING,
    ("T  +  −", "The theme, and the size of the interface"),
)


def accept(context: Context, editor: Editor) -> None:
    """Write the labels, or ask first if the mesh has some."""
    with editor.acting():
        if editor.draft is None or editor.draft.labels.max() < 0:
            raise InputError("There is nothing to accept yet. Click on the mesh to label it.")
        if editor.existing_labels() is None:
            editor.accept()
        else:
            context.state.dialog = "label replace"


def _folder(ui: Ui, context: Context, editor: Editor) -> None:
    ui.text("Label a folder of meshes", size=ui.theme.title)
    ui.note("Or one mesh, with those beside it. You can also drop it on the window.")
    if path := path_row(
        ui, context, "label folder", "Open", suffixes("mesh"), browse=True, folders=True
    ):
        context.state.dialog = None
        editor.open(path)


def _file(ui: Ui, context: Context, editor: Editor) -> None:
    ui.text("Start from a label file", size=ui.theme.title)
    ui.note("Where it has −1, the labels follow from the rest. The file is not changed.")
    path = path_row(ui, context, "labels", "Start", suffixes("labels"), browse=True)
    if path and editor.ready:
        context.state.dialog = None
        editor.start_from_file(Path(path))


def _model(ui: Ui, context: Context, editor: Editor) -> None:
    ui.text("Start from a prediction", size=ui.theme.title)
    ui.note("A model's classes are matched to yours by name, and added if they are new.")
    chosen = path_row(ui, context, "model", "Start", suffixes("model"))
    offered = [(name, name, description) for name, description in _SHIPPED.items()]
    taught = editor.collection.model if editor.collection else None
    if (earlier := editor.earlier_model) and earlier not in (*_SHIPPED, str(taught)):
        offered.insert(0, (earlier, name_model(Path(earlier)), "The model that you had open."))
    if taught is not None:
        offered.insert(0, (str(taught), name_model(taught), "The model that you last taught."))
    for model, name, description in offered:
        if ui.described_button(f"model:{name}", name, description, chosen=False):
            chosen = model
    if chosen and editor.ready:
        context.state.dialog = None
        editor.start_from_model(chosen)


def _replace(ui: Ui, context: Context, editor: Editor) -> None:
    """No key confirms it, or Enter pressed twice would."""
    if not editor.ready or editor.entry is None:
        context.state.dialog = None
        return
    if imgui.IsWindowAppearing():
        editor.entry.label_file = editor.existing_labels()
    old, new = editor.entry.label_file or editor.entry.target, editor.entry.target
    ui.text("Replace its labels?", size=ui.theme.title)
    if old == new:
        ui.text(f"{new.name} exists, and would be overwritten.")
        ui.note(f"A copy of it is kept in {OWN_FOLDER}.")
    else:
        ui.text(f"{old.name} would stay as it is, but {new.name} would be read in its place.")
    if ui.button(
        "replace", "Replace", "Write the labels that are on screen.", ui.px(90), chosen=True
    ):
        context.state.dialog = None
        with editor.acting():
            editor.accept()
    ui.same_line()


def _help(ui: Ui, context: Context, editor: Editor) -> None:
    ui.text("Keys and mouse", size=ui.theme.title)
    for shown, meaning in _HELP:
        line = ui.reserve(ui.width, ui.px(ui.theme.body + 3))
        ui.write(line.at(0, 0.5), shown, ui.theme.accent_hovered)
        ui.write(line.at(0.23, 0.5), meaning)


DIALOGS: dict[str, Callable[[Ui, Context, Editor], None]] = {
    "label folder": _folder,
    "label file": _file,
    "label model": _model,
    "label replace": _replace,
    "label help": _help,
}
