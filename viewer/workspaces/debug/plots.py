"""Small discs, long lists and a run's curves."""

from collections.abc import Sequence

import numpy as np

from viewer.theme import Colour
from viewer.widgets import Rect, Ui, imgui
from viewer.widgets.gui import implot
from viewer.widgets.plotting import chart, line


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
    px, left = ui.px, rect.left + ui.px(50)
    for label, colour, _ in series:
        ui.dot((left + px(5), rect.top + px(9)), px(4.5), colour)
        ui.write((left + px(14), rect.top + px(9)), label, size=ui.theme.small)
        left += ui.measure(label, ui.theme.small)[0] + px(28)
    values = [value for _, _, points in series for value in points.values()]
    low, high = min(values, default=0), max(values, default=1)
    low, high = (low, high) if high - low > 1e-4 * abs(high) else (low - 0.01, high + 0.01)
    side, above, rect = 0.04 * last, 0.08 * (high - low), rect.inset(0, px(18), px(8), 0)
    across = {
        float(x): f"epoch {x}" if x == 1 else str(x) for x in range(1, last + 1, (last + 4) // 5)
    }
    up = {x: format(x, form) for x in np.linspace(low, high, 3).tolist()}
    spans = 1 - side, last + side, low - above, high + above
    with chart(ui, name, rect, spans, across, up) as shown:
        if not shown:
            return None
        if marked is not None:
            line(ui, "marked", np.c_[[marked, marked], spans[2:]], ui.theme.text, 0)
        for label, colour, points in series:
            line(ui, label, np.array([*points.items()]), colour, 3 * (len(points) < 60))
        plot = Rect(
            *implot.PlotToPixels(spans[0], spans[3]), *implot.PlotToPixels(spans[1], spans[2])
        )
        epoch = min(max(round(implot.GetPlotMousePos()[0]), 1), last)
    ui.cell(name, plot, "")
    if imgui.IsItemHovered():
        lines = [f"{label}: {x[epoch]:{form}}" for label, _, x in series if epoch in x]
        ui.tooltip("\n".join([f"Epoch {epoch}", *lines, "Click or drag to load a checkpoint."]))
    return epoch if imgui.IsItemActive() else None
