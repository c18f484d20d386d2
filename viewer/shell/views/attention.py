"""One head's weights from the selected vertex, or a map of them over the whole surface."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from get_core._support.head_figures import Discs
from viewer.results import Layer
from viewer.scene import Disc, Dots, Focus, Picture, marks
from viewer.shell.network_map import pick_head
from viewer.shell.network_map.pictures import RATIO
from viewer.shell.views import distance_plot, global_head
from viewer.shell.views.base import View, grid_checkbox, link_to_surface
from viewer.shell.views.heads.overview import CAVEAT, overview
from viewer.shell.views.heads.surveys import first_look, surveys_of
from viewer.shell.views.heads.table import FIGURES
from viewer.shell.views.heads.telling import choose_head, discs_of
from viewer.widgets import DiscPlot, Scale, Ui, imgui
from viewer.widgets.plotting import histogram

DIRECTIONS, ARROWS = 18, 512
_FAINTEST = 0.02
"""A direction that is weaker than this gets no arrow."""
MAPS = {
    "weights": ("Weights", "Where the selected vertex looks."),
    "direction": (
        "Direction",
        "The side that each sample prefers. Turn the frames to test it.",
    ),
    "received": ("Received", "How much each sample is looked at, over what uniform would give."),
    "entropy": ("Entropy", "How widely each sample spreads its attention. Low means focused."),
}
_SCALES = {
    "weights": ("Attention weight α", "inferno", "", "A vertex's weights sum to one."),
    "received": ("Attention received ÷ uniform", "inferno", "×", MAPS["received"][1]),
    "entropy": ("Entropy in nats", "viridis", "", MAPS["entropy"][1]),
}
_DIRECTED = Scale("Directed (uniform: 0)", "inferno", 0, 1, "", FIGURES["directedness"].tip)

_unfolded: set[str] = set()


def _scale(focus: Focus, quantity: str) -> Scale:
    if quantity == "direction":
        return _DIRECTED
    title, colour_map, unit, tip = _SCALES[quantity]
    layer = focus.scene.layers[focus.layer]
    low, high = layer.ranges[quantity]
    if quantity == "weights":
        title += f" (uniform: about {layer.uniform.mean():.2g})"
    elif quantity == "entropy":
        title += f" (uniform: about {_entropy(layer.uniform) / len(layer.entropy):.1f})"
    tip += " The scale is the same for every vertex and head of this layer."
    return Scale(title, colour_map, low, high, unit, tip, logarithmic=unit == "×")


def _entropy(weights: np.ndarray) -> float:
    return float(-(weights * np.log(weights.clip(min=1e-30))).sum())


def _directions(focus: Focus, layer: Layer) -> np.ndarray:
    """At each of the layer's points, in the frames on screen."""
    level = focus.scene.level_of(layer)
    as_loaded = discs_of(focus.scene, layer).direction(layer.weights[:, focus.head])
    return as_loaded * np.exp(-1j * focus.angles[level.sample])


def _map(focus: Focus, layer: Layer) -> np.ndarray:
    """The chosen map's value at each of the layer's points."""
    if (shown := focus.state.attention_map) == "direction":
        return np.abs(_directions(focus, layer))
    return getattr(layer, shown)[:, focus.head]


def _weights(focus: Focus, layer: Layer, disc: Disc) -> tuple[np.ndarray, Scale]:
    weights = layer.weights[disc.edges, focus.head]
    if focus.state.relative:
        return weights / layer.uniform[disc.edges], RATIO
    return weights, _scale(focus, "weights")


def picture(focus: Focus) -> Picture:
    scene, state, result = focus.scene, focus.state, marks.blank(focus)
    if focus.layers is None:
        return result
    choose_head(focus)
    layer = focus.layers[focus.layer]
    disc = focus.disc(layer, global_head.pointed(focus))
    result.caption = f"Layer {focus.layer} ({layer.name}), head {focus.head}. "
    across = layer.is_global and state.attention_map == "weights"
    result.caption += global_head.CAPTION if across else MAPS[state.attention_map][1]
    if across:
        values, result.scale = _weights(focus, layer, disc)
        marks.paint_weights(result, focus, layer, disc, values, 0)
        global_head.add_places(result, focus, layer, disc)
    elif state.attention_map == "weights":
        values, result.scale = _weights(focus, layer, disc)
        marks.paint_weights(result, focus, layer, disc, values, values.mean())
        marks.add_grid(result, focus, disc.centre, disc.radius, state.show_grid)
        size = 0.006 if layer.coarse else 0.004
        result.marks["members"] = Dots(scene.positions[disc.samples], result.scale(values), size)
    else:
        result.scale = _scale(focus, state.attention_map)
        result.colours = result.scale(scene.level_of(layer).lift @ _map(focus, layer))
    if state.attention_map == "direction":
        _add_directions(result, focus, layer)
    if disc.centre != focus.sample and not across:
        result.marks["parent"] = Dots(focus.above(disc.centre)[None], focus.theme.path, 0.009)
        result.key.append(("parent of the selected sample", focus.theme.path))
    if (found := first_look(focus)) is not None and not state.present:
        text = next(x.sentence for x in found.rows if (x.layer, x.head) == (layer.name, focus.head))
        result.caption += f"\nOver the whole mesh: {text[0].lower()}{text[1:]}"
    return result


