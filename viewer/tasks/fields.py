"""How any scalar, colour or vector is drawn on the surface, and written in a panel."""

import numpy as np

from get_core._support.quantities import Quantity
from viewer.results import Fields, Spread
from viewer.scene import Arrows, Focus, Lines, Picture, marks
from viewer.theme import Colour
from viewer.widgets import Scale, Ui
from viewer.widgets.colours import digits_for

ARROWS = 320
ARROW_LENGTH = 0.05
"""Of a vector at the top of its scale."""


def written(values: np.ndarray, unit: str = "", spread: float = np.inf) -> str:
    """Three digits of the largest, or of the quantity's `spread` if that is far smaller."""
    if not np.isfinite(values).all():
        return "unknown"
    largest = np.abs(values).max()
    if spread < largest / 10:
        parts = [f"{x:.{digits_for(largest, spread)}g}" for x in values]
    elif 0.01 <= largest < 1e4:
        decimals = max(2 - int(np.floor(np.log10(largest))), 0)
        parts = [f"{x:.{decimals}f}" for x in values.round(decimals) + 0.0]
    else:
        parts = [f"{x:.3g}" for x in values]
    text = parts[0] if len(parts) == 1 else f"({', '.join(parts)})"
    return f"{text} {unit}".rstrip()


def spread_of(quantity: Quantity) -> float:
    """How much it varies round an offset, as air pressure does round 101,325 Pa."""
    return min(quantity.scale) if any(quantity.mean) else np.inf


def value_fact(ui: Ui, name: str, quantity: Quantity, values: np.ndarray, tip: str) -> None:
    label = ui.shorten(name, 0.45 * ui.width)
    ui.fact(
        label, written(values, quantity.unit, spread_of(quantity)), f"{tip}\n{quantity.describe()}"
    )


def column(focus: Focus, quantity: Quantity) -> int:
    return min(focus.state.column, quantity.columns - 1)


def numbers(focus: Focus, quantity: Quantity, rows: np.ndarray) -> np.ndarray:
    """One for each row: the chosen column of scalars, or else the length."""
    if quantity.kind == "scalar":
        return rows[:, column(focus, quantity)]
    return np.linalg.norm(rows, axis=1)


def title(focus: Focus, quantity: Quantity, start: str = "") -> str:
    several = quantity.kind == "scalar" and quantity.columns > 1
    name = f"{quantity.name}[{column(focus, quantity)}]" if several else quantity.name
    return f"{start}{name}" + (f", in {quantity.unit}" if quantity.unit else "")


def span(values: np.ndarray) -> tuple[float, float]:
    """Round ends that hold nearly all the values, so that a small change leaves them be."""
    known = values[np.isfinite(values)]
    low, high = np.quantile(known, [0.01, 0.99]) if len(known) else (0.0, 1.0)
    width = high - low or abs(high) or 1.0
    power = 10 ** np.floor(np.log10(width))
    step = power / 2 if width > 1.2 * power else power / 5
    low = np.floor(low / step) * step
    return float(low), float(max(np.ceil(high / step) * step, low + step))


