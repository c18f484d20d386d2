"""Small discs, colour bars, grids of cells and curves."""

from collections.abc import Sequence

import numpy as np

from viewer.theme import Colour
from viewer.widgets import Rect, Scale, Ui, as_colour, imgui


def small_disc(ui: Ui, rect: Rect, points: np.ndarray, colours: np.ndarray) -> None:
    """Points of the unit disc, as dots that just fill it. Hundreds are drawn in each frame."""
    (x, y), radius = rect.centre, min(rect.width, rect.height) / 2 - ui.px(2)
    ui.dot((x, y), radius, ui.theme.well)
    size = radius * min(1.15 / np.sqrt(len(points)), 0.2)
    reach = points * (radius - size)
    inks = (255 * colours).round().astype(np.int64) @ [1, 1 << 8, 1 << 16] + (255 << 24)
    places = zip((x + reach.real).tolist(), (y - reach.imag).tolist(), strict=True)
    for at, ink in zip(places, inks.tolist(), strict=True):
        ui.list.AddCircleFilled(at, size, ink, 7)


def outline(ui: Ui, rect: Rect, colour: Colour) -> None:
    corners = (0, 0), (1, 0), (1, 1), (0, 1), (0, 0)
    ui.polyline(np.array([rect.at(*corner) for corner in corners]), colour, 2)


def titled_scale(ui: Ui, title: str, scale: Scale) -> None:
    """A line with a title on the left, and a colour bar on the right."""
    theme, px = ui.theme, ui.px
    row = ui.reserve(ui.width, px(20), scale.tip)
    y, (low, high) = row.centre[1], (f"{x:.3g}{scale.unit}" for x in (scale.low, scale.high))
    ui.write((row.right, y), high, theme.muted, theme.small, anchor=(1, 0.5))
    right = row.right - ui.measure(high, theme.small)[0] - px(6)
    bar = Rect(right - min(px(96), row.width / 5), y - px(5), right, y + px(5))
    for step, colour in enumerate(scale(scale.steps(24))):
        cell = Rect(*bar.at(step / 24, 0), *bar.at((step + 1) / 24, 1))
        ui.box(cell, as_colour(colour), square=True)
    label = f"{scale.title}   {low}"
    ui.write((bar.left - px(6), y), label, theme.muted, theme.small, anchor=(1, 0.5))
    room = bar.left - row.left - ui.measure(label, theme.small)[0] - px(20)
    if title:
        ui.write((row.left, y), ui.shorten(title, room))


def cell(ui: Ui, name: str, rect: Rect, tip: str) -> bool:
    """A place that takes the pointer, wherever the cursor is. Returns whether it was clicked."""
    imgui.SetCursorScreenPos((rect.left, rect.top))
    return ui.area(name, rect.width, rect.height, tip)[1]


def visible(ui: Ui, height: float) -> bool:
    """Whether a list's next row is in sight. If not, it is skipped here."""
    if not (seen := imgui.IsRectVisible((ui.width, height))):
        ui.reserve(1, height)
    return seen


def curves(
    ui: Ui,
    name: str,
    rect: Rect,
    series: Sequence[tuple[str, Colour, dict[int, float]]],
    last: int,
    marked: int | None,
    form: str,
) -> int | None:
    """Named values over the epochs 1 to `last`. Returns the epoch that the user presses on."""
    theme, px, small = ui.theme, ui.px, ui.theme.small
    plot = rect.inset(px(50), px(24), px(14), px(19))
    ui.box(plot, theme.well)
    inner, left = plot.inset(px(10), px(9), px(10), px(9)), plot.left
    for label, colour, _ in series:
        ui.dot((left + px(5), rect.top + px(9)), px(4.5), colour)
        ui.write((left + px(14), rect.top + px(9)), label, size=small)
        left += ui.measure(label, small)[0] + px(28)
    values = [value for _, _, line in series for value in line.values()]
    low, high = min(values, default=0), max(values, default=1)
    low, high = (low, high) if high - low > 1e-4 * abs(high) else (low - 0.01, high + 0.01)

    def at(epoch: float, value: float) -> tuple[float, float]:
        return inner.at((epoch - 1) / max(last - 1, 1), (high - value) / (high - low))

    for value in np.linspace(low, high, 3).tolist():
        y = at(1, value)[1]
        ui.line((plot.left, y), (plot.right, y), theme.rule)
        ui.write((plot.left - px(6), y), format(value, form), theme.muted, small, anchor=(1, 0.5))
    for epoch in range(1, last + 1, (last + 4) // 5):
        label = "epoch 1" if epoch == 1 else str(epoch)
        ui.write(
            (at(epoch, low)[0], plot.bottom + px(2)), label, theme.muted, small, anchor=(0.5, 0)
        )
    if marked is not None:
        x = at(marked, low)[0]
        ui.line((x, plot.top), (x, plot.bottom), theme.text, 1.5)
    for _, colour, line in series:
        points = [at(*point) for point in line.items()]
        if len(points) > 1:
            ui.polyline(np.array(points), colour, 1.8)
        for point in points if len(points) < 60 else ():
            ui.dot(point, px(3), colour)
    cell(ui, name, plot, "")
    share = min(max((imgui.GetMousePos()[0] - inner.left) / inner.width, 0), 1)
    epoch = 1 + round(share * (last - 1))
    if imgui.IsItemHovered():
        lines = [f"{label}: {line[epoch]:{form}}" for label, _, line in series if epoch in line]
        ui.tooltip("\n".join([f"Epoch {epoch}", *lines, "Click or drag to load a checkpoint."]))
    return epoch if imgui.IsItemActive() else None