def _add_directions(result: Picture, focus: Focus, layer: Layer) -> None:
    """Samples are in farthest-point order, so the first few are well spread."""
    theme, level = focus.theme, focus.scene.level_of(layer)
    directions = _directions(focus, layer)[:ARROWS]
    strength = np.abs(directions)
    # Lengths grow with the root of the strength, so that weak arrows can still be read.
    drawn, length = np.flatnonzero(strength > _FAINTEST), 1.1 / np.sqrt(len(directions))
    if len(drawn):
        vectors = directions[drawn] / np.sqrt(strength[drawn])
        arrows = marks.arrows(focus, level.sample[drawn], vectors, theme.wind, length, 0.005)
        result.marks["directions"] = replace(arrows, radius=0.0018, outline=theme.outline)
        result.arrow_key.append(("preferred direction", theme.wind))


def controls(ui: Ui, focus: Focus) -> None:
    state, layer = focus.state, focus.scene.layers[focus.layer]
    chosen = state.attention_map == "weights"
    if ui.button("attention:weights", *MAPS["weights"], ui.columns(3), chosen=chosen):
        state.attention_map = "weights"
    ui.same_line()
    imgui.SetCursorPosY(imgui.GetCursorPosY() + ui.px(3))
    tip = "Divide each weight by what equal scores would give. Trained attention is often broad."
    state.relative = ui.checkbox("relative", "Relative to uniform", state.relative, tip)
    whole = {name: MAPS[name] for name in MAPS if name != "weights"}
    state.attention_map = ui.choice("attention", whole, state.attention_map)
    if state.attention_map == "weights" and layer.is_global:
        tip = "Look from wherever the pointer is on the surface. A click selects that place."
        state.heads.follow = ui.checkbox("follow", "Follow the pointer", state.heads.follow, tip)
    elif state.attention_map == "weights":
        grid_checkbox(ui, state)


def inspect(ui: Ui, focus: Focus) -> None:
    state, surveys = focus.state, surveys_of(focus.session)
    global_head.follow_pointer(ui, focus)
    tip = "Every head side by side: where it looks, and what making it uniform costs."
    if ui.button("all heads", "What does each head do?", tip, chosen=True):
        state.heads.overview = state.heads.surveying = True
        surveys.pointed = None
    if focus.layers is None:
        ui.note("Recording this pass's attention…")
    else:
        _inspect_head(ui, focus, focus.layers[focus.layer])
    surveys.update(focus)
    if state.heads.overview and state.dialog is None:
        overview(ui, focus, surveys)


def _inspect_head(ui: Ui, focus: Focus, layer: Layer) -> None:
    """Its statistics take the place of the rest while they are unfolded."""
    state, disc = focus.state, focus.disc(layer, global_head.pointed(focus))
    worth = found.sentence if (found := first_look(focus)) else "Measuring…"
    _disc(ui, focus, layer, disc, min(ui.height / ui.px(1) - 320, 330))
    if ui.button("one edge", "The arithmetic of one edge", "Open this head in Debug."):
        state.workspace, state.debug.tool = "debug", "drill"
    if not ui.fold("statistics", "Statistics", _unfolded):
        ui.heading("What attention is worth on this mesh", CAVEAT)
        ui.text(worth, size=ui.theme.small, tip=CAVEAT)
        return
    facts(ui, focus)
    if not layer.is_global:
        _by_direction(ui, focus, layer, disc)


def facts(ui: Ui, focus: Focus) -> None:
    assert focus.layers is not None
    layer = focus.layers[focus.layer]
    disc = focus.disc(layer, global_head.pointed(focus))
    _figures(ui, focus, layer, disc)
    if layer.is_global:
        global_head.list_places(ui, focus, layer, disc)


def flat(ui: Ui, focus: Focus, size: float) -> None:
    if focus.layers is not None:
        layer = focus.layers[focus.layer]
        ui.text(f"Layer {focus.layer}, head {focus.head}")
        _disc(ui, focus, layer, focus.disc(layer), size)


