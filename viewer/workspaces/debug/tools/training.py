"""Training: a run's curves and checkpoints, also while it is still going."""

import math
import os

from viewer.scene import Picture, marks
from viewer.shell.context import Context
from viewer.shell.paths import path_button
from viewer.widgets import Ui
from viewer.workspaces.debug import surface
from viewer.workspaces.debug.base import Tool, stepper, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.plots import curves
from viewer.workspaces.debug.results import History

_METRICS = {
    "loss": ("Training loss", ".3f", "The mean loss over the epoch."),
    "val_accuracy": ("Validation", ".1%", "The accuracy on the meshes held out."),
    "finer_val_accuracy": ("Subdivided", ".1%", "The same, on finer copies of those meshes."),
    "val_error": ("Validation error", ".1%", "The relative error on the meshes held out."),
    "finer_val_error": ("Subdivided", ".1%", "The same, on finer copies of those meshes."),
    "seconds": ("Seconds", ".0f", "How long the epoch took."),
}


def _epoch(history: History, model: str) -> int | None:
    return history.epochs.get(os.path.realpath(model))


def _line(history: History, metric: str) -> dict[int, float]:
    values = {line["epoch"]: line.get(metric) for line in history.metrics}
    return {n: x for n, x in values.items() if isinstance(x, int | float) and math.isfinite(x)}


def _validation(focus: DebugFocus, history: History) -> str:
    """The name of the run's score. Without any, it is the one that the model would have."""
    errors = focus.scene.model.targets and not _line(history, "val_accuracy")
    return "val_error" if errors or _line(history, "val_error") else "val_accuracy"


def _scrub(focus: DebugFocus, history: History, epoch: int) -> None:
    if history.checkpoints:
        nearest = min(history.checkpoints, key=lambda other: abs(other - epoch))
        focus.state.model, focus.state.debug.follow = history.checkpoints[nearest], False


def picture(focus: DebugFocus) -> Picture:
    scene = focus.scene
    if not scene.finite:
        result = marks.blank(focus)
        result.caption = f"{scene.model.name} has no finite output. Diagnose names the layer."
        return result
    result = surface.answer(focus)
    result.caption = f"{scene.model.name}. {result.caption}"
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    state, history = focus.state, focus.data.history
    ui.heading("Run")
    path_button(ui, context, "run", "Folder", state.debug.run_path)
    if history and history.checkpoints:
        epochs, epoch = list(history.checkpoints), _epoch(history, state.model)
        place = epochs.index(epoch) if epoch in epochs else len(epochs) - 1
        shown, tip = "none" if epoch is None else f"epoch {epoch}", "Load the model as it was then."
        if (
            moved := stepper(ui, "checkpoint", "Checkpoint", place, len(epochs), tip, shown)
        ) != place:
            _scrub(focus, history, epochs[moved])
        tip = "Load each new checkpoint as the run writes it."
        if (
            ui.checkbox("follow", "Follow the newest", state.debug.follow, tip)
            != state.debug.follow
        ):
            state.debug.follow = not state.debug.follow
            if state.debug.follow:
                state.model = history.checkpoints[epochs[-1]]
    surface.answer_choice(ui, focus)


def plots(ui: Ui, context: Context, focus: DebugFocus) -> None:
    theme, history = ui.theme, focus.data.history
    if history is None or not history.metrics:
        ui.note("The curves appear here once a run has finished an epoch.")
        return
    rect = ui.reserve(ui.width, ui.height - ui.px(2))
    last = max(x["epoch"] for x in history.metrics)
    halves = rect.inset(0, 0, rect.width * 0.55, 0), rect.inset(rect.width * 0.45, 0, 0, 0)
    score = _validation(focus, history)
    groups = {"loss": theme.loaded_model}, {score: theme.good, f"finer_{score}": theme.caution}
    marked = _epoch(history, focus.scene.source.model)
    for half, group in zip(halves, groups, strict=True):
        lines = [(_METRICS[x][0], colour, _line(history, x)) for x, colour in group.items()]
        name, lines = next(iter(group)), [line for line in lines if line[2]]
        if not lines:
            text = f"No {_METRICS[name][0].lower()} in this run"
            ui.write(half.centre, text, theme.muted, theme.small, anchor=(0.5, 0.5))
        elif epoch := curves(ui, f"curve:{name}", half, lines, last, marked, _METRICS[name][1]):
            _scrub(focus, history, epoch)


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    scene, theme, history = focus.scene, ui.theme, focus.data.history
    ui.text(
        ui.shorten(history.name if history else "No run", ui.width, theme.title), size=theme.title
    )
    if focus.state.debug.run_path is None:
        ui.note("Open the folder of a run on the left. It may still be training.")
    elif history is None:
        waiting(ui, focus, "run")
    if history is None:
        return
    if focus.state.debug.data_path is None and focus.state.mesh == "body":
        ui.text(
            "To see the run on its own meshes, open its data under the first question.",
            size=theme.small,
        )
    planned = f" of {history.planned}" if history.planned else ""
    ui.fact("Epochs done", f"{len(history.metrics)}{planned}", "New ones appear by themselves.")
    if scores := _line(history, score := _validation(focus, history)):
        best = (min if score == "val_error" else max)(scores, key=scores.__getitem__)
        tip = f"{_METRICS[score][2]} This is the best so far."
        ui.fact("Best validation", f"{scores[best]:.1%} at epoch {best}", tip)
    if (epoch := _epoch(history, scene.source.model)) is None:
        ui.note("The model on screen is not one of this run's checkpoints.")
        return
    ui.heading(f"On screen: epoch {epoch}")
    for metric, (label, form, tip) in _METRICS.items():
        if (value := _line(history, metric).get(epoch)) is not None:
            ui.fact(label, format(value, form), tip)
    if scene.finite and (scene.truth or scene.values.errors):
        ui.heading("On this mesh")
        surface.score_fact(ui, focus)
    if (newest := max(history.checkpoints, default=epoch)) != epoch:
        tip = "Show the newest checkpoint beside this one."
        if ui.button("compare newest", f"Compare with epoch {newest}", tip):
            focus.state.debug.compare_path = history.checkpoints[newest]
            focus.state.debug.tool = "compare"


TOOL = Tool(
    "Training",
    "A run's curves and checkpoints, also while it trains.",
    picture,
    controls,
    inspect,
    strips=(plots,),
    needs_output=False,
)
