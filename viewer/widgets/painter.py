"""Panels, text and shapes. All text is drawn literally, so `%` and `##` in a name are safe."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np

from viewer.theme import Colour, Theme
from viewer.widgets.fonts import is_mixed, set_text
from viewer.widgets.gui import imgui
from viewer.widgets.layout import Rect

Point = tuple[float, float]


@lru_cache(maxsize=4096)
def packed(colour: Colour, alpha: float = 1.0) -> int:
    return int.from_bytes(bytes(round(255 * x) for x in (*colour, alpha)), "little")


def as_colour(values: Sequence[float] | np.ndarray) -> Colour:
    red, green, blue = (min(max(float(x), 0.0), 1.0) for x in values)
    return red, green, blue


class Painter:
    """Made for each frame. It notes what it draws, for scripts and tests."""

    def __init__(self, theme: Theme) -> None:
        self.theme, self.px = theme, theme.px
        self.places: dict[str, Rect] = {}
        self.texts: list[str] = []
        self.overflowing: list[str] = []
        """The panels that have to scroll."""
        self.clipped: list[str] = []
        """The texts that reach past the sides of their panel, or out of the window."""
        self._bounds = Rect(0, 0, *imgui.GetIO().DisplaySize)
        self.font = imgui.GetFont()
        self.list = imgui.GetBackgroundDrawList()
        self._set_style()

    def _set_style(self) -> None:
        # Each frame, as a screenshot is drawn in a fresh context.
        theme, px, style = self.theme, self.px, imgui.GetStyle()
        style.FontScaleMain *= px(theme.body) / imgui.GetFontSize()
        style.WindowPadding = px(theme.padding), px(theme.padding - 3)
        style.ItemSpacing = px(theme.gap), px(theme.gap)
        style.FramePadding = px(8), px((theme.row - theme.body) / 2)
        style.WindowRounding = style.WindowBorderSize = style.FrameBorderSize = 0
        style.FrameRounding = style.PopupRounding = px(theme.rounding)
        style.WindowMinSize = 1, 1
        style.ScrollbarSize = px(9)
        imgui.GetIO().ConfigFlags &= ~int(imgui.ImGuiConfigFlags_NavEnableKeyboard)

    @contextmanager
    def _colours(self, **colours: int) -> Iterator[None]:
        for name, colour in colours.items():
            imgui.PushStyleColor(getattr(imgui, f"ImGuiCol_{name}"), colour)
        try:
            yield
        finally:
            imgui.PopStyleColor(len(colours))

    @contextmanager
    def panel(
        self,
        name: str,
        rect: Rect,
        *,
        floating: bool = False,
        behind: bool = False,
        slim: bool = False,
        clear: bool = False,
    ) -> Iterator[None]:
        """A fixed window. A floating one lies over the others and is as tall as its content.

        With `behind`, it never covers another floating one. A `slim` one suits a single row, and a
        `clear` one has no ground.
        """
        theme, outer, window = self.theme, self.list, self._bounds
        imgui.SetNextWindowPos((rect.left, rect.top))
        imgui.SetNextWindowSize((rect.width, 0 if floating else rect.height))
        flags = (
            imgui.ImGuiWindowFlags_NoTitleBar
            | imgui.ImGuiWindowFlags_NoResize
            | imgui.ImGuiWindowFlags_NoMove
            | imgui.ImGuiWindowFlags_NoSavedSettings
            | imgui.ImGuiWindowFlags_NoNav
        )
        if behind or not floating:
            flags |= imgui.ImGuiWindowFlags_NoBringToFrontOnFocus
        imgui.PushStyleVar(imgui.ImGuiStyleVar_WindowRounding, self.px(8) if floating else 0.0)
        imgui.PushStyleVar(imgui.ImGuiStyleVar_WindowBorderSize, float(floating))
        padding = self.px(theme.padding), self.px(6 if slim else theme.padding - 3)
        imgui.PushStyleVar(imgui.ImGuiStyleVar_WindowPadding, padding)
        with self._colours(
            WindowBg=packed(theme.panel, 0.0 if clear else 1.0),
            PopupBg=packed(theme.control),
            Border=packed(theme.muted, 0.6),
            Text=packed(theme.text),
            InputTextCursor=packed(theme.text),
            TextDisabled=packed(theme.muted),
            TextSelectedBg=packed(theme.chosen),
            FrameBg=packed(theme.control),
            ScrollbarBg=packed(theme.panel),
            ScrollbarGrab=packed(theme.hovered),
            ScrollbarGrabHovered=packed(theme.accent),
            ScrollbarGrabActive=packed(theme.accent),
        ):
            imgui.Begin(name, flags)
            imgui.PopStyleVar(3)
            self.list = imgui.GetWindowDrawList()
            bottom = rect.top + imgui.GetWindowHeight() if floating else rect.bottom
            self.places[name] = rect._replace(bottom=bottom)
            self._bounds = window._replace(left=rect.left, right=rect.right)
            try:
                yield
                if imgui.GetScrollMaxY() > 0.01:  # Less is rounding.
                    self.overflowing.append(name)
            finally:
                imgui.End()
                self.list, self._bounds = outer, window

    @property
    def width(self) -> float:
        return imgui.GetContentRegionAvail()[0]

    @property
    def height(self) -> float:
        return imgui.GetContentRegionAvail()[1]

    @property
    def pointer(self) -> Point:
        return imgui.GetMousePos()

    @property
    def hovered(self) -> bool:
        """Whether the pointer is on the last item."""
        return imgui.IsItemHovered()

    @property
    def held(self) -> bool:
        """Whether the last item is being dragged."""
        return imgui.IsItemActive()

    def reserve(self, width: float, height: float, tip: str = "") -> Rect:
        x, y = imgui.GetCursorScreenPos()
        imgui.Dummy((width, height))
        self.tip(tip)
        return Rect(x, y, x + width, y + height)

    def tip(self, text: str) -> None:
        """Explain the last item once the pointer rests on it, unless it has just clicked there."""
        if text and imgui.IsItemHovered(imgui.ImGuiHoveredFlags_DelayNormal):
            io = imgui.GetIO()
            if tuple(io.MousePos) != tuple(io.MouseClickedPos[0]):
                self.tooltip(text)

    def tooltip(self, text: str) -> None:
        with self.tip_box() as shown:
            if shown:
                self.text(text, size=self.theme.small, wrap=self.px(340))

    @contextmanager
    def tip_box(self) -> Iterator[bool]:
        """Beside the pointer. Yields whether it is in sight."""
        outer, bounds = self.list, self._bounds
        self._bounds = Rect(0, 0, *imgui.GetIO().DisplaySize)
        with self._colours(PopupBg=packed(self.theme.well), Border=packed(self.theme.hovered)):
            shown = imgui.BeginTooltip()
            self.list = imgui.GetWindowDrawList()
            try:
                yield shown
            finally:
                if shown:
                    imgui.EndTooltip()
                self.list, self._bounds = outer, bounds

    def measure(self, text: str, size: float | None = None, wrap: float = 0.0) -> Point:
        pixels, text = round(self.px(size or self.theme.body)), _printable(text)
        if is_mixed(text):
            return set_text(text, pixels, wrap)[1:]
        return self.font.CalcTextSizeA(pixels, 1e9, wrap, text)

    def shorten(self, text: str, width: float, size: float | None = None) -> str:
        """The text, with its middle left out if it would not fit."""
        if (needed := self.measure(text, size)[0]) <= width:
            return text
        keep = max(int(len(text) * width / needed) - 3, 2) // 2
        # Chinese characters are twice as wide as the letters that may be left out.
        while keep > 1 and self.measure(f"{text[:keep]}…{text[-keep:]}", size)[0] > width:
            keep -= 1
        return f"{text[:keep]}…{text[-keep:]}"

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
        """Text at a place; `anchor` is the point of its box that goes there."""
        width, height = self.measure(text, size, wrap)
        corner = round(at[0] - anchor[0] * width), round(at[1] - anchor[1] * height)
        pixels, ink = round(self.px(size or self.theme.body)), packed(colour or self.theme.text)
        if is_mixed(shown := _printable(text)):
            for piece in set_text(shown, pixels, wrap).pieces:
                place = round(corner[0] + piece.x), round(corner[1] + piece.y)
                self.list.AddText(piece.font, piece.pixels, place, ink, piece.text, 0)
        else:
            self.list.AddText(self.font, pixels, corner, ink, shown, wrap)
        self.texts.append(text)
        bounds = self._bounds.inset(-1, -1, -1, -1)
        if not (bounds.holds(*corner) and bounds.holds(corner[0] + width, corner[1] + height)):
            self.clipped.append(text)

    def text(
        self,
        text: str,
        colour: Colour | None = None,
        size: float | None = None,
        *,
        tip: str = "",
        wrap: float | None = None,
    ) -> None:
        """A wrapped paragraph."""
        wrap = wrap or self.width
        rect = self.reserve(*self.measure(text, size, wrap), tip)
        self.write((rect.left, rect.top), text, colour, size, anchor=(0, 0), wrap=wrap)

    def note(self, text: str, tip: str = "") -> None:
        self.text(text, self.theme.muted, self.theme.small, tip=tip)

    def short_note(self, text: str, height: float) -> None:
        """As much of a note as fits in `height`. Its tip has all of it."""
        shown, words = text, text[:520].split(" ")
        while len(words) > 1 and self.measure(shown, self.theme.small, self.width)[1] > height:
            words.pop()
            shown = f"{' '.join(words)}…"
        self.note(shown, text)

    def heading(self, text: str, tip: str = "") -> None:
        rect = self.reserve(self.width, self.px(24), tip)
        x, y = rect.at(0, 0.6)
        self.write((x, y), text, self.theme.muted, self.theme.small)
        x += self.measure(text, self.theme.small)[0] + self.px(8)
        self.line((x, y), (rect.right, y), self.theme.rule)

    def fact(self, name: str, value: str, tip: str, colour: Colour | None = None) -> None:
        """A named number."""
        rect = self.reserve(self.width, self.px(self.theme.body + 1), tip)
        self.write(rect.at(0, 0.5), name, self.theme.muted)
        room = rect.width - self.measure(name)[0] - self.px(10)
        self.write(rect.at(1, 0.5), self.shorten(value, room), colour, anchor=(1, 0.5))

    def box(self, rect: Rect, colour: Colour, alpha: float = 1.0, *, square: bool = False) -> None:
        rounding = 0 if square else self.px(self.theme.rounding)
        self.list.AddRectFilled(rect[:2], rect[2:], packed(colour, alpha), rounding)

    def line(self, start: Point, end: Point, colour: Colour, width: float = 1.0) -> None:
        self.list.AddLine(start, end, packed(colour), max(self.px(width), 1))

    def polyline(self, points: np.ndarray, colour: Colour, width: float) -> None:
        points = np.asfortranarray(points, dtype=np.float32)
        self.list.AddPolyline(points, packed(colour), 0, self.px(width))

    def dot(self, at: Point, radius: float, colour: Colour) -> None:
        self.list.AddCircleFilled(at, radius, packed(colour))

    def specks(self, points: np.ndarray, radius: float, colours: np.ndarray) -> None:
        """Many small dots, each in its own colour."""
        inks = (255 * colours).round().astype(np.int64) @ [1, 1 << 8, 1 << 16] + (255 << 24)
        for at, ink in zip(points.tolist(), inks.tolist(), strict=True):
            self.list.AddCircleFilled(at, radius, ink, 8)

    def ring(self, at: Point, radius: float, colour: Colour, width: float = 1.0) -> None:
        self.list.AddCircle(at, radius, packed(colour), 0, max(self.px(width), 1))

    def arrow(self, start: Point, end: Point, colour: Colour, width: float = 2.0) -> None:
        tail, tip = complex(*start), complex(*end)
        head = (tip - tail) / (abs(tip - tail) or 1) * self.px(3 + 3.5 * width)
        base, left, right = tip - head, tip - head * (1 + 0.42j), tip - head * (1 - 0.42j)
        self.line(start, (base.real, base.imag), colour, width)
        self.triangle([(z.real + 0.5, z.imag + 0.5) for z in (tip, right, left)], colour)

    def triangle(self, corners: list[Point], colour: Colour) -> None:
        self.list.AddTriangleFilled(*corners, packed(colour))


def _printable(text: str) -> str:
    """A file's name need not be valid Unicode, and macOS stores its accents apart."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())
