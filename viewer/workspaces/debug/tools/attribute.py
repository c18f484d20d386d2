"""Attribute: which parts of the surface drove a prediction."""

import numpy as np

from viewer.scene import Picture, marks
from viewer.shell.context import Context
from viewer.state.debug import Method
from viewer.tasks import class_display
from viewer.widgets import Scale, Ui, imgui, top_of
from viewer.widgets.charts import class_shares
from viewer.workspaces.debug import remote
from viewer.workspaces.debug.base import Tool, edits, outcome, vertex_head, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Influence
from viewer.workspaces.debug.surface import true_class_fact

INCOMPLETE = 0.05
"""A completeness error above this calls for more steps."""
_METHODS: dict[Method, tuple[str, str]] = {
    "rollout": (
        "Rollout",
        "Attention weights multiplied out through all layers, skips and pooling. It says where "
        "information can come from, and ignores the values and the class.",
    ),
    "gradients": (
        "Gradients",
        "Integrated gradients of one class's logit, from an input of zeros to the real one.",
    ),
}
_STEPS = {n: (str(n), f"Take {n} gradients along the way.") for n in (8, 16, 32, 64)}


def _influence(focus: DebugFocus) -> Influence | None:
    debug, model, target = focus.state.debug, focus.scene.model, focus.state.evidence_class
    subject = edits(focus), None if class_display(focus).whole_mesh else focus.sample
    if debug.method == "rollout":
        return focus.ask("influence", "Rolling attention out", remote.inside.rollout, *subject)
    target = target if target in range(len(model.class_names)) else None
    title = "Integrating gradients"
    return focus.ask("influence", title, remote.inside.gradients, *subject, target, debug.steps)


def picture(focus: DebugFocus) -> Picture:
    scene, result = focus.scene, marks.blank(focus)
    if (found := _influence(focus)) is None:
        return result
    where = (
        "the mesh" if class_display(focus).whole_mesh else f"vertex {scene.vertex_of(focus.sample)}"
    )
    tip = _METHODS[focus.state.debug.method][1]
    if found.target is None:
        values = found.values / scene.mean_weights
        result.scale = Scale("Influence ÷ share of the area", "inferno", 0.1, 10, "×", tip, True)
        result.caption = f"Where the output for {where} draws on the input."
    else:
        values, name = found.values, scene.model.class_names[found.target]
        top = top_of(np.abs(values), 0.99)
        result.scale = Scale("A sample's part in the logit", "diverging", -top, top, tip=tip)
        result.caption = f"Red speaks for {name} at {where}, and blue against."
    result.colours = result.scale(scene.lift @ values)
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug = focus.state.debug
    ui.heading("Method")
    debug.method = ui.choice("method", _METHODS, debug.method)
    ui.note(_METHODS[debug.method][1])
    if debug.method == "gradients":
        ui.heading("Steps", "More steps take longer, and leave a smaller completeness error.")
        debug.steps = ui.choice("steps", _STEPS, debug.steps)


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    vertex_head(ui, context, focus)
    scene, state, theme, names = focus.scene, focus.state, ui.theme, focus.scene.model.class_names
    if (output := outcome(focus)) is None:
        waiting(ui, focus, "outcome")
        return
    ui.heading("Prediction: click a class to explain it")
    chances = class_display(focus).chances(focus, output.logits)
    clicked = class_shares(ui, "class", names, chances, 4, "Its probability. Click to explain it.")
    if clicked is not None:
        state.evidence_class, state.debug.method = clicked, "gradients"
    true_class_fact(ui, focus, int(chances.argmax()))
    if (found := _influence(focus)) is None:
        waiting(ui, focus, "influence")
        return
    if found.target is not None:
        ui.heading(ui.shorten(f"Does it add up, for {names[found.target]}?", ui.width))
        tip = "Of this class's logit less the mean logit, from an input of zeros to the real one."
        ui.fact("Change of the logit", f"{found.change:+.3f}", tip)
        ui.fact("Sum over the samples", f"{found.values.sum():+.3f}", "It should equal the change.")
        error, tip = found.completeness_error, "The gap between the two. More steps shrink it."
        colour = theme.good if error < INCOMPLETE else theme.caution
        ui.fact("Completeness error", f"{error:.1%}", tip, colour)
    size = np.abs(found.values)
    if not class_display(focus).whole_mesh:
        tip = "The share of all influence, for or against, from samples predicted as this class."
        ui.heading("Influence by predicted part", tip)
        shares = np.bincount(output.logits.argmax(1), size, len(names)) / (size.sum() or 1)
        class_shares(ui, "part", names, shares, 4, tip)
    ui.heading("The most influential samples")
    for sample in np.argsort(-size)[:5].tolist():
        value, vertex = found.values[sample], scene.vertex_of(sample)
        shown = f"{value:.2%}" if found.target is None else f"{value:+.4f}"
        tip = "Its part in the output. It is ringed on the surface; click to select it."
        if ui.entry(f"source:{sample}", f"Vertex {vertex}", shown, tip, False):
            focus.select(sample)
        if imgui.IsItemHovered():
            focus.session.hovered = sample


TOOL = Tool(
    "Attribute",
    "Which parts of the surface drove this prediction.",
    picture,
    controls,
    inspect,
    edited=True,
    needs_classes=True,
)
