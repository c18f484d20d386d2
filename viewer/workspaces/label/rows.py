"""A row of the list of classes."""

from viewer.theme import Colour
from viewer.widgets import Ui, imgui


def row(ui: Ui, name: str, label: str, hint: str, tip: str, dot: Colour, *, chosen: bool) -> bool:
    """One that is scrolled out of sight is not drawn."""
    theme, px = ui.theme, ui.px
    imgui.PushStyleVar(imgui.ImGuiStyleVar_ItemSpacing, (0.0, px(1)))
    rect, clicked = ui.area(name, height=px(theme.row - 2), tip=tip)
    imgui.PopStyleVar()
    if not imgui.IsItemVisible():
        del ui.places[name]
        return False
    if chosen or imgui.IsItemHovered():
        ui.box(rect, theme.chosen if chosen else theme.control)
    inner = rect.inset(px(28), 0, px(9), 0)
    ui.dot((rect.left + px(14), rect.centre[1]), px(6), dot)
    room = inner.width - ui.measure(hint, theme.small)[0] - px(8)
    ui.write(inner.at(0, 0.5), ui.shorten(label, room))
    ui.write(
        inner.at(1, 0.5), hint, theme.text if chosen else theme.muted, theme.small, anchor=(1, 0.5)
    )
    return clicked
