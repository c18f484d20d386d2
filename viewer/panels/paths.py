"""The path fields of the dialogs, and the system's file dialog behind them."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.gui import imgui
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App

NATIVE = "Browse opens the system's file dialog, which on Linux needs zenity or kdialog."


def path_row(
    ui: Ui, app: "App", name: str, action: str, endings: tuple[str, ...] = ()
) -> str | None:
    """A path field with its two buttons. Returns the path once it is confirmed.

    With `endings` it is for a file to open, and without them for one to write.
    """
    width = ui.width - ui.px(2 * (92 + ui.theme.gap))
    draft, focus = app.drafts.get(name, ""), imgui.IsWindowAppearing()
    entered, app.drafts[name] = ui.field("path", "Type or paste a path", draft, width, focus=focus)
    path = os.path.expanduser(app.drafts[name].strip().strip("\"'"))
    ui.same_line()
    if ui.button("browse", "Browse…", NATIVE, ui.px(92)) and app.picker is None:
        # Imported here, as it would add to the start-up time.
        from imgui_bundle import portable_file_dialogs as native

        if endings:
            app.picker = name, native.open_file(action, "", _filters(endings))
        else:
            app.picker = name, native.save_file(action, path)
    ui.same_line()
    confirmed = ui.button("confirm", action, "Or press Enter.", ui.px(92), chosen=True)
    return path if (entered or confirmed) and path else None


def _filters(endings: tuple[str, ...]) -> list[str]:
    """Names and patterns in turn. On Linux a pattern minds the letters' case."""
    patterns = " ".join(f"*{ending} *{ending.upper()}" for ending in endings)
    return ["Files that can be opened", patterns, "All files", "*"]


def suggest(app: "App", name: str, file: str) -> None:
    """Fill a field with a file in the working folder, unless the user has typed another."""
    drafts, path = app.drafts, os.path.abspath(file).encode(errors="replace").decode()
    if drafts.get(name) == drafts.get(f"suggested {name}"):
        drafts[name] = drafts[f"suggested {name}"] = path


def target_row(ui: Ui, app: "App", name: str, action: str, suffix: str) -> Path | None:
    """A `path_row` for a file to write, which asks before it replaces one."""
    drafts = app.drafts
    replacing = drafts.get("replace") == drafts[name]
    path = path_row(ui, app, name, "Replace" if replacing else action)
    if replacing:
        ui.text("That file exists. Confirm again to replace it.", ui.theme.caution)
    if path is None:
        return None
    path += "" if Path(path).suffix else suffix
    if os.path.exists(path) and drafts.get("replace") != drafts[name]:
        drafts["replace"] = drafts[name]
        return None
    drafts.pop("replace", None)
    app.state.dialog = None
    return Path(path)
