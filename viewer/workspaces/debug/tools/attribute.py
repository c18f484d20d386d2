"""Attribute: which parts of the surface drove a prediction."""

import numpy as np

from viewer.scene import Picture, marks
from viewer.shell.context import Context
from viewer.state.debug import Method
from viewer.tasks import class_display, display, fields
from viewer.widgets import Scale, Ui, imgui, top_of
from viewer.widgets.charts import class_shares
from viewer.workspaces.debug import remote
from viewer.workspaces.debug.base import Tool, after, edits, outcome, vertex_head, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Influence
from viewer.workspaces.debug.surface import true_class_fact

INCOMPLETE = 0.05
"""A completeness error above this calls for more steps."""
_METHODS: dict[Method, tuple[str, str]] = {
    "rollout": (
        "Rollout",
        "Attention weights multiplied out through all layers, skips and pooling. It says where "
        "information can come from, and ignores the values and the output.",
    ),
    "gradients": (
        "Gradients",
        "Integrated gradients of one number of the output, from an input of zeros to the real one.",
    ),
}
_STEPS = {n: (str(n), f"Take {n} gradients along the way.") for n in (8, 16, 32, 64)}


def _target(focus: DebugFocus) -> int | None:
    """The index of the class or the target to explain. None leaves it to the model's answer."""
    model, state = focus.scene.model, focus.state
    if model.targets:
        names = [x.name for x in model.targets]
        return names.index(state.quantity) if state.quantity in names else 0
    return state.evidence_class if state.evidence_class in range(len(model.class_names)) else None


def _whole_mesh(focus: DebugFocus) -> bool:
    targets = focus.scene.model.targets
    return targets[_target(focus) or 0].on == "mesh" if targets else display(focus).whole_mesh


def _method(focus: DebugFocus) -> Method:
    return focus.state.debug.method if focus.scene.layers else "gradients"


def _influence(focus: DebugFocus) -> Influence | None:
    debug, subject = focus.state.debug, (edits(focus), None if _whole_mesh(focus) else focus.sample)
    if _method(focus) == "rollout":
        return focus.ask("influence", "Rolling attention out", remote.inside.rollout, *subject)
    title, job = "Integrating gradients", remote.inside.gradients
    return focus.ask("influence", title, job, *subject, _target(focus), debug.steps)


def picture(focus: DebugFocus) -> Picture:
    scene, result, names = focus.scene, marks.blank(focus), focus.scene.model.class_names
    if (found := _influence(focus)) is None:
        return result
    where = "the mesh" if _whole_mesh(focus) else f"vertex {scene.vertex_of(focus.sample)}"
    tip = _METHODS[_method(focus)][1]
    if found.target is None:
        values = found.values / scene.mean_weights
        result.scale = Scale("Influence ÷ share of the area", "inferno", 0.1, 10, "×", tip, True)
        result.caption = f"Where the output for {where} draws on the input."
    else:
        values, title = found.values, f"A sample's part in the {display(focus).words.explained}"
        top = top_of(np.abs(values), 0.99)
        result.scale = Scale(title, "diverging", -top, top, tip=tip)
        result.caption = (
            f"Red speaks for {names[found.target]} at {where}, and blue against."
            if names
            else f"For {where}: {found.explains}. Red raises it, and blue lowers it."
        )
    result.colours = result.scale(scene.lift @ values)
    return result


def _signed(value: float, decimals: int) -> str:
    """A target in the user's units may be of any size."""
    return f"{value:+.{decimals}f}" if 10 ** (1 - decimals) <= abs(value) < 1e4 else f"{value:+.2e}"


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug = focus.state.debug
    ui.heading("Method")
    if focus.scene.layers:
        debug.method = ui.choice("method", _METHODS, debug.method)
    ui.note(_METHODS[_method(focus)][1])
    if _method(focus) == "gradients":
        ui.heading("Steps", "More steps take longer, and leave a smaller completeness error.")
        debug.steps = ui.choice("steps", _STEPS, debug.steps)


def _choose_class(ui: Ui, focus: DebugFocus) -> None:
    state, names = focus.state, focus.scene.model.class_names
    ui.heading("Prediction: click a class to explain it")
    chances = class_display(focus).chances(focus, focus.scene.logits)
    clicked = class_shares(ui, "class", names, chances, 4, "Its probability. Click to explain it.")
    if clicked is not None:
        state.evidence_class, state.debug.method = clicked, "gradients"
    true_class_fact(ui, focus, int(chances.argmax()))


def _choose_target(ui: Ui, focus: DebugFocus) -> None:
    state, found = focus.state, focus.scene.values.predicted
    ui.heading("Prediction: click a target to explain it")
    for index, target in enumerate(focus.scene.model.targets):
        name = target.name
        here = (
            found.whole[name] if name in found.whole else found.surface[name].samples[focus.sample]
        )
        label, value = (
            ui.shorten(name, 0.4 * ui.width),
            fields.written(here, target.unit, fields.spread_of(target)),
        )
        chosen = _method(focus) == "gradients" and index == _target(focus)
        if ui.entry(f"target:{name}", label, value, target.describe(), chosen):
            state.quantity, state.debug.method = name, "gradients"


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    vertex_head(ui, context, focus)
    scene, theme, names = focus.scene, ui.theme, focus.scene.model.class_names
    if (output := outcome(focus)) is None:
        waiting(ui, focus, "outcome")
        return
    edited = after(focus, output)
    if names:
        _choose_class(ui, edited)
    elif scene.model.targets:
        _choose_target(ui, edited)
    if (found := _influence(focus)) is None:
        waiting(ui, focus, "influence")
        return
    if found.target is not None:
        every = names or [x.name for x in scene.model.targets] or ["the descriptor"]
        ui.heading(ui.shorten(f"Does it add up, for {every[found.target]}?", ui.width))
        tip = f"Of {found.explains}, from an input of zeros to the real one."
        ui.fact(f"Change of the {display(focus).words.explained}", _signed(found.change, 3), tip)
        ui.fact(
            "Sum over the samples", _signed(found.values.sum(), 3), "It should equal the change."
        )
        error, tip = found.completeness_error, "The gap between the two. More steps shrink it."
        colour = theme.good if error < INCOMPLETE else theme.caution
        ui.fact("Completeness error", f"{error:.1%}", tip, colour)
    size = np.abs(found.values)
    if names and not _whole_mesh(focus):
        tip = "The share of all influence, for or against, from samples predicted as this class."
        ui.heading("Influence by predicted part", tip)
        shares = np.bincount(edited.scene.logits.argmax(1), size, len(names)) / (size.sum() or 1)
        class_shares(ui, "part", names, shares, 4, tip)
    ui.heading("The most influential samples")
    for sample in np.argsort(-size)[:5].tolist():
        value, vertex = found.values[sample], scene.vertex_of(sample)
        shown = f"{value:.2%}" if found.target is None else _signed(value, 4)
        tip = "Its part in the output. It is ringed on the surface; click to select it."
        if ui.entry(f"source:{sample}", f"Vertex {vertex}", shown, tip, False):
            focus.select(sample)
        if imgui.IsItemHovered():
            focus.session.hovered = sample


TOOL = Tool(
    "Influence",
    "Which parts of the surface drove this prediction.",
    picture,
    controls,
    inspect,
    edited=True,
    needs_frames=True,
)
