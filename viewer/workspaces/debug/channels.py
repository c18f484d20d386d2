"""The Features tool on a module that puts out plain channels, and no regular fields."""

import numpy as np

from viewer.experiment import ROUNDING
from viewer.scene import Picture
from viewer.widgets import Rect, Scale, Ui, top_of
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Channel

MOST_BARS = 256


def picture(focus: DebugFocus, channel: Channel) -> Picture:
    """One that changes its sign is drawn with zero in the middle."""
    values, title = channel.values, f"Channel {channel.number}"
    low, high = (float(f"{x:.3g}") for x in np.quantile(values, [0.01, 0.99]))
    if low < 0 < high:
        top = top_of(np.abs(values), 0.99)
        scale = Scale(title, "diverging", -top, top)
    else:
        scale = Scale(title, "viridis", low, high if high > low else low + max(abs(low), 1))
    result = Picture(scale(values[focus.canvas.file_vertex]), scale=scale, canvas=focus.canvas)
    result.caption = f"{channel.module}, channel {channel.number}."
    return result


def inspect(ui: Ui, focus: DebugFocus, channel: Channel) -> None:
    values = channel.values
    ui.heading(f"Channel {channel.number} of {len(channel.spreads)}")
    ui.text(channel.module, size=ui.theme.small)
    ui.fact("Here", f"{values[focus.scene.vertex_of(focus.sample)]:.3g}", "At the selected vertex.")
    ui.fact("Lowest", f"{values.min():.3g}", "Over all vertices.")
    ui.fact("Highest", f"{values.max():.3g}", "Over all vertices.")
    if values.min() == values.max():
        ui.text("It has one value everywhere, so it is dead.", ui.theme.caution, ui.theme.small)
    if focus.state.pose.regauges:
        tip = "How far the channel moved when the frames turned, relative to its size."
        colour = ui.theme.good if channel.moved < ROUNDING else ui.theme.caution
        ui.fact("Moved by", f"{channel.moved:.1e}", tip, colour)


def spreads_strip(ui: Ui, focus: DebugFocus, channel: Channel) -> None:
    """A bar for each channel or, of very many, for those round the chosen one."""
    theme, first = ui.theme, channel.number // MOST_BARS * MOST_BARS
    spreads = channel.spreads[first : first + MOST_BARS]
    title = (
        f"How much the channels {first} to {first + len(spreads) - 1} vary. Click one to see it."
    )
    ui.text(title, tip="The standard deviation over the surface. A dead channel has none.")
    plot, top = ui.reserve(ui.width, ui.height - ui.px(2)), channel.spreads.max() or 1
    ui.box(plot, theme.well)
    for place, spread in enumerate(spreads.tolist()):
        column = Rect(*plot.at(place / len(spreads), 0), *plot.at((place + 1) / len(spreads), 1))
        height, gap = max(0.95 * plot.height * spread / top, ui.px(2)), 0.12 * column.width
        bar = column.inset(gap, 0, gap, 0)._replace(top=plot.bottom - height)
        number = first + place
        ui.box(bar, theme.vector if number == channel.number else theme.hovered, square=True)
        if ui.cell(f"channel:{number}", column, f"Channel {number}: {spread:.3g}"):
            focus.state.debug.field = number
