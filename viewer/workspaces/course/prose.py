"""Paragraphs with typeset symbols among their words."""

import re
from functools import cache

import numpy as np

from viewer.theme import Colour
from viewer.widgets import Rect, Ui, imgui
from viewer.widgets.equation import texture, typeset, typesetter
from viewer.workspaces.course.formulas import MATHS, Symbol, fill, symbols_in

LEADING = 1.14
"""The height of a line, over the size of its type."""
_WORD = re.compile(r"(?:\$[^$]+\$|[^\s$])+")
_MATHS_SIZE = 0.94
_BASELINE = 0.82
"""How far down both kinds of type have their baseline, over their size."""

Piece = tuple[float, int, str, bool]
"""How far along its line it starts, that line, its text, and whether it is LaTeX."""


@cache
def _typeset(latex: str, size: int, colour: Colour) -> np.ndarray:
    # The unseen bracket gives all formulas one baseline.
    return typeset(rf"\vphantom{{(}}{latex}", size, colour)


def _density() -> float:
    return imgui.GetIO().DisplayFramebufferScale[1] or 1.0


def _formula(ui: Ui, latex: str, size: float) -> tuple[str, int, Colour]:
    pixels = round(_density() * _MATHS_SIZE * ui.px(size))
    return fill(latex, None, ui.theme), pixels, ui.theme.text


def _width(ui: Ui, text: str, is_maths: bool, size: float) -> float:
    if is_maths:
        return _typeset(*_formula(ui, text, size)).shape[1] / _density() - ui.px(2)
    return ui.measure(text, size)[0]


def _lay_out(ui: Ui, text: str, size: float, width: float) -> list[Piece]:
    if typesetter() is None:
        text = MATHS.sub(lambda match: match[1].replace("\\", ""), text)
    pieces: list[Piece] = []
    x, line, space = 0.0, 0, ui.measure(" ", size)[0]
    for word in _WORD.findall(text):
        parts = [(part, bool(n % 2)) for n, part in enumerate(MATHS.split(word)) if part]
        widths = [_width(ui, *part, size) for part in parts]
        if x and x + sum(widths) > width:
            x, line = 0.0, line + 1
        for part, advance in zip(parts, widths, strict=True):
            pieces.append((x, line, *part))
            x += advance
        x += space
    return pieces


def height(ui: Ui, text: str, size: float, width: float) -> float:
    """Of one paragraph."""
    return (_lay_out(ui, text, size, width)[-1][1] + 1) * round(LEADING * ui.px(size))


def write(
    ui: Ui, at: tuple[float, float], text: str, colour: Colour, size: float, width: float
) -> None:
    """One paragraph, from its upper left corner."""
    noted, formulas = len(ui.texts), []
    for along, line, piece, is_maths in _lay_out(ui, text, size, width):
        x, y = at[0] + along, at[1] + line * round(LEADING * ui.px(size))
        if is_maths:
            y += _BASELINE * (1 - _MATHS_SIZE) * ui.px(size)
            formulas.append((piece, _draw_formula(ui, x - ui.px(1), y, piece, size)))
        else:
            ui.write((x, y), piece, colour, size, anchor=(0, 0))
    ui.texts[noted:] = [text]
    for latex, place in formulas:
        ui.places[f"symbol:{latex}"] = place
        if place.holds(*imgui.GetMousePos()):
            explain(ui, place, symbols_in([latex]))


def _draw_formula(ui: Ui, x: float, y: float, latex: str, size: float) -> Rect:
    formula = _formula(ui, latex, size)
    image, corner = _typeset(*formula), (round(x), round(y))
    down, across = np.divide(image.shape[:2], _density()).tolist()
    uploaded = texture(f"symbol {formula}".replace("#", ""), None, lambda: image / np.float32(255))
    ui.list.AddImage(uploaded, corner, (corner[0] + across, corner[1] + down))
    return Rect(x, y, x + across, y + down)


def _pointed_at(place: Rect) -> bool:
    return imgui.IsWindowHovered() and place.holds(*imgui.GetMousePos())


def tell(ui: Ui, place: Rect, paragraphs: list[str]) -> None:
    """Show them while the pointer is on the place."""
    if not _pointed_at(place):
        return
    theme, width = ui.theme, ui.px(460)
    with ui.tip_box() as shown:
        for text in filter(None, paragraphs) if shown else ():
            row = ui.reserve(width, height(ui, text, theme.body, width))
            write(ui, row[:2], text, theme.text, theme.body, width)


def explain(ui: Ui, place: Rect, symbols: list[Symbol], *, above: bool = False) -> None:
    """While the pointer is on the place, say what each symbol means."""
    if not (symbols and _pointed_at(place)):
        return
    if above:
        imgui.SetNextWindowPos(place[:2], imgui.ImGuiCond_Always, (0, 1))
    theme, indent, width = ui.theme, ui.px(40), ui.px(330)
    with ui.tip_box() as shown:
        for symbol in symbols if shown else ():
            row = ui.reserve(indent + width, height(ui, symbol.meaning, theme.body, width))
            write(ui, row[:2], f"${symbol.shown}$", theme.text, theme.body, indent)
            write(ui, (row.left + indent, row.top), symbol.meaning, theme.text, theme.body, width)


def paragraph(ui: Ui, text: str, colour: Colour, size: float) -> None:
    width = ui.width
    rect = ui.reserve(width, height(ui, text, size, width))
    write(ui, (rect.left, rect.top), text, colour, size, width)
