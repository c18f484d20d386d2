"""The tangent plane, drawn flat in the coordinates of the frame on screen."""

from collections.abc import Callable

import numpy as np

from viewer.theme import Colour
from viewer.widgets.controls import Ui
from viewer.widgets.painter import Point, as_colour


class DiscPlot:
    """Points are complex numbers. `turn` rotates the whole drawing, axes included."""

    def __init__(
        self, ui: Ui, name: str, radius: float, *, size: float = 300, turn: float = 0.0
    ) -> None:
        self.ui, self.radius, theme = ui, radius, ui.theme
        side = min(ui.width, ui.px(size))
        rect, self.clicked = ui.area(name, height=side)
        self.hovered, self.held = ui.hovered, ui.held
        self.centre, self.pixels = rect.centre, side / 2 - ui.px(20)
        self._factor = np.exp(1j * turn) * self.pixels / radius
        ui.dot(self.centre, self.pixels, theme.well)
        for share in (1 / 3, 2 / 3):
            ui.ring(self.centre, share * self.pixels, theme.rule)
        for spoke in radius * np.exp(1j * np.pi * np.arange(4) / 4):
            ui.line(self.at(-spoke), self.at(spoke), theme.rule)
        ui.ring(self.centre, self.pixels, theme.muted)

    def at(self, point: complex) -> Point:
        offset = point * self._factor
        return self.centre[0] + offset.real, self.centre[1] - offset.imag

    @property
    def pointer(self) -> complex:
        x, y = self.ui.pointer
        return complex(x - self.centre[0], self.centre[1] - y) / self._factor

    def axes(self) -> None:
        theme = self.ui.theme
        self.arrow(self.radius, theme.first_axis, "e₁", 1.8)
        self.arrow(self.radius * 1j, theme.second_axis, "e₂", 1.8)
        self.ui.dot(self.centre, self.ui.px(4.5), theme.text)

    def arrow(self, tip: complex, colour: Colour, label: str = "", width: float = 2.6) -> None:
        self.ui.arrow(self.centre, self.at(tip), colour, width)
        if label:
            beyond = tip * (1 + self.ui.px(11) / abs(tip * self._factor))
            self.ui.write(self.at(beyond), label, colour, self.ui.theme.small, anchor=(0.5, 0.5))

    def dots(self, points: np.ndarray, colours: np.ndarray, sizes: np.ndarray | float) -> None:
        """Larger dots go on top. All shrink when there are many."""
        crowding = min(1.0, self.pixels / self.ui.px(11) / np.sqrt(len(points)))
        radii = np.broadcast_to(sizes, points.shape) * self.ui.px(crowding)
        theme = self.ui.theme
        for place in np.argsort(radii).tolist():
            at, colour = self.at(points[place]), as_colour(colours[place])
            if abs(max(colour) - max(theme.well)) < 0.3:  # Or it would vanish into the background.
                self.ui.ring(at, radii[place] + 0.5, theme.far_vector)
            self.ui.dot(at, radii[place], colour)

    def circle(self, point: complex, colour: Colour) -> None:
        self.ui.ring(self.at(point), self.ui.px(9), colour, 2)

    def point_at(self, points: np.ndarray, describe: Callable[[int], str]) -> int | None:
        """The point under the pointer, which gets a tooltip."""
        distance = np.abs((points - self.pointer) * self._factor)
        if not self.hovered or distance.min() > self.ui.px(16):
            return None
        place = int(distance.argmin())
        self.ui.tooltip(describe(place))
        return place