def _disc(ui: Ui, focus: Focus, layer: Layer, disc: Disc, size: float) -> None:
    scene = focus.scene
    values, scale = _weights(focus, layer, disc)
    weights, uniform = layer.weights[disc.edges, focus.head], layer.uniform[disc.edges]
    title = f"Weights of {len(values)} neighbours within {disc.radius:.2f}"
    if (shown := focus.state.attention_map) != "weights":
        # The disc keeps to the one legend on screen.
        points = scene.level_of(layer).neighbour[disc.edges]
        values, scale = _map(focus, layer)[points], _scale(focus, shown)
        title = f"{MAPS[shown][0]} at {len(values)} neighbours"

    def describe(place: int) -> str:
        return f"α = {weights[place]:.4f}, {weights[place] / uniform[place]:.2f}× uniform"

    vertex = scene.vertex_of(disc.centre)
    if layer.is_global:
        whose = "its parent, " * (disc.centre != focus.sample)
        whose = whose if global_head.pointed(focus) is None else "the pointer, "
        ui.heading(f"Weights from {whose}vertex {vertex}", distance_plot.TIP)
        drawn, points = global_head.plot(ui, disc, weights / uniform, scale(values), max(size, 130))
        if (chosen := global_head.chosen(focus, disc)) is not None:
            drawn.circle(points[chosen], focus.theme.path)
        link_to_surface(drawn, focus, disc.samples, points, describe)
        return
    if disc.centre != focus.sample:
        title = f"{MAPS[shown][0]} round its parent, vertex {vertex}"
    ui.heading(title, f"{scale.title}, in the colours of the legend, at each one's log map.")
    plot = DiscPlot(ui, "disc", disc.radius, size=size, turn=focus.turn_on_screen(disc.centre))
    plot.dots(disc.log_map, scale(values), 2.8 + 4.4 * scale.share(values))
    plot.axes()
    direction = _alone(disc, uniform).direction(weights)[0]
    if shown == "direction" and abs(direction) > _FAINTEST:
        plot.arrow(disc.radius * direction / np.sqrt(abs(direction)), focus.theme.wind)
    link_to_surface(plot, focus, disc.samples, disc.log_map, describe)


def _alone(disc: Disc, uniform: np.ndarray) -> Discs:
    return Discs(np.array([0, len(uniform)]), disc.log_map, uniform)


def _figures(ui: Ui, focus: Focus, layer: Layer, disc: Disc) -> None:
    """Of the selected vertex, each beside what uniform attention would give."""
    weights, uniform = layer.weights[disc.edges, focus.head], layer.uniform[disc.edges]
    alone = _alone(disc, uniform)

    def fact(name: str, shown: str, measure: Callable[[np.ndarray], float], tip: str) -> None:
        own, usual = (shown.format(measure(x)) for x in (weights, uniform))
        ui.fact(name, f"{own}  (uniform: {usual})", tip)

    fact("From uniform", "{:.0%}", lambda x: alone.departure(x)[0], FIGURES["departure"].tip)
    fact("Entropy", "{:.2f}", _entropy, f"In nats. {MAPS['entropy'][1]}")
    tip = "To the neighbours, weighted by attention, on a surface of unit area."
    fact("Mean distance", "{:.3f}", lambda x: alone.distance(x)[0], tip)
    fact("Directed", "{:.2f}", lambda x: abs(alone.direction(x)[0]), _DIRECTED.tip)
    point = focus.scene.parent[disc.centre] if layer.coarse else disc.centre
    received = layer.received[point, focus.head]
    ui.fact("Received", f"{received:.2f}×  (uniform: 1.00×)", MAPS["received"][1])


def _by_direction(ui: Ui, focus: Focus, layer: Layer, disc: Disc) -> None:
    weights, uniform = layer.weights[disc.edges, focus.head], layer.uniform[disc.edges]
    tip = "The weight in each direction from e₁. The ticks show what uniform attention gives."
    ui.heading("By direction (ticks: uniform)", tip)
    sector = (np.angle(disc.log_map) * DIRECTIONS // (2 * np.pi)).astype(int) % DIRECTIONS
    others = disc.samples != disc.centre
    shares, even = (np.bincount(sector, x * others, DIRECTIONS) for x in (weights, uniform))
    histogram(ui, shares, even, 84)


VIEW = View(
    "Attention",
    "Where the selected vertex looks, for each layer and head.",
    "Each head picks the places that a point listens to. Choose one on the map.",
    "attention",
    picture,
    controls,
    inspect,
    flat,
    facts,
    pick_head,
    needs_record=True,
)
