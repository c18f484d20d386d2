"""Bars, a histogram, a heat map, and plots of several series."""

from collections.abc import Mapping, Sequence

import numpy as np

from viewer.theme import Colour
from viewer.widgets.colours import Scale, palette
from viewer.widgets.controls import Ui
from viewer.widgets.gui import imgui
from viewer.widgets.layout import Rect
from viewer.widgets.painter import as_colour

LOG_RANGE = (-8, 1)


def share_bar(ui: Ui, name: str, label: str, share: float, colour: Colour, tip: str) -> bool:
    """A named percentage. Returns whether it was clicked."""
    rect, clicked = ui.area(name, height=ui.px(20), tip=tip)
    bar = rect.inset(ui.px(104), ui.px(2), ui.px(56), ui.px(2))
    ui.write(rect.at(0, 0.5), ui.shorten(label, ui.px(100)))
    ui.box(bar, ui.theme.control)
    if share * bar.width >= 1:
        faint = np.abs(np.subtract(colour, ui.theme.control)).max() < 0.12
        filled = bar._replace(right=bar.left + share * bar.width)
        ui.box(filled, ui.theme.muted if faint else colour)
    ui.write(rect.at(1, 0.5), f"{share:.1%}", ui.theme.muted, anchor=(1, 0.5))
    return clicked


def histogram(ui: Ui, shares: np.ndarray, reference: np.ndarray, height: float, tip: str) -> None:
    """Shares by direction, from 0° to 360°, each with a tick at its reference."""
    theme = ui.theme
    plot = ui.reserve(ui.width, ui.px(height), tip).inset(0, 0, 0, ui.px(18))
    ui.box(plot, theme.well)
    top, count = 1.1 * max(shares.max(), reference.max(), 1e-9), len(shares)
    for place in range(count):
        left, right = (place + 0.12) / count, (place + 0.88) / count
        bar = Rect(*plot.at(left, 1 - shares[place] / top), *plot.at(right, 1))
        ui.box(bar, theme.vector, square=True)
        level = 1 - reference[place] / top
        ui.line(plot.at(left, level), plot.at(right, level), theme.text, 1.5)
    for share in (0, 0.25, 0.5, 0.75, 1):
        label = f"{360 * share:.0f}°"
        ui.write(plot.at(share, 1.03), label, theme.muted, theme.small, anchor=(share, 0))


def heat_map(
    ui: Ui, name: str, values: np.ndarray, scale: Scale, column: int, height: float
) -> int | None:
    """Rows × columns with one column outlined, and the scale beside. Returns a clicked column."""
    theme, (rows, columns) = ui.theme, values.shape
    rect, clicked = ui.area(name, height=ui.px(height), tip=scale.tip)
    plot, colours = rect.inset(0, 0, ui.px(46), ui.px(18)), scale(values)
    for (y, x), _ in np.ndenumerate(values):
        cell = Rect(*plot.at(x / columns, y / rows), *plot.at((x + 1) / columns, (y + 1) / rows))
        ui.box(cell, as_colour(colours[y, x]), square=True)
    for x in range(columns):
        if x == column or (x % 4 == 0 and abs(x - column) > 1):
            at, ink = plot.at((x + 0.5) / columns, 1.03), theme.text if x == column else theme.muted
            ui.write(at, str(x), ink, theme.small, anchor=(0.5, 0))
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
    ui.polyline(np.array([plot.at((column + x) / columns, y) for x, y in corners]), theme.text, 2)
    bar = plot._replace(left=plot.right + ui.px(6), right=plot.right + ui.px(13))
    for step, colour in enumerate(scale(scale.steps(16)[::-1])):
        cell = Rect(*bar.at(0, step / 16), *bar.at(1, (step + 1) / 16))
        ui.box(cell, as_colour(colour), square=True)
    for down, value in enumerate((scale.high, scale.low)):
        at = bar.right + ui.px(4), bar.at(0, down)[1]
        ui.write(at, f"{value:g}{scale.unit}", theme.muted, theme.small, anchor=(0, down))
    across = (imgui.GetMousePos()[0] - plot.left) / plot.width
    return int(across * columns) if clicked and 0 <= across < 1 else None


def _ground(ui: Ui, rect: Rect, ticks: Mapping[float, str]) -> Rect:
    """The plot's own area, with room outside it for the labels of its axes."""
    lines = 1 + max((label.count("\n") for label in ticks.values()), default=0)
    plot = rect.inset(ui.px(40), 0, ui.px(14), ui.px(3 + 16 * lines))
    ui.box(plot, ui.theme.well)
    return plot


