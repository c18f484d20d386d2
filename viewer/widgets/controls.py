"""Controls. Each has a name, by which scripts and tests find it, apart from the text it shows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from viewer.theme import Colour
from viewer.widgets.fonts import font_for
from viewer.widgets.gui import imgui
from viewer.widgets.layout import Rect
from viewer.widgets.painter import Painter

Option = TypeVar("Option")

_typing: dict[str, str] = {}
"""What each field of `Ui.entered` held in the last frame, by which its font is chosen."""


class Ui(Painter):
    def columns(self, count: int) -> float:
        """The width of each of `count` controls in a row."""
        return (self.width - (count - 1) * self.px(self.theme.gap)) / count

    def same_line(self) -> None:
        imgui.SameLine()

    @contextmanager
    def region(
        self, name: str, width: float, height: float, *, wide: bool = False
    ) -> Iterator[None]:
        """A part of a panel that scrolls, sideways if it is `wide`. A size of 0 takes the rest."""
        outer, bounds = self.list, self._bounds
        imgui.BeginChild(
            name, (width, height), 0, imgui.ImGuiWindowFlags_HorizontalScrollbar * wide
        )
        self.list = imgui.GetWindowDrawList()
        if wide:
            self._bounds = bounds._replace(left=-np.inf, right=np.inf)
        try:
            yield
        finally:
            imgui.EndChild()
            self.list, self._bounds = outer, bounds

    def cell(self, name: str, rect: Rect, tip: str) -> bool:
        """An `area` anywhere in the panel. Returns whether it was clicked."""
        imgui.SetCursorScreenPos((rect.left, rect.top))
        return self.area(name, rect.width, rect.height, tip)[1]

    def outline(self, rect: Rect, colour: Colour) -> None:
        corners = (0, 0), (1, 0), (1, 1), (0, 1), (0, 0)
        self.polyline(np.array([rect.at(*corner) for corner in corners]), colour, 2)

    def area(
        self, name: str, width: float | None = None, height: float | None = None, tip: str = ""
    ) -> tuple[Rect, bool]:
        """A place that takes the pointer, and whether it was clicked."""
        x, y = imgui.GetCursorScreenPos()
        size = max(width or self.width, 1), max(height or self.px(self.theme.row), 1)
        clicked = imgui.InvisibleButton(name.encode(errors="replace").hex(), size)
        if not imgui.IsItemActive():
            self.tip(tip)
        rect = self.places[name] = Rect(x, y, x + size[0], y + size[1])
        return rect, clicked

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
        """A `quiet` one is only an outline until the pointer is on it."""
        theme = self.theme
        rect, clicked = self.area(name, width, self.px(theme.row + 6 * primary), tip)
        if primary:
            self.box(rect, theme.accent_hovered if imgui.IsItemHovered() else theme.accent)
        elif quiet and not (chosen or imgui.IsItemHovered()):
            self.box(rect, theme.hovered)
            self.box(rect.inset(*[max(self.px(1), 1)] * 4), theme.panel)
        else:
            rest = theme.hovered if imgui.IsItemHovered() else theme.control
            self.box(rect, theme.chosen if chosen else rest)
        label = self.shorten(label, rect.width - self.px(4))
        self.write(rect.centre, label, theme.on_accent if primary else None, anchor=(0.5, 0.5))
        return clicked

    def described_button(self, name: str, label: str, description: str, *, chosen: bool) -> bool:
        """A whole row, with a paragraph to the right of its label."""
        theme, margin, indent = self.theme, self.px(9), self.px(140)
        wrap = self.width - indent - margin
        height = max(
            self.measure(description, theme.small, wrap)[1] + margin, self.px(theme.row + 12)
        )
        rect, clicked = self.area(name, height=height)
        rest = theme.hovered if imgui.IsItemHovered() else theme.control
        self.box(rect, theme.chosen if chosen else rest)
        y = rect.centre[1]
        self.write((rect.left + margin, y), self.shorten(label, indent - 2 * margin))
        self.write((rect.left + indent, y), description, size=theme.small, wrap=wrap)
        return clicked

    def entry(self, name: str, label: str, hint: str, tip: str, chosen: bool) -> bool:
        """A row of a list."""
        theme = self.theme
        imgui.PushStyleVar(imgui.ImGuiStyleVar_ItemSpacing, (0.0, self.px(1)))
        rect, clicked = self.area(name, height=self.px(theme.row - 2), tip=tip)
        imgui.PopStyleVar()
        if chosen or imgui.IsItemHovered():
            self.box(rect, theme.chosen if chosen else theme.control)
        inner = rect.inset(self.px(9), 0, self.px(9), 0)
        self.write(inner.at(0, 0.5), self.shorten(label, inner.width))
        self.write(inner.at(1, 0.5), hint, theme.muted, theme.small, anchor=(1, 0.5))
        return clicked

    def fold(self, name: str, title: str, unfolded: set[str]) -> bool:
        """A row that shows or hides what follows it. Returns whether that is shown.

        `unfolded` keeps the name of the one row that is open.
        """
        rect, clicked = self.area(name, height=self.px(self.theme.row - 3))
        if clicked:
            unfolded &= {name}
            unfolded ^= {name}
        ink = self.theme.text if imgui.IsItemHovered() else self.theme.muted
        chevron = [(-4, -2), (0, 2), (4, -2)] if name in unfolded else [(-2, -4), (2, 0), (-2, 4)]
        centre = rect.left + self.px(6), rect.centre[1]
        self.polyline(self.px(1) * np.array(chevron) + centre, ink, 1.8)
        self.write((rect.left + self.px(20), centre[1]), title, ink)
        return name in unfolded

    def checkbox(
        self, name: str, label: str, value: bool, tip: str, width: float | None = None
    ) -> bool:
        theme, side = self.theme, self.px(19)
        rect, clicked = self.area(name, width, self.px(21), tip)
        box = Rect(rect.left, rect.top + self.px(1), rect.left + side, rect.top + self.px(1) + side)
        rest = theme.hovered if imgui.IsItemHovered() else theme.control
        self.box(box, theme.accent if value else rest)
        if value:
            self.line(box.at(0.2, 0.5), box.at(0.41, 0.71), theme.on_accent, 2)
            self.line(box.at(0.39, 0.71), box.at(0.76, 0.26), theme.on_accent, 2)
        self.write((box.right + self.px(7), rect.centre[1]), label)
        return value != clicked

    def choice(self, name: str, options: Mapping[Option, tuple[str, str]], value: Option) -> Option:
        """A row of buttons, each with a label and a tip, of which one is chosen."""
        width = self.columns(len(options))
        picked = value
        for place, (option, (label, tip)) in enumerate(options.items()):
            if place:
                self.same_line()
            if self.button(f"{name}:{option}", label, tip, width, chosen=option == value):
                picked = option
        return picked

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
        """The new value, a whole number of steps from the span's start, if the user moved it."""
        theme, (low, high) = self.theme, span
        rect, _ = self.area(name, height=self.px(theme.row + 3), tip=tip)
        track = rect.inset(self.px(9), rect.height - self.px(5), self.px(9), self.px(3))
        moved = None
        if imgui.IsItemActive():
            share = min(max((imgui.GetMousePos()[0] - track.left) / track.width, 0), 1)
            moved = min(low + round(share * (high - low) / step) * step, high)
        self.box(rect, theme.hovered if imgui.IsItemHovered() else theme.control)
        share = min(max((value - low) / (high - low or 1), 0), 1)
        self.box(track, theme.muted, 0.35)
        self.box(track._replace(right=track.at(share, 0)[0]), theme.accent_hovered)
        self.dot(track.at(share, 0.5), self.px(4.5), theme.accent_hovered)
        inner = rect.inset(self.px(9), 0, self.px(9), self.px(6))
        self.write(inner.at(0, 0.5), label)
        self.write(inner.at(1, 0.5), shown, anchor=(1, 0.5))
        return None if moved == value else moved

    def field(
        self, name: str, hint: str, text: str, width: float | None = None, *, focus: bool = False
    ) -> tuple[bool, str]:
        """A line of text, and whether Enter was pressed in it."""
        imgui.SetNextItemWidth(width or self.width)
        if focus:
            imgui.SetKeyboardFocusHere()
        with font_for(text or hint):
            _, text = imgui.InputTextWithHint(f"##{name}", hint, text, 0, 4096)
        keys = imgui.ImGuiKey_Enter, imgui.ImGuiKey_KeypadEnter
        entered = imgui.IsItemDeactivated() and any(imgui.IsKeyPressed(key) for key in keys)
        self.places[name] = Rect(*imgui.GetItemRectMin(), *imgui.GetItemRectMax())
        return entered, text

    def entered(self, name: str, text: str) -> str | None:
        """A field that shows a value. Returns what was typed, once Enter is pressed."""
        imgui.SetNextItemWidth(self.width)
        flags = imgui.ImGuiInputTextFlags_EnterReturnsTrue | imgui.ImGuiInputTextFlags_AutoSelectAll
        imgui.PushID(name)
        with font_for(_typing.get(name, "") + text):
            entered, typed = imgui.InputText("##value", text, flags, 4096)
        _typing[name] = typed
        imgui.PopID()
        self.places[name] = Rect(*imgui.GetItemRectMin(), *imgui.GetItemRectMax())
        return typed if entered else None
