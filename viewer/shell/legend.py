"""The legend of a picture: its named colours and its colour bar."""

from viewer.scene import Picture
from viewer.widgets import Rect, Ui, as_colour, imgui
from viewer.widgets.colours import digits_for
from viewer.widgets.painter import packed

MOST_ENTRIES = 20


def legend(ui: Ui, picture: Picture, viewport: Rect) -> None:
    """In the viewport's lower left corner."""
    theme, px, scale, entries = ui.theme, ui.px, picture.scale, picture.key
    room = int((viewport.height / px(1) - (150 if scale else 90)) / 21) - len(picture.arrow_key)
    if len(entries) > (most := min(MOST_ENTRIES, max(room, 2))):
        rest = len(entries) - most + 1
        entries = [*entries[: most - 1], (f"and {rest} more", theme.muted)]
    dots, entries = len(entries), entries + picture.arrow_key
    if not entries and scale is None:
        return
    labels = [ui.shorten(label, px(240), theme.small) for label, _ in entries]
    widths = [ui.measure(label, theme.small)[0] + px(20) for label in labels]
    title = ui.shorten(scale.title, px(280), theme.small) if scale else ""
    width = max(*widths, px(190) if scale else 0, ui.measure(title, theme.small)[0])
    height = px(21 * len(entries) + (60 if scale else 0))
    left, bottom = viewport.left + px(24), viewport.bottom - px(20)
    rect = ui.places["legend"] = Rect(left, bottom - height, left + width, bottom)
    ui.box(rect.inset(-px(11), -px(8), -px(11), -px(8)), theme.panel, 0.9)
    for row, (label, (_, colour)) in enumerate(zip(labels, entries, strict=True)):
        y = rect.top + px(21 * (row + 0.5))
        faint = max(abs(x - y) for x, y in zip(colour, theme.panel, strict=True)) < 0.4
        if row < dots:
            ui.dot((left + px(6), y), px(6), colour)
            ui.ring((left + px(6), y), px(6), theme.muted if faint else colour)
        else:
            if faint:
                ui.arrow((left - px(2), y), (left + px(18), y), theme.muted, 3.2)
            ui.arrow((left - px(1), y), (left + px(15), y), colour, 1.8)
        ui.write((left + px(20), y), label, size=theme.small)
    if scale is None:
        return
    bar = Rect(left, bottom - px(33), rect.right, bottom - px(21))
    ui.write((left, bar.top - px(13)), title, size=theme.small)
    stops = [packed(as_colour(x)) for x in scale(scale.steps(25))]
    for step in range(24):
        start, end = stops[step], stops[step + 1]
        corners = bar.at(step / 24, 0), bar.at((step + 1) / 24, 1)
        ui.list.AddRectFilledMultiColor(*corners, start, end, end, start)
    digits = digits_for(max(abs(scale.low), abs(scale.high)), scale.high - scale.low)
    for share, value in zip((0, 0.5, 1), scale.steps(3), strict=True):
        label = f"{value:.{digits}g}{scale.unit}"
        ui.write(bar.at(share, 1.3), label, theme.muted, theme.small, anchor=(share, 0))
    if scale.tip and rect.holds(*imgui.GetMousePos()) and not imgui.GetIO().WantCaptureMouse:
        ui.tooltip(scale.tip)
