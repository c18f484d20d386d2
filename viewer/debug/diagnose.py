"""Diagnose: the findings of `get-core diagnose`, each with a way to its layer."""

import json
from collections import Counter
from typing import TYPE_CHECKING

from viewer import marks
from viewer.debug import surface
from viewer.debug.base import Tool, ask, waiting
from viewer.focus import Focus
from viewer.gui import imgui
from viewer.picture import Picture
from viewer.session import Message
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App

_CHECKS = (
    "Non-finite weights and activations, dead and uniform heads, dead fields, a collapsed "
    "prediction, broken equivariance, starved neighbourhoods, and sensitivity to remeshing."
)


def _findings(focus: Focus) -> list[dict] | None:
    return ask(focus, "findings", "Diagnosing", "verdicts:diagnosis")


def picture(focus: Focus) -> Picture:
    if focus.scene.finite:
        return surface.answer(focus, focus.scene.logits)
    result = marks.blank(focus)
    result.caption = "The model's output is not finite, so there is no prediction to show."
    return result


def controls(ui: Ui, app: "App", focus: Focus) -> None:
    ui.heading("What is checked")
    ui.note(_CHECKS)
    tip = "As get-core diagnose --json prints them."
    if (findings := _findings(focus)) is not None and ui.button("copy", "Copy as JSON", tip):
        imgui.SetClipboardText(json.dumps({"findings": findings}, indent=2))
        focus.session.message = Message("The findings are on the clipboard.")
    if focus.scene.finite:
        surface.answer_choice(ui, focus)


def inspect(ui: Ui, app: "App", focus: Focus) -> None:
    theme = ui.theme
    if (findings := _findings(focus)) is None:
        ui.text("Diagnosis", size=theme.title)
        waiting(ui, focus, "findings")
        return
    counts = Counter(finding["severity"] for finding in findings)
    inks = {"error": theme.bad, "warning": theme.caution, "note": theme.muted}
    errors, warnings, notes = (f"{counts[x] or 'no'} {x}{'s' * (counts[x] != 1)}" for x in inks)
    ui.text(errors.capitalize(), theme.bad if counts["error"] else theme.good, theme.title)
    ui.note(f"{warnings.capitalize()} and {notes}, on {focus.scene.name}")
    for number, finding in enumerate(findings):
        severity, layer, message = finding["severity"], finding["layer"], finding["message"]
        ui.heading("")
        ui.text(f"{severity.capitalize()}{f' in {layer}' if layer else ''}", inks[severity])
        ui.text(message, size=theme.small)
        tip = "Open the tool that shows this, at this layer."
        if (
            layer
            and focus.scene.finite
            and ui.button(f"finding:{number}", "Show me", tip, ui.px(96))
        ):
            _show(focus, layer, message)


def _show(focus: Focus, layer: str, message: str) -> None:
    state, debug = focus.state, focus.state.debug
    layers = [x.name for x in focus.scene.layers]
    if message.startswith("head ") and layer in layers:
        debug.tool, state.layer, state.head = "drill", layers.index(layer), int(message.split()[1])
    elif "breaks" in message:
        debug.tool, debug.suspect, debug.symmetry = "symmetry", layer, "cyclic_gauge"
        if "rotations" in message:
            debug.symmetry = "rotation"
        elif "any angle" in message:
            debug.symmetry = "any_gauge"
    else:
        debug.tool, debug.module, debug.glyph = "features", layer, "norm"


TOOL = Tool(
    "Diagnose",
    "Run every check, and list what is wrong and in which layer.",
    picture,
    controls,
    inspect,
    needs_output=False,
)
