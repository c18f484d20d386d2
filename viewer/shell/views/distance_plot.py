"""A global head's weights against distance. Laid flat by the log map, a limb is only a line."""

from collections.abc import Callable

import numpy as np

from viewer.theme import Colour
from viewer.widgets import Rect, Ui
from viewer.widgets.painter import Point

TIP = (
    "A dot for each pooled sample: its weight over uniform, against its distance along a surface "
    "of unit area. A head that goes by distance alone draws one curve. Click a dot to choose it."
)
LOWEST, HIGHEST = 1 / 16, 128
TICKS = {1 / 16: "≤1/16", 1 / 4: "1/4", 1: "1×", 4: "4×", 16: "16×", 64: "64×"}


def _heights(ratios: np.ndarray | float) -> np.ndarray:
    return np.log(np.clip(ratios, LOWEST, HIGHEST) / LOWEST) / np.log(HIGHEST / LOWEST)


def plotted(distance: np.ndarray, ratios: np.ndarray, radius: float) -> np.ndarray:
    """Points as complex numbers, with both parts from 0 to 1."""
    return distance / radius + 1j * _heights(ratios)


def scatter(ui: Ui, rect: Rect, points: np.ndarray, colours: np.ndarray, size: float) -> None:
    across, down = rect.left + points.real * rect.width, rect.bottom - points.imag * rect.height
    ui.specks(np.c_[across, down], ui.px(size), colours)


class DistancePlot:
    """It takes the points that `plotted` gives."""

    def __init__(self, ui: Ui, radius: float, height: float) -> None:
        self.ui, theme, px = ui, ui.theme, ui.px
        rect, self.clicked = ui.area("distances", height=min(ui.width, px(height)))
        self.hovered, frame = ui.hovered, rect.inset(px(46), 0, 0, px(20))
        self.rect = inner = frame.inset(*[px(8)] * 4)
        ui.box(frame, theme.control)
        for ratio, label in TICKS.items():
            y = self.at(1j * float(_heights(ratio)))[1]
            ui.line((frame.left, y), (frame.right, y), theme.muted if ratio == 1 else theme.hovered)
            ui.write((frame.left - px(5), y), label, theme.muted, theme.small, anchor=(1, 0.5))
        for share, label in ((0, "0"), (0.5, "distance"), (1, f"{radius:.2f}")):
            at = inner.at(share, 0)[0], frame.bottom + px(2)
            ui.write(at, label, theme.muted, theme.small, anchor=(share, 0))

    def at(self, point: complex) -> Point:
        return self.rect.at(point.real, 1 - point.imag)

    def dots(self, points: np.ndarray, colours: np.ndarray) -> None:
        """A rim keeps the dark ones in sight."""
        scatter(self.ui, self.rect, points, np.tile(self.ui.theme.far_vector, (len(points), 1)), 4)
        scatter(self.ui, self.rect, points, colours, 3)

    def circle(self, point: complex, colour: Colour) -> None:
        self.ui.ring(self.at(point), self.ui.px(9), colour, 2)

    def point_at(self, points: np.ndarray, describe: Callable[[int], str]) -> int | None:
        """The point under the pointer, which gets a tooltip."""
        (x, y), rect = self.ui.pointer, self.rect
        across, up = x - rect.left, rect.bottom - y
        gaps = np.hypot(points.real * rect.width - across, points.imag * rect.height - up)
        if not self.hovered or gaps.min() > self.ui.px(16):
            return None
        place = int(gaps.argmin())
        self.ui.tooltip(describe(place))
        return place