def _tick(ui: Ui, x: float, plot: Rect, label: str) -> None:
    for row, line in enumerate(label.split("\n")):
        at = x, plot.bottom + ui.px(2 + 16 * row)
        ui.write(at, line, ui.theme.muted, ui.theme.small, anchor=(0.5, 0))


def bar_plot(
    ui: Ui, rect: Rect, series: Sequence[tuple[Colour, np.ndarray]], ticks: Mapping[float, str]
) -> None:
    """Series of (share of the width, share) rows, in groups. Zero is a stub, and NaN no bar."""
    theme, px, plot = ui.theme, ui.px, _ground(ui, rect, ticks)
    inner = plot.inset(0, px(8), 0, px(6))
    top = 1.0 if any((rows[:, 1] > 0.5).any() for _, rows in series) else 0.5
    for share in (0, 0.5, 1):
        y = inner.at(0, 1 - share)[1]
        ui.line((plot.left, y), (plot.right, y), theme.rule)
        ui.write(
            (plot.left - px(4), y), f"{share * top:.0%}", theme.muted, theme.small, anchor=(1, 0.5)
        )
    for across, label in ticks.items():
        x = inner.at(across, 0)[0]
        _tick(ui, x, plot, label)
        bars = [(colour, y) for colour, rows in series for at, y in rows if at == across and y >= 0]
        for place, (colour, share) in enumerate(bars):
            left, y = x + px(17) * (place - len(bars) / 2), inner.at(0, 1 - share / top)[1]
            ui.box(Rect(left, y, left + px(15), inner.bottom + px(3)), colour, square=True)


def log_plot(
    ui: Ui,
    rect: Rect,
    series: Sequence[tuple[Colour, np.ndarray]],
    ticks: Mapping[float, str],
) -> None:
    """Series of (share of the width, value) rows, broken at NaN. Zero lies on the floor."""
    theme, (low, high) = ui.theme, LOG_RANGE
    plot = _ground(ui, rect, ticks)
    inner = plot.inset(ui.px(8), ui.px(2), ui.px(8), ui.px(6))
    for power in range(low, high, 2 if inner.height > ui.px(72) else 4):
        y = inner.at(0, (high - power) / (high - low))[1]
        if series:  # An empty plot stays clear for a hint.
            ui.line((plot.left, y), (plot.right, y), theme.rule)
        label = f"1e{power}" if power else "1"
        ui.write((plot.left - ui.px(6), y), label, theme.muted, theme.small, anchor=(1, 0.5))
    for share, label in ticks.items():
        x = inner.at(share, 0)[0]
        if series:
            ui.line((x, plot.top), (x, plot.bottom), theme.rule)
        _tick(ui, x, plot, label)
    for above, (colour, rows) in zip(reversed(range(len(series))), series, strict=True):
        power = np.log10(rows[:, 1].clip(10.0**low, 10.0**high))
        shares = np.c_[rows[:, 0], (high - power) / (high - low)]
        points = shares * [inner.width, inner.height] + inner[:2]
        for run in np.split(points, np.flatnonzero(np.isnan(power))):
            run = run[np.isfinite(run[:, 1])]
            if len(run) > 1:
                ui.polyline(run, colour, 1.8)
            # The dots underneath are larger, so that equal values hide no series.
            for x, y in run.tolist():
                ui.dot((x, y), ui.px(2.4 + 0.7 * above), colour)


def class_shares(
    ui: Ui,
    name: str,
    classes: tuple[str, ...],
    chances: np.ndarray,
    count: int,
    tip: str,
    colour: Colour | None = None,
) -> int | None:
    """The largest shares, by default in their classes' colours. Returns a clicked class.

    A `{}` in the tip stands for the class.
    """
    colours, clicked = palette(len(classes)), None
    for index in np.argsort(-chances, kind="stable")[:count].tolist():
        label, ink = classes[index], colour or as_colour(colours[index])
        if share_bar(ui, f"{name}:{index}", label, chances[index], ink, tip.format(label)):
            clicked = index
    return clicked


def progress_bar(ui: Ui, end: float, start: float = 0.0) -> None:
    bar = ui.reserve(ui.width, ui.px(6))
    ui.box(bar, ui.theme.control)
    if end > start:
        ui.box(Rect(*bar.at(start, 0), *bar.at(end, 1)), ui.theme.accent_hovered)
