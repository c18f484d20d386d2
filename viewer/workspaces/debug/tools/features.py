"""Features: any module's fields or channels on the surface, and the learned kernel W_V(u)."""

import numpy as np

from viewer.experiment import ROUNDING, reset, shuffle
from viewer.scene import Arrows, Lines, Picture, marks
from viewer.session import Message
from viewer.shell.context import Context
from viewer.shell.network_map import Spot, network_map, stages_of
from viewer.shell.views.base import degrees
from viewer.state.debug import Glyph
from viewer.widgets import DiscPlot, Rect, Scale, Ui, top_of
from viewer.widgets.charts import titled_scale
from viewer.workspaces.debug import channels, remote
from viewer.workspaces.debug.base import (
    Tool,
    edits,
    stepper,
    vertex_head,
    waiting,
)
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.plots import small_disc
from viewer.workspaces.debug.results import Channel, Field, Kernel

MOST_GLYPHS = 320
_GLYPHS: dict[Glyph, tuple[str, str]] = {
    "roses": ("Roses", "A rose reaches furthest where the field is furthest from zero."),
    "norm": ("Norm", "The root mean square of the field over its directions."),
    "direction": ("Direction", "Where the field's first harmonic peaks, and how high it is."),
}


def _field(focus: DebugFocus) -> tuple[Field | Channel | None, bool]:
    """And whether it is current. While the gauge alone changes, the last one stays to compare."""
    state, layers, kept = focus.state, focus.scene.layers, focus.data.kept
    module = state.debug.module or (layers[focus.layer].name if layers else "")
    subject = edits(focus), state.pose, module, state.debug.field
    key = focus.scene, subject[0], *subject[2:]
    if (field := focus.ask("field", "Recording features", remote.inside.field, *subject)) is None:
        return kept.get(key), False
    focus.data.kept = {key: field}
    return field, True


def _kernel(focus: DebugFocus) -> Kernel | None:
    if focus.scene.layers[focus.layer].is_global:
        return None
    debug, layer = focus.state.debug, focus.scene.layers[focus.layer].name
    fields = debug.field, debug.in_field
    return focus.ask("kernel", "Reading the kernel", remote.inside.kernel, layer, *fields)


def picture(focus: DebugFocus) -> Picture:
    scene, theme, result = focus.scene, focus.theme, marks.blank(focus)
    field, current = _field(focus)
    if field is None:
        return result
    if isinstance(field, Channel):
        return channels.picture(focus, field)
    glyph, some = focus.state.debug.glyph, slice(MOST_GLYPHS)
    samples = field.samples[some]
    size, centres = 0.56 / np.sqrt(len(samples)), focus.above(samples, 0.005)
    owner = np.arange(len(scene.samples))
    owner = owner if len(field.samples) == len(owner) else scene.parent
    result.caption = f"{field.module}, field {field.number}. {_GLYPHS[glyph][1]}"
    if not current:
        result.caption = f"{field.module}, field {field.number}, before the frames turned…"
    if glyph == "roses":
        top = top_of(np.abs(field.rose_values).max(1), 0.98)
        # A rose's area, not its width, goes with the field's size, or most would be specks.
        reach = np.abs(field.rose_values[some]).max(1).clip(min=1e-30)[:, None, None]
        points = centres[:, None] + size * field.roses[some] / np.sqrt(reach * reach.clip(min=top))
        segments = np.stack([points, np.roll(points, -1, axis=1)], axis=2)
        positive = field.rose_values[some] + np.roll(field.rose_values[some], -1, axis=1) >= 0
        for name, colour, where in (
            ("positive", theme.vector, positive),
            ("negative", theme.path, ~positive),
        ):
            result.marks[name] = Lines.of_segments(segments[where], colour, 0.0009)
            result.key.append((f"{name}; full size from {top:g}", colour))
        result.colours[:] = theme.far_vector
    else:
        lengths = np.linalg.norm(field.direction, axis=1)
        values, title = (field.norm, "Norm") if glyph == "norm" else (lengths, "First harmonic")
        result.scale = Scale(
            f"{title} of the field", "viridis", 0, top_of(values, 0.98), tip=_GLYPHS[glyph][1]
        )
        result.colours = result.scale(scene.lift @ values[owner])
        if glyph == "direction":
            strong = lengths[some] > 0.05 * result.scale.high
            vectors = 1.2 * size * field.direction[some][strong] / lengths[some][strong, None]
            normals = scene.frames[samples[strong], 2]
            result.marks["peaks"] = Arrows(
                centres[strong], vectors, normals, theme.vector, 0.0016, theme.outline
            )
            result.arrow_key.append(("towards the peak", theme.vector))
    marks.add_axes(result, focus, int(field.samples[owner[focus.sample]]))
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    state, debug, data = focus.state, focus.state.debug, focus.data
    ui.heading("Features")
    # The sliders go by the last result, or they would vanish under the pointer while it runs.
    _field(focus)
    last = next((x for (scene, *_), x in data.kept.items() if scene is focus.scene), None)
    if focus.scene.layers or isinstance(last, Field):
        debug.glyph = ui.choice("glyph", _GLYPHS, debug.glyph)
    if last is not None:
        _pickers(ui, focus, last)
    if focus.scene.model.reads_mesh:
        return
    width, tip = ui.columns(2), "and run the network again. The glyphs should stay put"
    order = focus.scene.model.order
    if ui.button("turn cyclic", "Shuffle  (G)", f"By multiples of 360°/{order}, {tip} (G).", width):
        shuffle(state, "cyclic")
    ui.same_line()
    if ui.button("turn any", "Any angle  (A)", f"Turn each frame freely, {tip} (A).", width):
        shuffle(state, "any")
    if state.pose.regauges and ui.button("reset", "Reset  (0)", "Back to the frames as loaded."):
        reset(state)


