"""A head's two pictures: its mean disc, and which parts attend to which."""

from functools import lru_cache

import numpy as np

from viewer.results.heads import HeadRow
from viewer.theme import Colour
from viewer.widgets import Rect, Scale, Ui, as_colour, imgui, palette
from viewer.widgets.painter import Point, packed

RATIO = Scale("Attention ÷ uniform", "diverging", 1 / 3, 3, "×", logarithmic=True)
_MOST_PARTS, _NAME_WIDTH, _LARGEST_CELL = 10, 104, 30
_DARK: Colour = (0.07, 0.08, 0.11)


@lru_cache(maxsize=256)
def _inks(row: HeadRow) -> list[list[int]]:
    return [[packed(as_colour(colour)) for colour in ring] for ring in RATIO(row.pattern)]


def mean_disc(ui: Ui, row: HeadRow, centre: Point, radius: float) -> None:
    """The preferred direction points up. Each ring is drawn over the one outside it."""
    rings, sectors = row.pattern.shape
    step = 2 * np.pi / sectors
    for ring, inks in reversed(list(enumerate(_inks(row)))):
        size = radius * (ring + 1) / rings
        for sector, ink in enumerate(inks):
            middle = -np.pi / 2 - sector * step
            ui.list.PathLineTo(centre)
            # They overlap a little, or the ground would show between them.
            ui.list.PathArcTo(centre, size, middle - 0.56 * step, middle + 0.56 * step, 4)
            ui.list.PathFillConvex(ink)
    ui.ring(centre, radius, ui.theme.muted)


def ratio_bar(ui: Ui, rect: Rect, scale: Scale = RATIO) -> None:
    """The legend of a logarithmic scale that has 1 inside it."""
    theme, bar = ui.theme, rect._replace(bottom=rect.top + ui.px(10))
    for step, colour in enumerate(scale(scale.steps(25))):
        cell = Rect(*bar.at(step / 25, 0), *bar.at((step + 1) / 25, 1))
        ui.box(cell, as_colour(colour), square=True)
    for share, anchor, label in (
        (0, 0, f"1/{1 / scale.low:.3g}"),
        (float(scale.share(np.array(1))), 0.5, "uniform"),
        (1, 1, f"{scale.high:.3g}×"),
    ):
        ui.write(bar.at(share, 1.3), label, theme.muted, theme.small, anchor=(anchor, 0))


def parts_table(ui: Ui, row: HeadRow, names: tuple[str, ...], height: float) -> None:
    """Per cent of each part's weight. Of many parts, the largest that fit are shown."""
    theme, px, area = ui.theme, ui.px, row.uniform_parts.sum(1)
    most = min(_MOST_PARTS, int(height / px(19)) - 1)
    shown = np.sort(np.argsort(-area)[: max(min(most, np.count_nonzero(area)), 1)]).tolist()
    count, colours = len(shown), palette(len(names))
    tall = min(height / (count + 1), px(_LARGEST_CELL))
    rect = ui.reserve(ui.width, tall * (count + 1))
    grid = rect.inset(px(_NAME_WIDTH), tall, 0, 0)
    for down, source in enumerate(shown):
        y, colour = grid.at(0, (down + 0.5) / count)[1], as_colour(colours[source])
        ui.dot((rect.left + px(6), y), px(6), colour)
        ui.dot((grid.at((down + 0.5) / count, 0)[0], grid.top - tall / 2), px(6), colour)
        name = ui.shorten(names[source], px(_NAME_WIDTH - 22), theme.small)
        ui.write((rect.left + px(18), y), name, size=theme.small)
        for across, target in enumerate(shown):
            corners = (grid.at((across + x) / count, (down + x) / count) for x in (0, 1))
            cell = Rect(*next(corners), *next(corners)).inset(0, 0, 1, 1)
            share, usual = (
                x[source, target] / area[source] for x in (row.parts, row.uniform_parts)
            )
            _cell(ui, cell, share, usual)
            if cell.holds(*imgui.GetMousePos()):
                giving = f"{names[source]} gives {names[target]} {share:.1%} of its weight"
                ui.tooltip(f"{giving} (uniform: {usual:.1%})")


def _cell(ui: Ui, rect: Rect, share: float, usual: float) -> None:
    if max(share, usual) < 0.005:
        ui.box(rect, ui.theme.well, square=True)
        return
    colour = as_colour(RATIO(np.array(share / usual)))
    ui.box(rect, colour, square=True)
    ink = _DARK if np.mean(colour) > 0.5 else (1.0, 1.0, 1.0)
    ui.write(rect.centre, f"{100 * share:.0f}", ink, ui.theme.small, anchor=(0.5, 0.5))
