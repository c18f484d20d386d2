"""The legend of a picture: its named colours and its colour bar."""

from viewer.scene import Picture
from viewer.theme import Colour
from viewer.widgets import Rect, Scale, Ui, as_colour, imgui
from viewer.widgets.colours import digits_for
from viewer.widgets.painter import Point, packed

MOST_ENTRIES = 16
_LINE, _INDENT, _BAR = 21, 21, 130


def legend(ui: Ui, picture: Picture, area: Rect, hint: str = "", *, ground: bool = True) -> float:
    """In rows along the foot of the area, with the hint if there is room. Returns their top.

    Without a `ground`, as in a figure, a few entries get a row each.
    """
    theme, px, scale = ui.theme, ui.px, picture.scale
    entries = _entries(ui, picture, MOST_ENTRIES)
    widths = [ui.measure(label, theme.small)[0] + px(_INDENT) for label, _, _ in entries]
    title = ui.shorten(scale.title, min(px(330), area.width - px(30)), theme.small) if scale else ""
    if scale:
        low, high = ends(scale)
        widths.append(ui.measure(title, theme.small)[0] - px(4))
        widths.append(ui.measure(f"{low}  {high}", theme.small)[0] + px(_BAR))
    if not (widths or hint):
        return area.bottom
    places: list[Point] = []
    x, row = area.left + px(theme.padding), 0
    for number, width in enumerate(widths):
        # A bar stays beside its title, if one row can hold both.
        whole = sum(widths[number:]) + px(12) if number == len(entries) else width
        if places and (x + whole > area.right - px(6) or not (ground or len(entries) > 10)):
            x, row = area.left + px(theme.padding), row + 1
        places.append((x, px(4 + _LINE * (row + 0.5))))
        x += width + px(12)
    rect = ui.places["legend"] = area._replace(top=round(area.bottom - px(8 + _LINE * (row + 1))))
    if ground:
        ui.box(rect, theme.well, square=True)
    if hint and x + ui.measure(hint, theme.small)[0] + px(24) < area.right:
        at = area.right - px(theme.padding), rect.bottom - px(4 + _LINE / 2)
        ui.write(at, hint, theme.muted, theme.small, anchor=(1, 0.5))
    for (x, y), entry in zip(places, entries, strict=False):
        _entry(ui, (x, rect.top + y), *entry)
    if scale:
        (left, above), (x, y) = ((x, rect.top + y) for x, y in places[-2:])
        ui.write((left, above), title, size=theme.small)
        ui.write((x, y), low, size=theme.small)
        x += ui.measure(f"{low} ", theme.small)[0]
        _bar(ui, Rect(x, y - px(6), x + px(_BAR), y + px(6)), scale)
        ui.write((x + px(_BAR + 4), y), high, size=theme.small)
        if scale.tip and rect.holds(*imgui.GetMousePos()) and not imgui.GetIO().WantCaptureMouse:
            ui.tooltip(scale.tip)
    return rect.top


def _entries(ui: Ui, picture: Picture, most: int) -> list[tuple[str, Colour, bool]]:
    """Each label, its colour, and whether it is an arrow's. The last colour is never cut."""
    key = picture.key
    if len(key) > most:
        key = [*key[: most - 2], (f"and {len(key) - most + 1} more", ui.theme.muted), key[-1]]
    return [
        (ui.shorten(label, ui.px(240), ui.theme.small), colour, place >= len(key))
        for place, (label, colour) in enumerate(key + picture.arrow_key)
    ]


def _entry(ui: Ui, at: Point, label: str, colour: Colour, arrow: bool) -> None:
    theme, px, (left, y) = ui.theme, ui.px, at
    faint = max(abs(a - b) for a, b in zip(colour, theme.panel, strict=True)) < 0.4
    if arrow:
        if faint:
            ui.arrow((left - px(2), y), (left + px(18), y), theme.muted, 3.2)
        ui.arrow((left - px(1), y), (left + px(15), y), colour, 1.8)
    else:
        ui.dot((left + px(8), y), px(6), colour)
        ui.ring((left + px(8), y), px(6), theme.muted if faint else colour)
    ui.write((left + px(_INDENT), y), label, size=theme.small)


def _bar(ui: Ui, bar: Rect, scale: Scale) -> None:
    stops = [packed(as_colour(x)) for x in scale(scale.steps(25))]
    for step in range(24):
        start, end = stops[step], stops[step + 1]
        corners = bar.at(step / 24, 0), bar.at((step + 1) / 24, 1)
        ui.list.AddRectFilledMultiColor(*corners, start, end, end, start)


def ends(scale: Scale) -> list[str]:
    digits = digits_for(max(abs(scale.low), abs(scale.high)), scale.high - scale.low)
    return [f"{value:.{digits}g}{scale.unit}" for value in (scale.low, scale.high)]
