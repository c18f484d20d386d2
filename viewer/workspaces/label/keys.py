"""This workspace's keys. Its help dialog lists them."""

import numpy as np

from viewer.shell.context import Context
from viewer.state.label import BRUSH_SIZES
from viewer.widgets import imgui
from viewer.workspaces.label.dialogs import accept
from viewer.workspaces.label.editor import Editor
from viewer.workspaces.label.tool_panels import TOOLS

SHARED = frozenset(
    ("Home", "U", "W", "K", "P", "T", "Equal", "KeypadAdd", "Minus", "KeypadSubtract", "Escape")
)


def handle_keys(context: Context, editor: Editor) -> None:
    io, state, own = imgui.GetIO(), context.state, context.state.labelling
    if io.WantTextInput:
        return
    if _pressed("Slash", "F1"):
        state.dialog = None if state.dialog == "label help" else "label help"
    if state.dialog is not None:
        return
    if io.KeyCtrl or io.KeySuper:
        if editor.draft is not None and editor.ready and _pressed("Z", "Y"):
            with editor.acting():
                (editor.redo if io.KeyShift or _pressed("Y") else editor.undo)()
        return
    own.tool = next((tool for tool in TOOLS if _pressed(tool[0].upper())), own.tool)
    for place, member in enumerate(
        editor.collection.classes.members[:9] if editor.collection else (), 1
    ):
        if _pressed(str(place)):
            own.label = member.label
    if step := _pressed("RightBracket") - _pressed("LeftBracket"):
        if own.tool == "fill" and editor.draft is not None:
            own.parts = max(editor.draft.part_count(own.parts) + step, 1)
        else:
            own.size = float(np.clip(round(own.size * 1.3**step), *BRUSH_SIZES))
    if step := _pressed("RightArrow", "DownArrow") - _pressed("LeftArrow", "UpArrow"):
        editor.step(step)
    if _pressed("O"):
        state.dialog = "label folder"
    if _pressed("Enter", "KeypadEnter") and editor.ready:
        accept(context, editor)


def _pressed(*names: str) -> bool:
    return any(imgui.IsKeyPressed(getattr(imgui, f"ImGuiKey_{name}"), False) for name in names)
