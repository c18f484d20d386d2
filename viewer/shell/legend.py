"""The legend of a picture: its named colours and its colour bar."""

from viewer.scene import Picture
from viewer.theme import Colour
from viewer.widgets import Rect, Scale, Ui, as_colour, imgui
from viewer.widgets.colours import digits_for
from viewer.widgets.painter import Point, packed

MOST_ENTRIES = 20
MOST_IN_STRIP = 10
_LINE, _INDENT, _STRIP_BAR = 21, 21, 90


def legend(ui: Ui, picture: Picture, viewport: Rect) -> None:
    """In the viewport's lower left corner."""
    theme, px, scale = ui.theme, ui.px, picture.scale
    room = int((viewport.height / px(1) - (150 if scale else 90)) / _LINE) - len(picture.arrow_key)
    entries = _entries(ui, picture, min(MOST_ENTRIES, max(room, 2)))
    if not (picture.has_legend and (entries or scale)):
        return
    widths = [ui.measure(label, theme.small)[0] + px(_INDENT) for label, _, _ in entries]
    title = ui.shorten(scale.title, px(280), theme.small) if scale else ""
    width = max(*widths, px(190) if scale else 0, ui.measure(title, theme.small)[0])
    height = px(_LINE * len(entries) + (60 if scale else 0))
    left, bottom = viewport.left + px(24), viewport.bottom - px(20)
    rect = ui.places["legend"] = Rect(left, bottom - height, left + width, bottom)
    ui.box(rect.inset(-px(11), -px(8), -px(11), -px(8)), theme.panel, 0.9)
    for row, entry in enumerate(entries):
        _entry(ui, (left, rect.top + px(_LINE * (row + 0.5))), *entry)
    if scale is None:
        return
    bar = Rect(left, bottom - px(33), rect.right, bottom - px(21))
    ui.write((left, bar.top - px(13)), title, size=theme.small)
    _bar(ui, bar, scale)
    for share, label in zip((0, 0.5, 1), _numbers(scale), strict=True):
        ui.write(bar.at(share, 1.3), label, theme.muted, theme.small, anchor=(share, 0))
    if scale.tip and rect.holds(*imgui.GetMousePos()) and not imgui.GetIO().WantCaptureMouse:
        ui.tooltip(scale.tip)


def legend_strip(ui: Ui, picture: Picture, area: Rect) -> float:
    """The legend in rows along the foot of the area, for pictures that fill it. Returns its top."""
    theme, px, scale = ui.theme, ui.px, picture.scale
    entries = _entries(ui, picture, MOST_IN_STRIP)
    widths = [ui.measure(label, theme.small)[0] + px(_INDENT) for label, _, _ in entries]
    if scale:
        low, _, high = _numbers(scale)
        title = f"{ui.shorten(scale.title, px(240), theme.small)}:  {low} "
        widths.append(ui.measure(f"{title} {high}", theme.small)[0] + px(_STRIP_BAR))
    places, x, row = [], area.left + px(theme.padding), 0
    for width in widths:
        if x + width > area.right - px(6):
            x, row = area.left + px(theme.padding), row + 1
        places.append((x, px(4 + _LINE * (row + 0.5))))
        x += width + px(12)
    rect = ui.places["legend"] = area._replace(top=round(area.bottom - px(8 + _LINE * (row + 1))))
    ui.box(rect, theme.well, square=True)
    for (x, y), entry in zip(places, entries, strict=False):
        _entry(ui, (x, rect.top + y), *entry)
    if scale:
        x, y = places[-1][0], rect.top + places[-1][1]
        ui.write((x, y), title, size=theme.small)
        x += ui.measure(title, theme.small)[0]
        _bar(ui, Rect(x, y - px(6), x + px(_STRIP_BAR), y + px(6)), scale)
        ui.write((x + px(_STRIP_BAR), y), f" {high}", size=theme.small)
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


def _numbers(scale: Scale) -> list[str]:
    """At the bar's start, middle and end."""
    digits = digits_for(max(abs(scale.low), abs(scale.high)), scale.high - scale.low)
    return [f"{value:.{digits}g}{scale.unit}" for value in scale.steps(3)]