def scale_of(focus: Focus, quantity: Quantity, *spreads: Spread) -> Scale:
    """One scale for all of them."""
    values = np.concatenate([numbers(focus, quantity, x.working) for x in spreads])
    tip = "Values beyond the ends are clipped. The prediction and the truth share this scale."
    if quantity.kind == "scalar":
        return Scale(title(focus, quantity), "viridis", *span(values), tip=tip)
    top = span(np.r_[values, np.zeros(len(values) // 20 + 1)])[1]
    return Scale(title(focus, quantity, "Length of "), "viridis", 0, top, tip=tip)


def coloured(focus: Focus, values: np.ndarray, scale: Scale | None) -> Picture:
    """From numbers at the drawn vertices or, without a scale, from colours."""
    colours = np.nan_to_num(values).clip(0, 1) if scale is None else scale(values)
    result = Picture(colours, scale=scale, canvas=focus.canvas)
    if (unknown := np.isnan(values.reshape(len(values), -1)).any(1)).any():
        result.paint(unknown, "unknown", focus.theme.floor)
    return result


def painted(focus: Focus, quantity: Quantity, spread: Spread, scale: Scale) -> Picture:
    rows = focus.scene.on(focus.canvas, spread)
    if quantity.kind == "colour":
        return coloured(focus, rows, None)
    return coloured(focus, numbers(focus, quantity, rows), scale)


def in_space(
    points: np.ndarray, vectors: np.ndarray, colour: Colour, radius: float, outline: Colour | None
) -> Arrows:
    """Arrows that leave the surface. Each is two flat ones, crossed, to be seen from any side."""
    ahead = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30)
    side = np.cross(ahead, np.eye(3)[np.abs(ahead).argmin(1)])
    side /= np.linalg.norm(side, axis=1, keepdims=True).clip(1e-30)
    normals = np.r_[side, np.cross(ahead, side)]
    return Arrows(np.r_[points, points], np.r_[vectors, vectors], normals, colour, radius, outline)


def arrows(
    focus: Focus,
    quantity: Quantity,
    at_samples: np.ndarray,
    top: float,
    colour: Colour,
    height: float = 0.004,
) -> Arrows:
    """At well spread samples, as long as their vectors up to 1.5 times `top`.

    Those that are unknown, or too short to have a direction on screen, are left out.
    """
    samples = np.flatnonzero(np.linalg.norm(at_samples[:ARROWS], axis=1) > 0.02 * top)
    vectors, normals = at_samples[samples] / top, focus.scene.frames[samples, 2]
    vectors *= ARROW_LENGTH / (np.linalg.norm(vectors, axis=1, keepdims=True) / 1.5).clip(1)
    points, outline = focus.above(samples, height), focus.theme.outline
    upward = (vectors * normals).sum(1, keepdims=True)
    if quantity.kind == "vector":
        # One that points inwards ends at its sample, or it would be hidden.
        return in_space(points - vectors * (upward < 0), vectors, colour, 0.0014, None)
    vectors = vectors - upward * normals
    return Arrows(points - vectors / 2, vectors, normals, colour, 0.0017, outline)


def add_vectors(
    picture: Picture, focus: Focus, quantity: Quantity, fields: Fields, top: float
) -> None:
    """Arrows and streamlines, as the user has ticked them."""
    state, theme, name = focus.state, focus.theme, quantity.name
    if state.show_streamlines:
        lines = fields.streamlines[name]
        lines = lines[np.ptp(lines, axis=1).any(1)]
        starts = np.arange(lines.size // 3).reshape(lines.shape[:2])[:, :-1]
        edges = starts.reshape(-1, 1) + np.array([0, 1])
        picture.marks["streamlines"] = Lines(lines.reshape(-1, 3), edges, theme.marker, 0.0008)
        part = "its tangential part" if quantity.kind == "vector" else name
        picture.key.append((f"streamlines of {part}", theme.marker))
    if state.show_arrows:
        vectors = fields.surface[name].samples
        picture.marks["arrows"] = arrows(focus, quantity, vectors, top, theme.marker)
        picture.arrow_key.append((name, theme.marker))
    picture.has_own_frames = True


def add_selected(picture: Picture, focus: Focus, name: str, vector: np.ndarray, top: float) -> None:
    """The selected sample's arrow, large."""
    theme, coordinates = focus.theme, focus.in_frame(focus.sample, vector) / top
    samples, length = np.array([focus.sample]), 1.5 * marks.AXIS_LENGTH
    picture.marks["vector"] = marks.arrows(focus, samples, coordinates, theme.vector, length, 0.013)
    picture.arrow_key.append((f"{name} at the selection", theme.vector))


def controls(ui: Ui, focus: Focus, quantity: Quantity, vectors: bool) -> None:
    """How the quantity is drawn. `vectors` says whether any are on the picture."""
    state, half = focus.state, ui.columns(2)
    if quantity.kind == "scalar" and quantity.columns > 1:
        shown, tip = column(focus, quantity), "It has several numbers at each vertex."
        moved = ui.slider("column", "Column", str(shown), shown, (0, quantity.columns - 1), 1, tip)
        state.column = state.column if moved is None else int(moved)
    if vectors:
        tip = f"The vectors at {ARROWS} of the samples, drawn to one scale."
        state.show_arrows = ui.checkbox("show_arrows", "Arrows", state.show_arrows, tip, half)
        ui.same_line()
        tip, on = "Curves that follow the vectors over the surface.", state.show_streamlines
        state.show_streamlines = ui.checkbox("show_streamlines", "Streamlines", on, tip, half)
