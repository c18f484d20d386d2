"""How a `Sheet` draws the widgets that the window leaves to ImPlot, a texture or a drag."""

import base64
import hashlib
import io
from collections.abc import Callable, Hashable, Mapping

import numpy as np
from PIL import Image

from viewer.theme import Colour
from viewer.web.markup import css, tag
from viewer.web.sheet import Sheet
from viewer.widgets import Rect, Ui
from viewer.widgets.charts import share_bar
from viewer.widgets.dial import dial
from viewer.widgets.equation import tiles
from viewer.widgets.painter import Point
from viewer.widgets.plotting import Series, Spans, Ticks, log_lines


@share_bar.register
def _share_bar(ui: Sheet, name: str, label: str, share: float, colour: Colour, tip: str) -> bool:
    bar = tag("i", style=f"width:{share:.0%};background:{css(colour)}")
    parts = tag("span", label), tag("span.bar", bar), tag("span", f"{share:.1%}")
    ui.add_row(tag("p.share", *parts, title=tip), 20)
    return False


@dial.register
def _dial(
    ui: Sheet, name: str, vector: np.ndarray, size: float, label: str, tip: str
) -> np.ndarray | None:
    """A slider turns it, in the plane of the screen."""
    dial.dispatch(Ui)(ui, name, vector, size, "", tip)
    angle = round(np.degrees(np.arctan2(vector[1], vector[0]))) % 360
    words = f"Turn the {label.splitlines()[-1]}"
    if (moved := ui.slider(name, words, f"{angle}°", angle, (0, 315), 45, "")) is None:
        return None
    return np.array([np.cos(np.radians(moved)), np.sin(np.radians(moved)), 0])


@log_lines.register(Sheet)
def _log_lines(
    ui: Sheet, rect: Rect, spans: Spans, across: Ticks, up: Ticks, series: Series, dots: list[float]
) -> None:
    theme, plot, (left, right, low, high) = ui.theme, rect.inset(46, 6, 4, 24), spans

    def at(x: float, y: float) -> Point:
        return plot.at((x - left) / (right - left), np.log(high / y) / np.log(high / low))

    ui.box(plot, theme.well, square=True)
    for x, label in across.items():
        ui.line(at(x, low), at(x, high), theme.rule)
        ui.write(at(x, low), label, theme.muted, theme.small, anchor=(0.5, -0.2))
    for y, label in up.items():
        ui.line(at(left, y), at(right, y), theme.rule)
        ui.write((plot.left - 5, at(left, y)[1]), label, theme.muted, theme.small, anchor=(1, 0.5))
    for (colour, rows), size in zip(series, dots, strict=True):
        points = np.array([at(x, y) for x, y in rows])
        ui.polyline(points, colour, 2.6)
        ui.specks(points, size, np.tile(colour, (len(points), 1)))


@tiles.register(Sheet)
def _tiles(
    ui: Sheet,
    slot: str,
    key: Hashable,
    strip: Callable[[], np.ndarray],
    count: int,
    cells: Mapping[int, Rect],
    turn: float,
) -> None:
    """The image is a row of its own, so that the pack stores it once however it is turned."""
    file = io.BytesIO()
    Image.fromarray((255 * strip()).round().astype(np.uint8)).save(file, "webp", quality=85)
    name = hashlib.sha256(file.getvalue()).hexdigest()[:12]
    address = f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
    ui.rows.insert(0, tag("svg.stock", tag("image", id=name, href=address, width=count, height=1)))
    for place, cell in cells.items():
        (x, y), side = cell.centre, cell.width
        square = {"x": x - side / 2, "y": y - side / 2, "width": side, "height": side}
        cut = tag("svg.tile", tag("use", href=f"#{name}"), **square, viewBox=f"{place} 0 1 1")
        ui.add_shape(tag("g", cut, transform=f"rotate({-np.degrees(turn):.1f} {x:.1f} {y:.1f})"), y)
