"""One head's weights round the selected vertex, or a map of them over the whole surface."""

import numpy as np

from viewer.results import Layer
from viewer.scene import Disc, Dots, Focus, Picture, marks
from viewer.shell.views.base import View, link_to_surface
from viewer.tasks import display
from viewer.widgets import DiscPlot, Scale, Ui
from viewer.widgets.charts import heat_map, histogram

DIRECTIONS = 18
MAPS = {
    "weights": ("Weights", "Where the selected vertex looks."),
    "received": ("Received", "How much each sample is looked at, over what uniform would give."),
    "entropy": ("Entropy", "How widely each sample spreads its attention. Low means focused."),
}
_SCALES = {
    "weights": ("Attention weight α", "inferno", "", "A vertex's weights sum to one."),
    "relative": (
        "Attention α ÷ uniform",
        "inferno",
        "×",
        "At 1× a neighbour gets just its share of the disc.",
    ),
    "received": ("Attention received ÷ uniform", "inferno", "×", MAPS["received"][1]),
    "entropy": ("Entropy of attention, in nats", "viridis", "", MAPS["entropy"][1]),
}


def _scale(focus: Focus, quantity: str) -> Scale:
    title, colour_map, unit, tip = _SCALES[quantity]
    low, high = focus.scene.layers[focus.layer].ranges[quantity]
    tip += " The scale is the same for every vertex and head of this layer."
    return Scale(title, colour_map, low, high, unit, tip, logarithmic=unit == "×")


def _weights(focus: Focus, layer: Layer, disc: Disc) -> tuple[np.ndarray, Scale]:
    weights = layer.weights[disc.edges, focus.head]
    if focus.state.relative:
        return weights / layer.uniform[disc.edges], _scale(focus, "relative")
    return weights, _scale(focus, "weights")


def picture(focus: Focus) -> Picture:
    scene, state, result = focus.scene, focus.state, marks.blank(focus)
    if focus.layers is None:
        return result
    layer = focus.layers[focus.layer]
    disc = focus.disc(layer.coarse)
    # Each fine sample shows the value of the point that stands for it in this layer.
    owner = scene.parent if layer.coarse else np.arange(len(scene.samples))
    result.caption = f"Layer {focus.layer}, head {focus.head}. {MAPS[state.attention_map][1]}"
    if state.attention_map == "weights":
        values, result.scale = _weights(focus, layer, disc)
        marks.paint_weights(result, focus, disc, layer.coarse, values, values.mean())
        marks.add_grid(result, focus, disc.centre, disc.radius, state.show_grid)
        size = 0.006 if layer.coarse else 0.004
        result.marks["members"] = Dots(scene.positions[disc.samples], result.scale(values), size)
    else:
        result.scale = _scale(focus, state.attention_map)
        values = getattr(layer, state.attention_map)[owner, focus.head]
        result.colours = result.scale(scene.lift @ values)
    if disc.centre != focus.sample:
        result.marks["parent"] = Dots(focus.above(disc.centre)[None], focus.theme.path, 0.009)
        result.key.append(("parent of the selected sample", focus.theme.path))
    return result


def controls(ui: Ui, focus: Focus) -> None:
    state, layers = focus.state, focus.scene.layers
    layer = layers[focus.layer]
    shown = f"{focus.layer}  ·  {'pooled' if layer.coarse else 'fine'}"
    tip = f"{layer.name}, of layers 0 to {len(layers) - 1}. The keys [ and ] step through them."
    moved = ui.slider("layer", "Layer", shown, focus.layer, (0, len(layers) - 1), 1, tip)
    if moved is not None:
        state.layer = int(moved)
    tip = "Each head has its own weights. The key H takes the next."
    moved = ui.slider("head", "Head", str(focus.head), focus.head, (0, focus.heads - 1), 1, tip)
    if moved is not None:
        state.head = int(moved)
    state.attention_map = ui.choice("attention", MAPS, state.attention_map)
    tip = "Divide each weight by what equal scores would give. Trained attention is often broad."
    state.relative = ui.checkbox("relative", "Relative to uniform", state.relative, tip)


def inspect(ui: Ui, focus: Focus) -> None:
    if focus.layers is None:
        ui.note("Recording this pass's attention…")
        return
    scene, layer = focus.scene, focus.layers[focus.layer]
    disc = focus.disc(layer.coarse)
    values, scale = _weights(focus, layer, disc)
    weights, uniform = layer.weights[disc.edges, focus.head], layer.uniform[disc.edges]
    title = f"Weights of {len(values)} neighbours within {disc.radius:.2f}"
    if (shown := focus.state.attention_map) != "weights":
        # The disc keeps to the one legend on screen.
        points = (scene.coarse if layer.coarse else scene.fine).neighbour[disc.edges]
        values, scale = getattr(layer, shown)[points, focus.head], _scale(focus, shown)
        title = f"{MAPS[shown][0]} at {len(values)} neighbours"
    if disc.centre != focus.sample:
        title = f"{MAPS[shown][0]} round its parent, vertex {scene.vertex_of(disc.centre)}"
    ui.heading(title, f"{scale.title}, in the colours of the legend, at each one's log map.")
    # With large type the disc matters more than the features.
    room = ui.height / ui.px(1)
    roomy = room > 660
    plot = DiscPlot(ui, "disc", disc.radius, size=room - (410 if roomy else 280))
    plot.dots(disc.log_map, scale(values), 2.8 + 4.4 * scale.share(values))
    plot.axes()

    def describe(place: int) -> str:
        return f"α = {weights[place]:.4f}, {weights[place] / uniform[place]:.2f}× uniform"

    link_to_surface(plot, focus, disc.samples, disc.log_map, describe)
    point = scene.parent[focus.sample] if layer.coarse else focus.sample
    tip = f"Uniform attention would have {-(uniform * np.log(uniform)).sum():.2f} nats."
    ui.fact("Entropy", f"{layer.entropy[point, focus.head]:.2f} nats", tip)
    ui.fact("Received", f"{layer.received[point, focus.head]:.2f}× uniform", MAPS["received"][1])

    tip = "The weight in each direction from e₁. The ticks show what uniform attention gives."
    ui.heading("By direction (ticks: uniform)", tip)
    sector = (np.angle(disc.log_map) * DIRECTIONS // (2 * np.pi)).astype(int) % DIRECTIONS
    others = disc.samples != disc.centre
    shares, even = (np.bincount(sector, x * others, DIRECTIONS) for x in (weights, uniform))
    histogram(ui, shares, even, 76, tip)
    if roomy:
        _features(ui, focus, focus.layers)
    display(focus).summary(ui, focus, 3)


def _features(ui: Ui, focus: Focus, layers: list[Layer]) -> None:
    tip = (
        "The size of each output field (row) of each layer (column) at this vertex, over that "
        "layer's mean. Click a column to see that layer."
    )
    ui.heading("Feature size by layer", tip)
    table = np.zeros((max(layer.norms.shape[1] for layer in layers), len(layers)))
    for column, layer in enumerate(layers):
        norms = layer.norms[focus.scene.parent[focus.sample] if layer.coarse else focus.sample]
        table[: len(norms), column] = norms / max(layer.norms.mean(), 1e-30)
    scale = Scale("Feature size", "viridis", 0, 2, "×", tip)
    if (clicked := heat_map(ui, "features", table, scale, focus.layer, 84)) is not None:
        focus.state.layer = clicked


VIEW = View(
    "Attention",
    "Where the selected vertex looks, for each layer and head.",
    picture,
    controls,
    inspect,
    needs_record=True,
    has_grid=lambda state: state.attention_map == "weights",
)
