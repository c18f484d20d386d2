"""The path field of the dialogs, with its browser of files."""

import os
from pathlib import Path
from typing import NamedTuple

from viewer.shell.context import Context
from viewer.shell.picker import completion, typed_path
from viewer.widgets import Ui, imgui

_LIST_HEIGHT = 212


def path_row(
    ui: Ui,
    context: Context,
    name: str,
    action: str,
    endings: tuple[str, ...] = (),
    *,
    writes: bool = False,
    browse: bool = False,
    folders: bool = False,
) -> str | None:
    """Returns the path once it is confirmed.

    Folders and the files with these `endings` are listed under it: from the start with `browse`,
    and otherwise once the person types or asks. Unless it takes `folders`, it looks into one.
    """
    picker, width = context.picker, ui.width - ui.px(2 * (92 + ui.theme.gap))
    draft, appearing = context.drafts.get(name, ""), imgui.IsWindowAppearing()
    hint = "Type or paste a path; Tab completes it"
    entered, context.drafts[name] = ui.field("path", hint, draft, width, focus=appearing)
    browse = browse if picker.browsing is None else picker.browsing
    picker.browsing = browse or draft != context.drafts[name]
    path = typed_path(context.drafts[name])
    folder, start = os.path.split(path)
    if imgui.IsItemActive() and imgui.IsKeyPressed(imgui.ImGuiKey_Tab):
        rest = completion(start, picker.names(folder or ".", start, endings))
        imgui.GetIO().AddInputCharactersUTF8(rest.encode(errors="replace").decode())
    ui.same_line()
    tip = "Show or hide the list of files."
    picker.browsing ^= ui.button("browse", "Browse", tip, ui.px(92), quiet=not picker.browsing)
    ui.same_line()
    confirmed = ui.button("confirm", action, "Or press Enter.", ui.px(92), chosen=True) or entered
    if picker.browsing and (clicked := _browser(ui, context, name, path, endings, writes)):
        is_folder = clicked.endswith(os.sep)
        path, confirmed = clicked + start * (is_folder and writes), not (is_folder or writes)
        context.drafts[name] = path.encode(errors="replace").decode()
    if not (confirmed and path):
        return None
    if os.path.isdir(path) and not folders:
        context.drafts[name], picker.browsing = os.path.join(context.drafts[name], ""), True
        return None
    if not writes and folder and not os.path.lexists(path):  # A bare name may be a shipped one.
        context.session.fail(f"{path}: no such file or folder")
        return None
    if not writes and os.path.exists(path):
        context.memory.add_recent(name, os.path.abspath(path))
    return path


def _browser(
    ui: Ui, context: Context, name: str, path: str, endings: tuple[str, ...], writes: bool
) -> str | None:
    """Returns the path that was clicked, with a slash at the end of a folder to look into."""
    folder, start = os.path.split(path)
    folder, clicked = os.path.abspath(folder), None
    rows = [(f"recent:{x}", x, "recent", x) for x in context.memory.get(name) if not path]
    parent = os.path.join(os.path.dirname(folder), "")
    rows.append(("file:..", f"Up from {folder}", "", parent))
    for x in context.picker.names(folder, "" if writes else start, endings):
        rows.append((f"file:{x}", x, "folder" * x.endswith(os.sep), os.path.join(folder, x)))
    with ui.region("files", 0, ui.px(_LIST_HEIGHT)):
        for key, label, hint, target in rows:
            if not imgui.IsRectVisible((1, ui.px(ui.theme.row))):
                imgui.SetCursorPosY(imgui.GetCursorPosY() + ui.px(ui.theme.row - 1))
            elif ui.entry(key, ui.shorten(label, ui.width - ui.px(80)), hint, "", False):
                clicked = target
                imgui.SetScrollY(0)
        ui.reserve(1, 1)
    return clicked


def path_button(ui: Ui, context: Context, dialog: str, label: str, current: str | None) -> None:
    """It opens a dialog, and names what has been chosen there."""
    text = f"{label}: {Path(current).name}" if current else f"{label}…"
    if ui.button(f"open {dialog}", text, current or "Choose it. Dropping it works too."):
        context.state.dialog = dialog


def suggest(context: Context, name: str, file: str) -> None:
    """Fill a field with a file in the working folder, unless the user has typed another."""
    drafts, path = context.drafts, os.path.abspath(file).encode(errors="replace").decode()
    if drafts.get(name) == drafts.get(f"suggested {name}"):
        drafts[name] = drafts[f"suggested {name}"] = path


class Target(NamedTuple):
    path: Path
    overwrite: bool = False
    """Whether the person has agreed to replace the file."""


def target_row(ui: Ui, context: Context, name: str, action: str, suffix: str) -> Target | None:
    """A `path_row` for a file to write, which asks before it replaces one."""
    drafts = context.drafts
    replacing = drafts.get("replace") == drafts[name]
    path = path_row(ui, context, name, "Replace" if replacing else action, (suffix,), writes=True)
    if replacing:
        ui.text("That file exists. Confirm again to replace it.", ui.theme.caution)
    if path is None:
        return None
    path += "" if Path(path).suffix else suffix
    if os.path.exists(path) and drafts.get("replace") != drafts[name]:
        drafts["replace"] = drafts[name]
        return None
    context.state.dialog = None
    return Target(Path(path), overwrite=drafts.pop("replace", None) == drafts[name])