def _pickers(ui: Ui, focus: DebugFocus, last: Field | Channel) -> None:
    """The map chooses a stage, and these a module inside it and one of its fields."""
    debug = focus.state.debug
    module = debug.module if debug.module in last.counts else last.module
    stage = next((x for x in stages_of(focus) or () if x.holds(module)), None)
    inner = [x for x in last.counts if stage and stage.holds(x)]
    if stage and len(inner) > 1:
        place, shown = inner.index(module), module.removeprefix(stage.path)[1:] or "its output"
        tip = "The modules inside the chosen one, in the order in which they run."
        if (moved := stepper(ui, "module", "Inside it", place, len(inner), tip, shown)) != place:
            debug.module = inner[moved]
    count = last.counts[module]
    number = min(max(debug.field, 0), count - 1)
    what = "Channel" if isinstance(last, Channel) else "Field"
    debug.field = stepper(ui, "field", what, number, count, f"One {what.lower()} of its output.")


def modules(ui: Ui, context: Context, focus: DebugFocus) -> None:
    state, last = focus.state, next(iter(focus.data.kept.values()), None)
    stage = next((x for x in stages_of(focus) or () if last and x.holds(last.module)), None)
    chosen = [Spot(stage.path if stage else last.module)] if last else []
    if spot := network_map(ui, focus, "Click a module", chosen=chosen, every_module=True):
        if spot.layer is not None:
            state.layer, state.debug.module = spot.layer, None
        elif last is None or spot.path in last.counts:
            state.debug.module = spot.path
        else:
            focus.session.message = Message(f"{spot.path} gives no values on the surface.")


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    vertex_head(ui, context, focus)
    (field, current), scene, theme = _field(focus), focus.scene, ui.theme
    if field is None or not current:
        waiting(ui, focus, "field")
        return
    if isinstance(field, Channel):
        channels.inspect(ui, focus, field)
        return
    pooled = len(field.samples) != len(scene.samples)
    row = scene.parent[focus.sample] if pooled else focus.sample
    sample, values = int(field.samples[row]), field.values[row]
    where = f"at its parent, vertex {scene.vertex_of(sample)}" if sample != focus.sample else "here"
    tip = "The dots are the stored numbers, and the curve is their Fourier series. The rose keeps "
    ui.heading(f"Field {field.number} {where}", tip + "its place while the frame turns under it.")
    reach = max(float(np.abs(field.rose_values[row]).max()), 1e-12)
    plot = DiscPlot(ui, "rose", 1.05 * reach, size=260, turn=focus.turn_on_screen(sample))
    plot.axes()
    flat = field.roses[row] @ focus.axes[sample]
    for start, end, value in zip(flat, np.roll(flat, -1), field.rose_values[row], strict=True):
        ui.line(plot.at(start), plot.at(end), theme.vector if value >= 0 else theme.path, 2)
    points = np.abs(values) * np.exp(2j * np.pi * np.arange(len(values)) / len(values))
    for point, value in zip(points, values, strict=True):
        ui.dot(plot.at(point), ui.px(4), theme.vector if value >= 0 else theme.path)
    plot.point_at(points, lambda x: f"{values[x]:.4f} at {360 * x / len(values):.0f}° from e₁")
    ui.note("A field has a value for each direction. A round rose prefers none.")
    ui.fact("Norm", f"{field.norm[row]:.3g}", _GLYPHS["norm"][1])
    peak = field.direction[row] @ focus.axes[sample]
    text = f"{abs(peak):.3g} at {degrees(np.angle(peak))}"
    ui.fact("First harmonic", text, "Its height, and the angle of its peak from e₁.")
    if focus.state.pose.regauges:
        tip = "How far all roses moved in space when the frames turned, relative to their size."
        colour = theme.good if field.moved < ROUNDING else theme.caution
        ui.fact("Roses moved by", f"{field.moved:.1e}", tip, colour)
    if scene.layers and (kernel := _kernel(focus)) is not None:
        debug, order = focus.state.debug, kernel.values.shape[2]
        ui.heading("The kernel below")
        tip = "The field of the layer's input that the kernel reads."
        debug.in_field = stepper(
            ui, "in field", "Input field", kernel.fields[1], kernel.counts[1], tip
        )
        direction, tip = debug.in_direction % order, "The direction of that field that it reads."
        shown = f"{360 * direction / order:.0f}°"
        debug.in_direction = stepper(
            ui, "in direction", "Input direction", direction, order, tip, shown
        )


