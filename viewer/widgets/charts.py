"""Bars of shares and of progress, and a colour bar."""

from functools import singledispatch

import numpy as np

from viewer.theme import Colour
from viewer.widgets.colours import Scale, palette
from viewer.widgets.controls import Ui
from viewer.widgets.layout import Rect
from viewer.widgets.painter import as_colour


@singledispatch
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
