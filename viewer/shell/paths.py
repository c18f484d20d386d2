"""The path fields of the dialogs, and the system's file dialog behind them."""

import os
from pathlib import Path
from typing import NamedTuple

from viewer.shell.context import Context
from viewer.widgets import Ui, imgui

NATIVE = "Browse opens the system's file dialog, which on Linux needs zenity or kdialog."


def path_row(
    ui: Ui,
    context: Context,
    name: str,
    action: str,
    endings: tuple[str, ...] = (),
    *,
    folder: bool = False,
) -> str | None:
    """A path field with its two buttons. Returns the path once it is confirmed.

    With `endings` it is for a file to open, and without them for one to write, unless it is
    for a `folder`.
    """
    width = ui.width - ui.px(2 * (92 + ui.theme.gap))
    draft, focus = context.drafts.get(name, ""), imgui.IsWindowAppearing()
    entered, context.drafts[name] = ui.field(
        "path", "Type or paste a path", draft, width, focus=focus
    )
    path = typed_path(context.drafts[name])
    ui.same_line()
    if ui.button("browse", "Browse…", NATIVE, ui.px(92)):
        if folder:
            browse(context, name, "select_folder", action)
        elif endings:
            browse(context, name, "open_file", action, "", _filters(endings))
        else:
            browse(context, name, "save_file", action, path)
    ui.same_line()
    confirmed = ui.button("confirm", action, "Or press Enter.", ui.px(92), chosen=True)
    return path if (entered or confirmed) and path else None


def typed_path(text: str) -> str:
    return os.path.expanduser(text.strip().strip("\"'"))


def browse(context: Context, field: str, dialog: str, *arguments: object) -> None:
    """Open one of the system's dialogs, unless one is open. Its choice goes into the field."""
    if context.picker is None:
        # Imported here, as it would add to the start-up time.
        from imgui_bundle import portable_file_dialogs

        context.picker = field, getattr(portable_file_dialogs, dialog)(*arguments)


def _filters(endings: tuple[str, ...]) -> list[str]:
    """Names and patterns in turn. On Linux a pattern minds the letters' case."""
    patterns = " ".join(f"*{ending} *{ending.upper()}" for ending in endings)
    return ["Files that can be opened", patterns, "All files", "*"]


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
    path = path_row(ui, context, name, "Replace" if replacing else action)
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
