"""Diagnose: the findings of `get-core diagnose`, each with a way to its layer."""

import json

from viewer.experiment import shuffle
from viewer.scene import Picture, marks
from viewer.session import Message
from viewer.shell.context import Context
from viewer.theme import Colour
from viewer.widgets import Ui, imgui
from viewer.workspaces.debug import kinds, remote, surface
from viewer.workspaces.debug.base import Tool, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Report

_ALWAYS_SHOWN = 3


def _report(focus: DebugFocus) -> Report | None:
    answer = focus.data.answer(focus.scene) if focus.scene.finite else None
    return focus.ask("findings", "Diagnosing", remote.verdicts.diagnosis, answer)


def _ink(ui: Ui, outcome: str) -> Colour:
    theme = ui.theme
    inks = {"error": theme.bad, "warning": theme.caution, "passed": theme.good}
    return inks.get(outcome, theme.muted)


def picture(focus: DebugFocus) -> Picture:
    if focus.scene.finite:
        return surface.answer(focus)
    result = marks.blank(focus)
    result.caption = "The model's output is not finite, so there is no prediction to show."
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    if focus.scene.finite:
        surface.answer_choice(ui, focus)
    if (report := _report(focus)) is None:
        return
    ui.heading("The report")
    if ui.button("copy", "Copy as JSON", "As get-core diagnose --json prints it."):
        imgui.SetClipboardText(json.dumps(report.json, indent=2))
        focus.session.message = Message("The findings are on the clipboard.")


def checked(ui: Ui, context: Context, focus: DebugFocus) -> None:
    px = ui.px
    if (report := _report(focus)) is None:
        return
    ui.text("What was checked in the network")
    checks = report.json["checks"]
    table = ui.reserve(ui.width, ui.height - px(2))
    for number, check in enumerate(checks):
        x, y = table.at(0, (number + 0.5) / len(checks))
        ui.write((x, y), check["outcome"], _ink(ui, check["outcome"]))
        ui.write((x + px(80), y), check["name"].capitalize())
        ui.write((x + px(220), y), ui.shorten(check["about"], table.width - px(220)))


def _prediction(ui: Ui, focus: DebugFocus, report: Report) -> None:
    if (score := report.json["score"]) is None:
        ui.text("Accuracy unknown", size=ui.theme.title)
        ui.text(f"The prediction is not scored, as {report.unscored}.")
        return
    title = f"{surface.score_name(focus)} {score['value']:.1%}"
    ui.text(title, size=ui.theme.title, tip=surface.score_tip(focus))
    ui.text(score["message"])
    if not any(score["kinds"].values()):
        return
    clicked = [kinds.share_row(ui, "kind", kind, score["kinds"]) for kind in score["kinds"]]
    tip = "See each kind's remedy."
    if ui.button("why", "See what helps", tip) or any(clicked):
        focus.state.debug.tool = "errors"


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    theme = ui.theme
    if (report := _report(focus)) is None:
        ui.text("Diagnosis", size=theme.title)
        waiting(ui, focus, "findings")
        return
    _prediction(ui, focus, report)
    ui.heading("The network", "Faults in how it is built or trained, whatever its accuracy.")
    worst = report.findings[0]["severity"] if report.findings else "note"
    ui.text(report.verdict, None if worst == "note" else _ink(ui, worst))
    faults = sum(finding["severity"] != "note" for finding in report.findings)
    first_folded = max(faults, _ALWAYS_SHOWN)
    for number, finding in enumerate(report.findings):
        severity, layer, message = finding["severity"], finding["layer"], finding["message"]
        if number == first_folded:
            title = f"More notes ({len(report.findings) - number})"
            if not ui.fold("notes", title, focus.data.unfolded):
                break
        gap = ui.reserve(ui.width, ui.px(6))
        ui.line(gap.at(0, 0.5), gap.at(1, 0.5), theme.rule)
        ui.text(severity.capitalize() + _where(focus, layer), _ink(ui, severity))
        ui.text(message, size=theme.small)
        tip = "Open the tool that shows this, at this layer."
        placed = any(finding[x] is not None for x in ("head", "symmetry", "field"))
        if (
            (placed or (layer and severity == "error"))
            and focus.scene.finite
            and ui.button(f"finding:{number}", "Show me", tip, ui.px(96))
        ):
            _show(focus, finding)


def _where(focus: DebugFocus, path: str | None) -> str:
    """With the number that an attention layer has in the other tools."""
    names = [layer.name for layer in focus.scene.layers]
    if path in names:
        return f" in layer {names.index(path)} ({path})"
    return f" in {path}" if path else ""


def _show(focus: DebugFocus, finding: dict) -> None:
    state, debug, layer = focus.state, focus.state.debug, finding["layer"]
    if finding["head"] is not None:
        debug.tool, state.head = "drill", finding["head"]
        state.layer = [x.name for x in focus.scene.layers].index(layer)
    elif finding["symmetry"] is not None and focus.scene.model.reads_mesh:
        state.workspace = "explore"
        shuffle(state, "rotation")
    elif finding["symmetry"] is not None:
        debug.tool, debug.symmetry, debug.suspect = "symmetry", finding["symmetry"], layer
    else:
        debug.tool, debug.module, debug.glyph = "features", layer, "norm"
        debug.field = finding["field"] or 0


TOOL = Tool(
    "Diagnose",
    "Score the prediction, run every check of the network, and name the layers at fault.",
    picture,
    controls,
    inspect,
    strips=(checked,),
    needs_output=False,
    by_vertex=True,
)
