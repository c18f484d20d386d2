"""A `Ui` that needs no window: what a panel draws becomes HTML, and its controls are noted."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from viewer.theme import Colour, Theme
from viewer.web.markup import Markup, css, inked, tag
from viewer.widgets import Rect, Ui
from viewer.widgets.controls import Option
from viewer.widgets.painter import Point, as_colour

_EM = 1 / 1.2
"""ImGui gives the size of type as the height of a line."""
_LETTER = 0.44
"""The mean width of a letter, over that height."""


@dataclass(frozen=True)
class Button:
    name: str
    label: str
    tip: str
    chosen: bool = False
    option: Any = None
    """What it stands for, if it is one of a `choice`."""
    of_choice: bool = False


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    tip: str
    shown: str
    value: float
    span: tuple[float, float]
    step: float


@dataclass
class _Drawing:
    top: float
    bottom: float
    shapes: list[Markup] = field(default_factory=list)


class Sheet(Ui):
    """Words flow as HTML, and shapes go into SVG. `used` gives the controls that a person works."""

    pointer, hovered, held = (0.0, 0.0), False, False

    def __init__(
        self, theme: Theme, size: Point = (336, 520), used: Mapping[str, Any] | None = None
    ) -> None:
        self.theme, self.px, self.places = theme, theme.px, {}
        self.controls: list[Button | Slider] = []
        self.rows: list[Markup | _Drawing] = []
        self._size, self._used = size, used or {}
        self._cursor, self._last = (0.0, 0.0), Rect(0, 0, 0, 0)

    def html(self) -> list[Markup]:
        return [self._svg(x) if isinstance(x, _Drawing) else x for x in self.rows]

    def _svg(self, drawing: _Drawing) -> Markup:
        box = f"0 {drawing.top:g} {self._size[0]:g} {drawing.bottom - drawing.top:g}"
        return tag("svg", *drawing.shapes, viewBox=box)

    @property
    def width(self) -> float:
        return self._size[0] - self._cursor[0]

    @property
    def height(self) -> float:
        return self._size[1] - self._cursor[1]

    def same_line(self) -> None:
        self._cursor = self._last.right + self.theme.gap, self._last.top

    def _advance(self, width: float, height: float) -> Rect:
        x, y = self._cursor
        self._last, self._cursor = (
            Rect(x, y, x + width, y + height),
            (0, y + height + self.theme.gap),
        )
        return self._last

    def add_row(self, row: Markup, height: float) -> None:
        self._advance(self.width, height)
        self.rows.append(row)

    def reserve(self, width: float, height: float, tip: str = "") -> Rect:
        rect = self._advance(width, height)
        if not (self.rows and isinstance(drawing := self.rows[-1], _Drawing)):
            self.rows.append(drawing := _Drawing(rect.top, rect.bottom))
        drawing.bottom = max(drawing.bottom, rect.bottom)
        return rect

    def area(
        self, name: str, width: float | None = None, height: float | None = None, tip: str = ""
    ) -> tuple[Rect, bool]:
        return self.reserve(width or self.width, height or self.theme.row), False

    def measure(self, text: str, size: float | None = None, wrap: float = 0.0) -> Point:
        size = size or self.theme.body
        lines = _lines(text, size, wrap)
        return _LETTER * size * max(map(len, lines)), size * len(lines)

    def text(
        self,
        text: str,
        colour: Colour | None = None,
        size: float | None = None,
        *,
        tip: str = "",
        wrap: float | None = None,
    ) -> None:
        kind = {self.theme.small: "p.small", self.theme.title: "p.title"}.get(size or 0, "p")
        row = tag(kind, text, style=inked(colour), title=tip)
        self.add_row(row, self.measure(text, size, self.width)[1])

    def short_note(self, text: str, height: float) -> None:
        self.note(text)

    def heading(self, text: str, tip: str = "") -> None:
        self.add_row(tag("p.heading", text, title=tip), 24)

    def fact(self, name: str, value: str, tip: str, colour: Colour | None = None) -> None:
        if name:
            shown = tag("span", name), tag("span", value, style=inked(colour))
            self.add_row(tag("p.fact", *shown, title=tip), self.theme.body + 1)

    def add_shape(self, shape: Markup, y: float) -> None:
        """Into the drawing that is nearest to this height."""
        drawings = (x for x in self.rows if isinstance(x, _Drawing))
        min(drawings, key=lambda x: max(x.top - y, y - x.bottom)).shapes.append(shape)

    def write(
        self,
        at: Point,
        text: str,
        colour: Colour | None = None,
        size: float | None = None,
        *,
        anchor: Point = (0, 0.5),
        wrap: float = 0.0,
    ) -> None:
        size, side = size or self.theme.body, ("start", "middle", "end")[round(2 * anchor[0])]
        lines, fill = _lines(text, size, wrap), css(colour or self.theme.text)
        for number, line in enumerate(lines):
            y = at[1] + size * (number + 0.8 - anchor[1] * len(lines))
            shape = tag(
                "text", line, x=at[0], y=y, fill=fill, font_size=_EM * size, text_anchor=side
            )
            self.add_shape(shape, at[1])

    def box(self, rect: Rect, colour: Colour, alpha: float = 1.0, *, square: bool = False) -> None:
        place = {"x": rect.left, "y": rect.top, "width": rect.width, "height": rect.height}
        rounding = None if square else min(self.theme.rounding, rect.height / 2)
        shape = tag("rect", **place, rx=rounding, fill=css(colour), opacity=f"{alpha:g}")
        self.add_shape(shape, rect.centre[1])

    def line(self, start: Point, end: Point, colour: Colour, width: float = 1.0) -> None:
        self.polyline(np.array([start, end]), colour, width)

    def polyline(self, points: np.ndarray, colour: Colour, width: float) -> None:
        shape = tag("polyline", points=_listed(points), stroke=css(colour), stroke_width=width)
        self.add_shape(shape, points[:, 1].mean())

    def triangle(self, corners: list[Point], colour: Colour) -> None:
        points = np.array(corners)
        self.add_shape(tag("polygon", points=_listed(points), fill=css(colour)), points[0, 1])

    def dot(self, at: Point, radius: float, colour: Colour) -> None:
        self.add_shape(tag("circle", cx=at[0], cy=at[1], r=radius, fill=css(colour)), at[1])

    def specks(self, points: np.ndarray, radius: float, colours: np.ndarray) -> None:
        for at, colour in zip(points.tolist(), colours, strict=True):
            self.dot(at, radius, as_colour(colour))

    def ring(self, at: Point, radius: float, colour: Colour, width: float = 1.0) -> None:
        shape = tag("circle", cx=at[0], cy=at[1], r=radius, stroke=css(colour), stroke_width=width)
        self.add_shape(shape, at[1])

    def button(
        self,
        name: str,
        label: str,
        tip: str,
        width: float | None = None,
        *,
        primary: bool = False,
        chosen: bool = False,
        quiet: bool = False,
    ) -> bool:
        self.controls.append(Button(name, label, tip, chosen))
        self._last = Rect(0, self._cursor[1], -self.theme.gap, self._cursor[1])
        return name in self._used

    def choice(self, name: str, options: Mapping[Option, tuple[str, str]], value: Option) -> Option:
        for option, (label, tip) in options.items():
            self.controls.append(Button(name, label, tip, option == value, option, of_choice=True))
        return self._used[name] if name in self._used and self._used[name] in options else value

    def slider(
        self,
        name: str,
        label: str,
        shown: str,
        value: float,
        span: tuple[float, float],
        step: float,
        tip: str,
    ) -> float | None:
        self.controls.append(Slider(name, label, tip, shown, value, span, step))
        return self._used.get(name)

    def checkbox(
        self, name: str, label: str, value: bool, tip: str, width: float | None = None
    ) -> bool:
        """A page keeps these as they were."""
        self._last = Rect(0, self._cursor[1], -self.theme.gap, self._cursor[1])
        return value


def _lines(text: str, size: float, wrap: float) -> list[str]:
    letters = max(int(wrap / (_LETTER * size)), 1) if wrap else len(text) + 1
    return [line for part in text.split("\n") for line in textwrap.wrap(part, letters) or [""]]


def _listed(points: np.ndarray) -> str:
    return " ".join(f"{x:g}" for x in points.round(1).ravel().tolist())
