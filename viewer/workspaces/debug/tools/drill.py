"""One head at the selected vertex, and the sums of one of its edges."""

import numpy as np

from viewer.scene import Disc, Dots, Picture, marks
from viewer.shell.context import Context
from viewer.shell.network_map import pick_head
from viewer.shell.network_map.pictures import RATIO
from viewer.shell.views import global_head
from viewer.shell.views.base import degrees, link_to_surface, pair
from viewer.shell.views.distance_plot import TIP, DistancePlot
from viewer.shell.views.heads.telling import choose_head
from viewer.widgets import DiscPlot, Rect, Ui
from viewer.workspaces.debug import remote
from viewer.workspaces.debug.base import (
    Tool,
    edits,
    stepper,
    vertex_head,
    waiting,
)
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Glance
from viewer.workspaces.debug.tools.global_score import global_score


def _glance(focus: DebugFocus) -> Glance | None:
    selection = focus.state.pose, focus.sample, focus.layer, focus.head
    return focus.ask(
        "glance", "Recording attention", remote.inside.glance, edits(focus), *selection
    )


def _ratios(focus: DebugFocus, glance: Glance, layer: int) -> tuple[Disc, np.ndarray]:
    record = focus.scene.layers[layer]
    disc = focus.disc(record)
    return disc, glance.weights[layer] / record.uniform[disc.edges, None]


def _edge(focus: DebugFocus, disc: Disc, ratios: np.ndarray) -> int:
    """The person's, or else the one that the head favours most. A lone sample has itself."""
    chosen = global_head.chosen(focus, disc)
    return int(np.argmax(ratios * (disc.samples != disc.centre))) if chosen is None else chosen


def picture(focus: DebugFocus) -> Picture:
    choose_head(focus)
    scene, theme, result = focus.scene, focus.theme, marks.blank(focus)
    if (glance := _glance(focus)) is None:
        return result
    disc, ratios = _ratios(focus, glance, focus.layer)
    values, layer = ratios[:, focus.head], scene.layers[focus.layer]
    scale = result.scale = RATIO
    marks.paint_weights(result, focus, layer, disc, values, 1)
    place = _edge(focus, disc, values)
    if layer.is_global:
        theme = global_head.MARKS
        global_head.add_paths(result, focus, disc, [place])
    else:
        marks.add_grid(result, focus, disc.centre, disc.radius, False)
        result.marks["members"] = Dots(scene.positions[disc.samples], scale(values), 0.004)
    result.marks["edge"] = Dots(focus.above(disc.samples[[place]]), theme.path, 0.008)
    result.key.append(("the chosen neighbour", theme.path))
    result.caption = f"Layer {focus.layer} ({layer.name}), head {focus.head}."
    if disc.centre != focus.sample:
        result.caption += (
            f" It is pooled, so this is the parent, vertex {scene.vertex_of(disc.centre)}."
        )
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    state = focus.state
    ui.heading("One head")
    if glance := _glance(focus):
        count, tip = glance.sums["value"].shape[2], "Which of the head's fields the table shows."
        shown = min(max(state.debug.field, 0), count - 1)
        if (moved := stepper(ui, "field", "Value field", shown, count, tip)) != shown:
            state.debug.field = moved
    ui.note("Click a head on the map, and a dot of its plot for that edge.")


