"""One vector carried over the surface, and along the geodesic to one neighbour."""

import numpy as np

from viewer.results import Link
from viewer.scene import Disc, Dots, Focus, Lines, Picture, marks
from viewer.shell.views.base import (
    View,
    degrees,
    link_to_surface,
    pair,
    room_for_disc,
    vector_slider,
)
from viewer.tasks import display
from viewer.widgets import DiscPlot, Ui

FAR_ARROWS = 512
PARTING = np.radians(10)
"""From this angle on, the network's transport and the path's are said to part."""


def picture(focus: Focus) -> Picture:
    theme, disc, result = focus.theme, focus.disc(), marks.blank(focus)
    result.caption = "Vectors at different points can be compared only after transport."
    marks.paint_disc(result, focus, disc.centre, disc.radius, disc.samples, np.array(theme.disc))
    marks.add_grid(result, focus, disc.centre, disc.radius, inner=False)
    carried = focus.vector * np.exp(-1j * disc.transport_angle)
    result.marks["near"] = marks.arrows(focus, disc.samples, carried, theme.vector, 0.023)
    result.arrow_key.append(("v, as the network carries it", theme.vector))
    if (patch := focus.patch(disc.centre)) is not None:
        reached = np.flatnonzero(np.isfinite(patch.transport[:FAR_ARROWS]))
        far = np.setdiff1d(reached, disc.samples)
        turn = np.exp(1j * (focus.angles[disc.centre] - focus.angles[far]))
        carried = focus.vector * patch.transport[far] * turn
        result.marks["far"] = marks.arrows(focus, far, carried, theme.far_vector, 0.026)
        result.arrow_key.append(("v beyond the network's disc", theme.far_vector))
    marks.add_vector(result, focus)
    if (place := focus.neighbour(disc)) is not None:
        _add_neighbour(result, focus, disc, place)
    return result


def _add_neighbour(result: Picture, focus: Focus, disc: Disc, place: int) -> None:
    theme, sample = focus.theme, disc.samples[[place]]
    point = focus.above(sample, 0.008)
    arrived = focus.vector * np.exp(-1j * disc.transport_angle[[place]])
    result.marks["neighbour"] = Dots(point, theme.path, 0.007)
    result.marks["arrived"] = marks.arrows(focus, sample, arrived, theme.vector, 0.075, 0.008)
    if (link := focus.link(disc, place)) is None:
        return
    result.marks["geodesic"] = Lines.through(link.points, theme.path, 0.0024)
    # The vector leaves a copy of itself at each fifth of the way.
    shares = np.r_[np.arange(0.2, focus.state.carried - 0.01, 0.2), focus.state.carried]
    result.marks["along"] = marks.carried_along(focus, link, shares, 0.055)
    result.arrow_key.append(("v along the geodesic", theme.path))
    if abs(_gap(focus, disc, place, link)) > PARTING:
        result.marks["neighbour"] = Dots(point, theme.bad, 0.009)
        result.key.append(("here the two part", theme.bad))


def _gap(focus: Focus, disc: Disc, place: int, link: Link) -> float:
    """The path's transport angle less the network's. No gauge changes it."""
    network = focus.scene.fine.transport_angle[disc.edges][place]
    return float(np.angle(np.exp(1j * (-link.turn - network))))


def angles_to_neighbour(focus: Focus) -> tuple[int, str, str] | None:
    """The neighbour's vertex, the network's transport angle and the drawn path's."""
    disc = focus.disc()
    if (place := focus.neighbour(disc)) is None or (link := focus.link(disc, place)) is None:
        return None
    angle, vertex = disc.transport_angle[place], focus.scene.vertex_of(disc.samples[place])
    return vertex, degrees(angle), degrees(angle + _gap(focus, disc, place, link))


def controls(ui: Ui, focus: Focus) -> None:
    vector_slider(ui, focus)
    share, tip = focus.state.carried, "Slide the vector along the geodesic to the neighbour."
    moved = ui.slider("carried", "Along the path", f"{share:.0%}", share, (0, 1), 0.02, tip)
    if moved is not None:
        focus.state.carried = moved
    ui.note("Choose a neighbour with Shift-click on the surface, or a click in the disc.")


def flat(ui: Ui, focus: Focus, size: float) -> DiscPlot:
    theme, disc = focus.theme, focus.disc()
    ui.heading("Neighbours", "The samples within the network's radius. Click one to choose it.")
    plot = DiscPlot(ui, "disc", disc.radius, size=size, turn=focus.turn_on_screen(disc.centre))
    plot.dots(disc.log_map, np.tile(theme.neighbour, (len(disc.samples), 1)), 3.2)
    plot.axes()
    plot.arrow(0.6 * disc.radius * focus.vector, theme.vector, "v")
    angles = disc.transport_angle
    link_to_surface(plot, focus, disc.samples, disc.log_map, lambda x: f"θ = {degrees(angles[x])}")
    return plot


def inspect(ui: Ui, focus: Focus) -> None:
    theme, disc, plot = focus.theme, focus.disc(), flat(ui, focus, room_for_disc(ui, 304))
    if (place := focus.neighbour(disc)) is not None:
        ui.line(plot.centre, plot.at(disc.log_map[place]), theme.path, 2)
        plot.circle(disc.log_map[place], theme.path)
    facts(ui, focus)
    display(focus).summary(ui, focus, 3)


def facts(ui: Ui, focus: Focus) -> None:
    theme, disc = focus.theme, focus.disc()
    angles = disc.transport_angle
    if (place := focus.neighbour(disc)) is None:
        ui.note("This sample has no neighbour within the network's radius.")
        return
    ui.heading(f"To vertex {focus.scene.vertex_of(disc.samples[place])}")
    ui.fact("v here", pair(focus.vector), "Its coordinates in the selected vertex's frame.")
    there = focus.vector * np.exp(-1j * angles[place])
    ui.fact("v there", pair(there), "Carried by the network, in the neighbour's frame.")
    tip = "θ turns coordinates at the neighbour into coordinates here. "
    heat = "The network takes it from the Vector Heat Method, which blends nearby paths."
    ui.fact("Network's angle θ", degrees(angles[place]), tip + heat, theme.vector)
    if (link := focus.link(disc, place)) is not None:
        gap = _gap(focus, disc, place, link)
        tip += "This one keeps the vector's angle with the one geodesic that is drawn."
        ui.fact("Drawn path's angle", degrees(angles[place] + gap), tip, theme.path)
        tip = "They part where several paths are about as short, as round a limb."
        ui.fact("They differ by", degrees(abs(gap)), tip, theme.bad if abs(gap) > PARTING else None)


VIEW = View(
    "Parallel transport",
    "Carry a vector from the selected vertex over the surface, without turning it.",
    "A layer adds up its neighbours' vectors, so it must first bring them over.",
    "transport",
    picture,
    controls,
    inspect,
    flat,
    facts,
)
