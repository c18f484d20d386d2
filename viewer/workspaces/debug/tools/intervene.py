"""Intervene: mute heads and blocks, flatten attention or swap the transport, and see the cost."""

import numpy as np

from viewer.experiment import ROUNDING
from viewer.results import Scene
from viewer.scene import Picture, marks
from viewer.shell.context import Context
from viewer.shell.network_map import Spot, network_map
from viewer.state.debug import DebugState
from viewer.tasks import class_display, display, parts
from viewer.theme import Colour
from viewer.widgets import Rect, Ui
from viewer.widgets.charts import class_shares
from viewer.workspaces.debug import remote, surface
from viewer.workspaces.debug.base import Tool, after, edits, outcome, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.plots import visible
from viewer.workspaces.debug.results import Outcome

_SLIGHT = 0.01
"""The least harm that fills a bar, so that harmless heads look it."""
_RULES = {
    "extension": "The paper's rule: each frequency k turns by kθ.",
    "interpolation": "A blend of the two nearest whole shifts.",
    "truncation": "The nearest whole shift.",
    "none": "No transport: coordinates are copied from frame to frame.",
}


def clear(debug: DebugState) -> None:
    debug.muted_heads = debug.uniform_heads = debug.muted_blocks = ()
    debug.transport = None


def _toggled(items: tuple, item: object) -> tuple:
    return tuple(x for x in items if x != item) if item in items else (*items, item)


def _has_labels(focus: DebugFocus) -> bool:
    return display(focus).marks_changes


def picture(focus: DebugFocus) -> Picture:
    if (output := outcome(focus)) is None:
        return marks.blank(focus, focus.canvas)
    edited, debug, theme = after(focus, output), focus.state.debug, focus.theme
    result = surface.answer(edited)
    if not (_has_labels(focus) and output.output and debug.mark_changes):
        return result
    if focus.scene.hierarchy:
        if debug.surface == "parts" or not focus.scene.truth:
            # Numbered as before the edits, the parts keep their colours.
            result = parts.drawn(focus, parts.cut(focus, edited.scene.hierarchy))
            result.caption = parts.MAPS["parts"][1]
        changed = parts.changed(focus, edited.scene.hierarchy)
        result.paint(changed, "changed by the edits", theme.flipped)
        return result
    old, new = (x.scene.rows(focus.canvas).argmax(1) for x in (focus, edited))
    changed, truth = old != new, surface.true_classes(focus)
    if truth is not None and debug.surface == "errors":
        result.paint(changed & (new == truth), "made right by the edits", theme.good)
        result.paint(changed & (old == truth), "made wrong by the edits", theme.accent)
    else:
        result.paint(changed, "changed by the edits", theme.flipped)
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug, width = focus.state.debug, ui.columns(2)
    ui.heading("Swap the transport rule", "In all attention and pooling. Click again to let go.")
    own = focus.ask("rules", "Reading the transport rule", remote.verdicts.own_rules) or set()
    for place, rule in enumerate(focus.scene.model.transport_rules):
        if place % 2:
            ui.same_line()
        chosen = rule == debug.transport if debug.transport else own == {rule}
        if ui.button(f"transport:{rule}", rule, _RULES.get(rule, ""), width, chosen=chosen):
            debug.transport = None if chosen or own == {rule} else rule
    surface.answer_choice(ui, focus)
    if not _has_labels(focus):
        return
    tip = "Paint the vertices whose label differs from that of the model as loaded."
    debug.mark_changes = ui.checkbox("mark_changes", "Mark changed labels", debug.mark_changes, tip)


def switchboard(ui: Ui, context: Context, focus: DebugFocus) -> None:
    theme, debug, now = ui.theme, focus.state.debug, edits(focus)

    def block(spot: Spot) -> str | None:
        """That can be muted: itself, or else the one inside it."""
        blocks = focus.scene.model.blocks
        return next((x for x in sorted(blocks) if f"{x}.".startswith(f"{spot.path}.")), None)

    def paint(spot: Spot) -> tuple[Colour, str] | None:
        key = spot.path, spot.head
        if key in now.muted_heads or (spot.head is None and block(spot) in now.muted_blocks):
            return theme.bad, "Muted"
        return (theme.caution, "Uniform") if key in now.uniform_heads else None

    title = "Click to mute (red), again for uniform (amber)"
    if (spot := network_map(ui, focus, title, paint=paint)) is None:
        return
    if spot.head is not None:
        key = spot.path, spot.head
        muted, uniform = key in now.muted_heads, key in now.uniform_heads
        if not uniform or muted:
            debug.muted_heads = _toggled(now.muted_heads, key)
        if muted != uniform:
            debug.uniform_heads = _toggled(now.uniform_heads, key)
    elif (name := block(spot)) is not None:
        debug.muted_blocks = _toggled(now.muted_blocks, name)