def all_heads(ui: Ui, context: Context, focus: DebugFocus) -> None:
    glance = _glance(focus)
    pick_head(ui, focus, glance.weights if glance and edits(focus).count else None)


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    vertex_head(ui, context, focus)
    if (glance := _glance(focus)) is None:
        waiting(ui, focus, "glance")
        return
    disc, ratios = _ratios(focus, glance, focus.layer)
    sums, values, scale = glance.sums, ratios[:, focus.head], RATIO
    place = _edge(focus, disc, values)
    path = ui.shorten(focus.scene.layers[focus.layer].name, ui.width / 2, ui.theme.small)
    is_global, room = focus.scene.layers[focus.layer].is_global, ui.height / ui.px(1)
    tip = f"Its {len(values)} neighbours, each at its log map. Click one for its edge."
    ui.heading(f"Layer {focus.layer} ({path}), head {focus.head}", TIP if is_global else tip)
    plot: DiscPlot | DistancePlot
    if is_global:
        plot, points = global_head.plot(ui, disc, values, scale(values), max(room - 420, 130))
    else:
        turn = focus.turn_on_screen(disc.centre)
        size = max(room - 275 - 19 * len(sums["key"]), 150)
        plot, points = DiscPlot(ui, "disc", disc.radius, size=size, turn=turn), disc.log_map
        plot.dots(points, scale(values), 2.8 + 4.4 * scale.share(values))
        plot.axes()
    plot.circle(points[place], ui.theme.path)
    link_to_surface(
        plot, focus, disc.samples, points,
        lambda x: f"α = {sums['weight'][x]:.4f}, {values[x]:.2f}× uniform",
    )  # fmt: skip

    ui.heading(f"The edge from vertex {focus.scene.vertex_of(disc.samples[place])}")
    if is_global:
        global_score(ui, sums, place, focus.state.debug.field)
        return
    tip = "Where the neighbour lies, in this vertex's frame."
    ui.fact("Log map u", pair(complex(*sums["log_map"][place]), 3), tip)
    tip = "The turn that takes the neighbour's frame to this vertex's."
    ui.fact("Transport angle", degrees(sums["transport_angle"][place]), tip)
    _table(ui, focus, glance, place)
    tip = "The mean of the fourth column, plus a small floor that keeps it above zero."
    if sums["terms"] is None:
        tip = "What this layer's own score method, or a hook on it, gives for the edge."
    ui.fact("Score", f"{sums['score'][place]:.4f}", tip)
    tip = "The surface that the neighbour stands for; 1 in a layer without area weights."
    ui.fact("× area", f"{sums['area'][place]:.4g}", tip)
    tip = "The sum of score × area over all neighbours."
    ui.fact("÷ sum over the disc", f"{sums['score'] @ sums['area']:.4g}", tip)
    tip = "The head's output is the sum of weight × value over the disc."
    ui.fact("= weight α", f"{sums['weight'][place]:.5f}", tip, ui.theme.accent_hovered)


def _table(ui: Ui, focus: DebugFocus, glance: Glance, place: int) -> None:
    """A row for each of the N directions."""
    theme, px, sums = ui.theme, ui.px, glance.sums
    key, carried = sums["key"], sums["transported_query"][place]
    field = min(max(focus.state.debug.field, 0), sums["value"].shape[2] - 1)
    columns = {
        "key": (key, "This vertex's key. All its edges share it."),
        "query": (sums["query"][place], "The neighbour's query, in its own frame."),
        "carried": (carried, "The query, transported into this vertex's frame."),
    }
    if sums["terms"] is not None:
        name = "square" if glance.squares else "ReLU"
        tip = f"The {name} of key + carried query. Its mean is the score."
        columns[name] = sums["terms"][place], tip
    tip = f"Field {field} of the neighbour's value, which the paper makes as W_V(u) × its input."
    columns["value"] = sums["value"][place, :, field], tip
    step, top = px(19), ui.reserve(ui.width, px(19) * (len(key) + 1))
    table = top.inset(px(40), 0, 0, 0)
    ui.box(top.inset(-px(4), step, -px(4), 0), theme.well)
    for row in range(len(key)):
        at = top.left, top.top + (row + 1.5) * step
        ui.write(at, f"{360 * row / len(key):.0f}°", theme.muted, theme.small)
    ui.cell("column:direction", top._replace(right=table.left), "The direction, from e₁.")
    for column, (label, (values, tip)) in enumerate(columns.items()):
        rect = Rect(*table.at(column / len(columns), 0), *table.at((column + 1) / len(columns), 1))
        for row, text in enumerate([label, *(f"{x + 0.0:.3f}" for x in values.round(3))]):
            at = rect.right, rect.top + (row + 0.5) * step
            ui.write(at, text, None if row else theme.muted, theme.small, anchor=(1, 0.5))
        ui.cell(f"column:{label}", rect, tip)


TOOL = Tool(
    "Attention",
    "Every layer and head at one vertex, down to the numbers of one edge.",
    picture,
    controls,
    inspect,
    map=all_heads,
    edited=True,
    needs_attention=True,
)
