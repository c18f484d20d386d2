"""Charts with axes, drawn by Polyscope's own ImPlot."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import singledispatch

import numpy as np

from viewer.theme import Colour
from viewer.widgets.controls import Ui
from viewer.widgets.gui import imgui, implot
from viewer.widgets.layout import Rect
from viewer.widgets.painter import packed

Series = Sequence[tuple[Colour, np.ndarray]]
"""Each has a row (x, y) for each point."""
Ticks = Mapping[float, str]
Spans = tuple[float, float, float, float]
"""Left, right, bottom and top."""

_POWERS = {1e-8: "1e-8", 1e-4: "1e-4", 1e-2: "1%", 1.0: "100%"}


@contextmanager
def chart(
    ui: Ui,
    name: str,
    rect: Rect,
    spans: Spans,
    across: Ticks | None = None,
    up: Ticks | None = None,
    *,
    logarithmic: bool = False,
) -> Iterator[bool]:
    """Fixed axes. Yields whether they show."""
    theme = ui.theme
    colours = {"PlotBg": theme.well, "PlotBorder": theme.well, "AxisText": theme.muted}
    for part, colour in colours.items():
        implot.PushStyleColor(getattr(implot, f"ImPlotCol_{part}"), packed(colour))
    implot.PushStyleVar(implot.ImPlotStyleVar_PlotPadding, (ui.px(4), ui.px(6)))
    implot.PushStyleVar(implot.ImPlotStyleVar_PlotMinSize, (1.0, 1.0))
    imgui.SetCursorScreenPos(rect[:2])
    flags = implot.ImPlotFlags_CanvasOnly | implot.ImPlotFlags_NoFrame | implot.ImPlotFlags_NoInputs
    shown = implot.BeginPlot(f"##{name}", (rect.width, rect.height), flags)
    try:
        if shown:
            if logarithmic:
                implot.SetupAxisScale(implot.ImAxis_Y1, implot.ImPlotScale_Log10)
            axes = (implot.ImAxis_X1, spans[:2], across), (implot.ImAxis_Y1, spans[2:], up)
            for axis, span, ticks in axes:
                implot.SetupAxisLimits(axis, *span, implot.ImPlotCond_Always)
                if ticks:
                    implot.SetupAxisTicks(axis, np.array([*ticks], float), [*ticks.values()])
                    ui.texts += ticks.values()
        yield shown
    finally:
        if shown:
            implot.EndPlot()
        implot.PopStyleVar(2)
        implot.PopStyleColor(len(colours))


def line(ui: Ui, name: str, points: np.ndarray, colour: Colour, dots: float = 2.6) -> None:
    """Inside a `chart`. It is broken at NaN, and its dots have this radius."""
    ink = (*colour, 1.0)
    implot.SetNextLineStyle(ink, ui.px(2.6))
    if dots:
        implot.SetNextMarkerStyle(implot.ImPlotMarker_Circle, ui.px(dots), ink, 0.0, ink)
    implot.PlotLine(f"##{name}", *np.array(points.T, float, order="C"))


def bars(name: str, points: np.ndarray, colour: Colour, width: float) -> None:
    """Inside a `chart`."""
    implot.SetNextFillStyle((*colour, 1.0))
    implot.SetNextLineStyle((*colour, 1.0))
    implot.PlotBars(f"##{name}", *np.array(points.T, float, order="C"), width)


def histogram(ui: Ui, shares: np.ndarray, reference: np.ndarray, height: float) -> None:
    """Shares by direction, from 0° to 360°, under a line for their reference."""
    top, step = 1.1 * max(shares.max(), reference.max(), 1e-9), 360 / len(shares)
    angles, rect = step * (np.arange(len(shares)) + 0.5), ui.reserve(ui.width, ui.px(height))
    ticks = {0.0: "0°", 90.0: "90°", 180.0: "180°", 270.0: "270°"}, {0.0: "0", top: f"{top:.0%}"}
    with chart(ui, "histogram", rect, (0, 360, 0, top), *ticks) as shown:
        if shown:
            bars("shares", np.c_[angles, shares], ui.theme.vector, 0.76 * step)
            line(ui, "reference", np.c_[angles, reference], ui.theme.text, 0)


def bar_plot(ui: Ui, rect: Rect, series: Series, ticks: Ticks) -> None:
    """Shares over x from 0 to 1, in groups. Zero is a stub, and NaN no bar."""
    top = 1.0 if any((rows[:, 1] > 0.5).any() for _, rows in series) else 0.5
    width, up = ui.px(17) / rect.width, {x: f"{x:.0%}" for x in (0.0, top / 2, top)}
    with chart(ui, "bars", rect, (0, 1, 0, 1.04 * top), ticks, up) as shown:
        for place, (colour, rows) in enumerate(series if shown else ()):
            x, y = rows[np.isfinite(rows[:, 1])].T
            x = x + width * (place - (len(series) - 1) / 2)
            bars(str(place), np.c_[x, y.clip(0.03 * top)], colour, 0.85 * width)


def log_plot(ui: Ui, rect: Rect, series: Series, ticks: Ticks) -> None:
    """Errors over x from 0 to 1. Zero lies on the floor."""
    up = {x: label for x, label in _POWERS.items() if x != 1e-2 or rect.height > ui.px(130)}
    # The dots underneath are larger, so that equal values hide no series.
    sizes = [2.4 + 0.7 * place for place in reversed(range(len(series)))]
    clipped = [(colour, np.c_[rows[:, 0], rows[:, 1].clip(1e-8, 10)]) for colour, rows in series]
    log_lines(ui, rect, (-0.03, 1.04, 4e-9, 10), ticks, up, clipped, sizes)


@singledispatch
def log_lines(
    ui: Ui, rect: Rect, spans: Spans, across: Ticks, up: Ticks, series: Series, dots: list[float]
) -> None:
    with chart(ui, "errors", rect, spans, across, up, logarithmic=True) as shown:
        for place, (colour, rows) in enumerate(series if shown else ()):
            line(ui, str(place), rows, colour, dots[place])