def _score(scene: Scene, share: float) -> str:
    if not scene.model.class_names:
        return f"{share:.1%}"
    # A classifier has no label file, and one answer for the mesh.
    return f"{share:.1%} of {scene.truth.on}" if scene.truth else "right" if share else "wrong"


def _changes(ui: Ui, focus: DebugFocus, output: Outcome) -> None:
    tip = "The share of the vertices whose label differs from that of the model as loaded."
    if focus.scene.model.class_names:
        name = "Votes changed" if display(focus).whole_mesh else "Labels changed"
        ui.fact(name, f"{output.changed:.1%}", tip)
        return
    if focus.scene.hierarchy:
        changed = parts.changed(focus, output.output.hierarchy if output.output else None)
        ui.fact("Changed their part", f"{changed.mean():.1%}", tip)
    tip = "The L2 norm of the change of the output, over the output's own."
    ui.fact("Output changed by", f"{output.changed:.1%}", tip)


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    scene, theme, count = focus.scene, ui.theme, edits(focus).count
    title = f"{count} edit{'s' * (count > 1)}" if count else "No edits yet"
    ui.text(title, size=theme.title, tip="No weight or file is changed.")
    if not count:
        ui.note("Click a head on the map, or a block's name. A muted block passes its input on.")
    if (output := outcome(focus)) is None:
        waiting(ui, focus, "outcome")
        return
    _changes(ui, focus, output)
    if output.scores is None and scene.model.targets:
        ui.note("A mesh with true values also shows the error.")
    elif output.scores is None:
        ui.note("Open labels to see the accuracy too.")
    else:
        (old, new), name, tip = output.scores, surface.score_name(focus), surface.score_tip(focus)
        ui.fact(f"{name} as loaded", _score(scene, old), f"{tip} Without the edits.")
        gain = old - new if scene.model.targets else new - old
        colour = None if abs(gain) < ROUNDING else theme.bad if gain < 0 else theme.good
        ui.fact(f"{name} now", _score(scene, new), f"{tip} From a pass with the edits.", colour)
    for name, shown in (("As loaded", scene), ("Now", after(focus, output).scene)):
        if scene.model.targets:
            ui.heading(f"{name}, for vertex {scene.vertex_of(focus.sample)}")
            surface.values_here(ui, focus, shown.values.predicted)
        elif names := scene.model.class_names:
            ui.heading(f"{name}, for {class_display(focus).subject(focus, numbered=True)}")
            chances = class_display(focus).chances(focus, shown.logits)
            class_shares(ui, name, names, chances, 3, "The model's probability.")


def _harm_name(focus: DebugFocus) -> str:
    model = focus.scene.model
    if focus.data.answer(focus.scene) is None:
        return "labels changed" if model.class_names else "output changed"
    return "error added" if model.targets else "accuracy lost"


def ranking(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug, theme, px = focus.state.debug, ui.theme, ui.px
    answer, harms = focus.data.answer(focus.scene), None
    if debug.ranking:
        harms = focus.ask("harms", "Muting each head in turn", remote.verdicts.harms, answer)
    if harms is None:
        label = "Cancel" if debug.ranking else "Rank the heads by harm"
        tip = "Mute each head of the model as loaded in turn, and measure the loss on this mesh."
        if ui.button("rank", label, tip, primary=not debug.ranking):
            debug.ranking = not debug.ranking
            focus.session.worker.cancel("debug/intervene/harms")
        if debug.ranking:
            waiting(ui, focus, "harms")
        return
    ui.heading(f"Heads, by {_harm_name(focus)} when muted")
    top, muted = max(np.abs([x[2] for x in harms]).max(), _SLIGHT), edits(focus).muted_heads
    numbers = {layer.name: number for number, layer in enumerate(focus.scene.layers)}
    for layer, head, drop, rise in harms:
        if not visible(ui, px(23)):
            continue
        loss = "" if np.isnan(rise) else f": the loss changes by {rise:+.4f} nats"
        tip = f"{layer}, head {head}{loss}. Click to mute it."
        rect, clicked = ui.area(f"harm:{layer}:{head}", height=px(23), tip=tip)
        ui.box(rect, theme.chosen if (layer, head) in muted else theme.well)
        bar = Rect(*rect.at(0, 0.9), *rect.at(abs(drop) / top, 1))
        ui.box(bar, theme.bad if drop > 0 else theme.good, square=True)
        inner = rect.inset(px(8), 0, px(8), px(1))
        ui.write(
            inner.at(0, 0.5),
            ui.shorten(f"{numbers[layer]}  ·  {layer}, head {head}", inner.width - px(70)),
        )
        ui.write(inner.at(1, 0.5), f"{drop:.2%}", anchor=(1, 0.5))
        if clicked:
            debug.muted_heads = _toggled(muted, (layer, head))


TOOL = Tool(
    "Switch off",
    "Mute a head or a block, make attention uniform or swap the transport, and see what changes.",
    picture,
    controls,
    inspect,
    map=switchboard,
    listing=ranking,
    edited=True,
    needs_attention=True,
)
