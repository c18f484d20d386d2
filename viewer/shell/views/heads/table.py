"""The overview's table: a row for each head, sorted by any figure."""

from collections.abc import Callable
from dataclasses import dataclass

from viewer.results.heads import HeadRow, Overview
from viewer.scene import Focus
from viewer.shell.views.heads.pictures import mean_disc
from viewer.shell.views.heads.telling import open_head
from viewer.state.heads import Column
from viewer.widgets import Rect, Ui, imgui

_NAME_WIDTH, _DISC = 210, 60


@dataclass(frozen=True)
class Figure:
    title: str
    uniform: float
    """What a uniform head scores, and where the bars start."""
    shown: Callable[[float], str]
    tip: str
    least_span: float
    """The bars are never drawn to a finer scale, so that what is small looks small."""


def _points(share: float) -> str:
    return f"{round(100 * share, 1) + 0.0:.1f} points".replace("-", "−")


FIGURES: dict[Column, Figure] = {
    "departure": Figure(
        "From uniform",
        0,
        "{:.0%}".format,
        "The share of the weight that has moved from where uniform attention has it.",
        0.5,
    ),
    "reach": Figure(
        "Near or far",
        1,
        "{:.2f}×".format,
        "The mean distance looked at, over that of uniform attention. Under 1× is near.",
        0.1,
    ),
    "directedness": Figure(
        "Directed",
        0,
        "{:.2f}".format,
        "How strongly one side is preferred. It is about 1 if all weight lies in one direction.",
        0.5,
    ),
    "crossing": Figure(
        "Other parts",
        1,
        "{:.2f}×".format,
        "The weight that goes to other predicted parts, over what uniform attention gives them.",
        0.3,
    ),
    "change": Figure(
        "Changes",
        0,
        "{:.1%}".format,
        "How much of the answer changes when this head alone is made uniform.",
        0.02,
    ),
    "harm": Figure(
        "Harm",
        0,
        _points,
        "The points of accuracy lost, or of error gained, when this head alone is muted. "
        "The sentence on the right says what the accuracy counts.",
        0.02,
    ),
}


def layer_number(focus: Focus, row: HeadRow) -> int:
    """A layer that runs several times goes by its first call."""
    names = [layer.name for layer in focus.scene.layers]
    return focus.layer if names[focus.layer] == row.layer else names.index(row.layer)


def table(ui: Ui, focus: Focus, found: Overview) -> HeadRow | None:
    """It fills the rest of its panel. Returns the row under the pointer."""
    heads, rows = focus.state.heads, found.rows
    known = [name for name in FIGURES if all(name in row.figures for row in rows)]
    coming = ("change", "harm") if found.judged else ("change",)
    spans = {
        name: max(x.least_span, *(abs(row.figures.get(name, 0) - x.uniform) for row in rows))
        for name, x in FIGURES.items()
        if name in known or name in coming
    }
    order = heads.order if heads.order in known or heads.order == "layer" else "departure"
    width = (ui.width - ui.px(_NAME_WIDTH + 12)) / len(spans)
    resorted = _header(ui, focus, list(spans), order, width)
    if order != "layer":
        rows = sorted(rows, key=lambda row: (-row.figures[order], -row.figures.get("change", 0)))
    pointed = None
    with ui.region("rows", 0, 0):
        if resorted:
            imgui.SetScrollY(0)
        for row in reversed(rows) if heads.reverse else rows:
            pointed = row if _row(ui, focus, row, spans, width) else pointed
    return pointed


def _header(ui: Ui, focus: Focus, columns: list[Column], order: Column, width: float) -> bool:
    """Returns whether one of its buttons was clicked."""
    theme, heads, gap, clicked = ui.theme, focus.state.heads, ui.px(ui.theme.gap), False
    buttons: dict[Column, tuple[str, str]] = {"layer": ("Layer and head", "The model's own order.")}
    buttons |= {name: (FIGURES[name].title, FIGURES[name].tip) for name in columns}
    for name, (title, tip) in buttons.items():
        if name != "layer":
            ui.same_line()
        size = (ui.px(_NAME_WIDTH) if name == "layer" else width) - gap
        tip += " Click to sort by it, and again to reverse."
        if ui.button(f"sort:{name}", title, tip, size, chosen=name == order):
            heads.order, heads.reverse, clicked = name, name == order and not heads.reverse, True
    line = ui.reserve(ui.width, ui.px(theme.small + 2))
    at = line.left + ui.px(_DISC + 14), line.centre[1]
    ui.write(at, "A uniform head", theme.muted, theme.small)
    for place, name in enumerate(columns):
        figure, x = FIGURES[name], line.left + ui.px(_NAME_WIDTH + 4) + place * width
        if name != "harm":  # A uniform head still carries features, so muting it may do any harm.
            ui.write((x, at[1]), figure.shown(figure.uniform), theme.muted, theme.small)
    return clicked


def _row(ui: Ui, focus: Focus, row: HeadRow, spans: dict[Column, float], width: float) -> bool:
    """Returns whether the pointer is on it."""
    theme, px, layer = ui.theme, ui.px, layer_number(focus, row)
    wrap = ui.width - px(_DISC + 22)
    height = max(px(_DISC + 6), px(42) + ui.measure(row.sentence, theme.small, wrap)[1])
    rect, clicked = ui.area(f"row:{layer}:{row.head}", height=height)
    if not imgui.IsItemVisible():
        return False
    hovered, chosen = imgui.IsItemHovered(), (layer, row.head) == (focus.layer, focus.head)
    ui.box(rect, theme.chosen if chosen else theme.control if hovered else theme.well)
    mean_disc(ui, row, (rect.left + px(_DISC / 2 + 5), rect.centre[1]), px(_DISC / 2 - 2))
    left, y = rect.left + px(_DISC + 14), rect.top + px(16)
    ui.write((left, y - px(4)), f"Layer {layer}, head {row.head}")
    path = ui.shorten(
        row.layer.removesuffix(".attention"), px(_NAME_WIDTH - _DISC - 18), theme.small
    )
    ui.write((left, y + px(12)), path, theme.muted, theme.small)
    ui.write((left, rect.top + px(37)), row.sentence, size=theme.small, anchor=(0, 0), wrap=wrap)
    for place, (name, span) in enumerate(spans.items()):
        x = rect.left + px(_NAME_WIDTH + 4) + place * width
        if name not in row.figures:
            word = "measuring…" if focus.state.heads.surveying else "not measured"
            ui.write(
                (x, y - px(1)),
                ui.shorten(word, width - px(8), theme.small),
                theme.muted,
                theme.small,
            )
            continue
        ui.write((x, y - px(1)), FIGURES[name].shown(row.figures[name]))
        track = Rect(x, y + px(11), x + width - px(20), y + px(15))
        two_sided = name in ("reach", "crossing", "harm")
        _bar(ui, track, (row.figures[name] - FIGURES[name].uniform) / span, two_sided)
    if clicked:
        open_head(focus, layer, row.head)
    return hovered


def _bar(ui: Ui, track: Rect, share: float, two_sided: bool) -> None:
    """It starts at a tick, which is where a uniform head would be."""
    start = 0.5 * two_sided
    low, high = sorted((start, start + share * (1 - start)))
    ui.box(track, ui.theme.muted, 0.25, square=True)
    ui.box(Rect(*track.at(low, 0), *track.at(high, 1)), ui.theme.vector, square=True)
    ui.line(track.at(start, -0.6), track.at(start, 1.6), ui.theme.text)