def kernel_strip(ui: Ui, context: Context, focus: DebugFocus) -> None:
    theme, px = ui.theme, ui.px
    for (scene, *_), last in focus.data.kept.items():
        if scene is focus.scene and isinstance(last, Channel):
            channels.spreads_strip(ui, focus, last)
            return
    if not focus.scene.layers:
        ui.note("The model has no attention layer, and so no kernel.")
        return
    if focus.scene.layers[focus.layer].is_global:
        ui.note("A global layer has no kernel. Click a layer with a disc to see one.")
        return
    if (kernel := _kernel(focus)) is None:
        waiting(ui, focus, "kernel")
        return
    order, top = kernel.values.shape[1], top_of(np.abs(kernel.values), 0.98)
    tip = "The factor on a neighbour's carried input, by its place in the disc; e₁ points right."
    scale = Scale("W_V(u)", "diverging", -top, top, tip=tip)
    source = focus.state.debug.in_direction % order
    layer = f"{focus.layer} ({focus.scene.layers[focus.layer].name})"
    title = f"Kernel of layer {layer}, from field {kernel.fields[1]} to field {kernel.fields[0]}"
    titled_scale(ui, title, scale)
    ui.note(f"What the input at {360 * source / order:.0f}° adds to each direction of the output.")
    width = min(ui.width / order, ui.height - px(22))
    row = ui.reserve(ui.width, width + px(20))
    for target in range(order):
        rect = Rect(
            row.left + target * width, row.top, row.left + (target + 1) * width, row.top + width
        )
        values, angle = kernel.values[:, target, source], f"{360 * target / order:.0f}°"
        small_disc(ui, rect, kernel.points, scale(values))
        if width > px(36) or target % 2 == 0:
            ui.write(rect.at(0.5, 1), angle, theme.muted, theme.small, anchor=(0.5, 0))
        tip = f"To the output at {angle}: from {values.min():.3f} to {values.max():.3f}."
        ui.cell(f"kernel:{target}", rect, tip)


TOOL = Tool(
    "Features",
    "Any layer's fields or channels on the surface, and the learned kernel.",
    picture,
    controls,
    inspect,
    strips=(kernel_strip,),
    map=modules,
    edited=True,
)
