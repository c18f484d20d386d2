"""Diagnose: the findings of `get-core diagnose`, each with a way to its layer."""

import json
from collections import Counter

from viewer.scene import Picture, marks
from viewer.session import Message
from viewer.shell.context import Context
from viewer.widgets import Ui, imgui
from viewer.workspaces.debug import remote, surface
from viewer.workspaces.debug.base import Tool, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Report

_CHECKS = (
    "Non-finite weights and activations, dead and uniform heads, dead fields, a collapsed "
    "prediction, broken equivariance, starved neighbourhoods, and sensitivity to remeshing."
)


def _report(focus: DebugFocus) -> Report | None:
    return focus.ask("findings", "Diagnosing", remote.verdicts.diagnosis)


def picture(focus: DebugFocus) -> Picture:
    if focus.scene.finite:
        return surface.answer(focus)
    result = marks.blank(focus)
    result.caption = "The model's output is not finite, so there is no prediction to show."
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    ui.heading("What is checked")
    ui.note(_CHECKS)
    tip = "As get-core diagnose --json prints them."
    if (report := _report(focus)) is not None and ui.button("copy", "Copy as JSON", tip):
        imgui.SetClipboardText(json.dumps(report.json, indent=2))
        focus.session.message = Message("The findings are on the clipboard.")
    if focus.scene.finite:
        surface.answer_choice(ui, focus)


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    theme = ui.theme
    if (report := _report(focus)) is None:
        ui.text("Diagnosis", size=theme.title)
        waiting(ui, focus, "findings")
        return
    counts = Counter(finding["severity"] for finding in report.findings)
    inks = {"error": theme.bad, "warning": theme.caution, "note": theme.muted}
    errors, warnings, notes = (f"{counts[x] or 'no'} {x}{'s' * (counts[x] != 1)}" for x in inks)
    ui.text(errors.capitalize(), theme.bad if counts["error"] else theme.good, theme.title)
    ui.note(f"{warnings.capitalize()} and {notes}, on {focus.scene.name}")
    for number, finding in enumerate(report.findings):
        severity, layer, message = finding["severity"], finding["layer"], finding["message"]
        gap = ui.reserve(ui.width, ui.px(12))
        ui.line(gap.at(0, 0.5), gap.at(1, 0.5), theme.rule)
        ui.text(f"{severity.capitalize()}{f' in {layer}' if layer else ''}", inks[severity])
        ui.text(message, size=theme.small)
        tip = "Open the tool that shows this, at this layer."
        if (
            (layer or finding["symmetry"])
            and focus.scene.finite
            and ui.button(f"finding:{number}", "Show me", tip, ui.px(96))
        ):
            _show(focus, finding)


def _show(focus: DebugFocus, finding: dict) -> None:
    state, debug, layer = focus.state, focus.state.debug, finding["layer"]
    if finding["head"] is not None:
        debug.tool, state.head = "drill", finding["head"]
        state.layer = [x.name for x in focus.scene.layers].index(layer)
    elif finding["symmetry"] is not None:
        debug.tool, debug.symmetry, debug.suspect = "symmetry", finding["symmetry"], layer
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
