"""A vector carried along a drawn path, and as the network carries it."""

import numpy as np

from viewer.scene import Arrows, Dots, Focus, Lines, Picture, marks
from viewer.shell.views import transport
from viewer.shell.views.base import degrees, link_to_surface, pair
from viewer.theme import Colour
from viewer.widgets import DiscPlot, Scale, Ui
from viewer.widgets.colours import blend
from viewer.workspaces.course import remote
from viewer.workspaces.course.exhibits.base import (
    Exhibit,
    add_guess,
    choose_nearest,
    clicked,
    cut,
    degrees_from,
    disc_plot,
    guessed,
    path_length,
    tilt,
    unit,
)
from viewer.workspaces.course.formulas import Numbers
from viewer.workspaces.course.results import Journey

TRAIL = 0.065
"""The distance between the copies that the vector leaves behind."""
SHARP = np.pi / 2
"""A vertex with more curvature than this gets a dot, as its own colour would be a speck."""


def _journey(focus: Focus) -> Journey | str | None:
    if len(corners := tuple(clicked(focus))) < 2:
        return "click on the surface to place corners"
    job = remote.geometry.journey
    return focus.ask("journey", "Carrying the vector", job, corners)


def _at(focus: Focus, journey: Journey, distance: float) -> tuple[np.ndarray, ...]:
    """The point that far along, the carried vector there, the normal, and the way ahead."""
    way, angle = cut(journey.points, distance), np.radians(focus.state.vector_angle)
    frame, ahead = journey.frames[len(way) - 2], np.diff(journey.points, axis=0)[len(way) - 2]
    return way[-1], [np.cos(angle), np.sin(angle)] @ frame, np.cross(*frame), unit(ahead)


def numbers(focus: Focus) -> Numbers | None:
    if not isinstance(journey := _journey(focus), Journey):
        return None
    share = focus.state.lesson.share
    _, vector, normal, ahead = _at(focus, journey, share * path_length(journey.points))
    result = {
        "share": share,
        "corners": len(journey.corners),
        "length": float(np.linalg.norm(vector)),
        "bearing": np.degrees(np.arctan2(np.cross(ahead, vector) @ normal, ahead @ vector)),
    }
    if journey.holonomy is not None:
        result["curvature"] = np.degrees(journey.curvature)
        if share >= 1:
            # An angle is known only up to whole turns, so it is written with the curvature's.
            turns = round((journey.curvature - journey.holonomy) / (2 * np.pi))
            result["holonomy"] = np.degrees(journey.holonomy) + 360 * turns
    return result


def picture(focus: Focus) -> Picture:
    return _carried(focus, focus.state.lesson.share)


def _paint_curvature(result: Picture, focus: Focus, journey: Journey) -> None:
    values = np.degrees(journey.density) / 100
    if (typical := np.median(np.abs(journey.density))) > 1:
        title, top = "Curvature κ, per 1% of the area", 1.5 * np.degrees(typical) / 100
        tip = "The angle that a loop round a hundredth of the surface would gain."
    else:
        # On a flat mesh the scale must reach the tip, or its uneven triangles look just as curved.
        title, values = "Curvature κ A, per vertex", np.degrees(journey.defects)
        top, tip = np.abs(values).max(), "360° less the angles of the vertex's triangles."
    top = float(f"{top:.2g}")
    scale = result.scale = Scale(title, "diverging", -top, top, "°", tip)
    counted = scale(journey.winding * values)
    result.colours = blend(result.colours, counted, np.abs(journey.winding))
    if len(tips := np.flatnonzero(np.abs(journey.winding * journey.defects) > SHARP)):
        result.marks["tips"] = Dots(focus.scene.vertices[tips], counted[tips], 0.016)
    if journey.winding.min() < 0:
        result.caption = "A clockwise lobe is subtracted, so it is painted as −κ."


def _carried(focus: Focus, share: float | None) -> Picture:
    """With no share, the vector has not set out."""
    theme, result = focus.theme, marks.blank(focus)
    if not isinstance(journey := _journey(focus), Journey):
        result.marks["corners"] = Dots(focus.scene.vertices[clicked(focus)], theme.path, 0.011)
        result.caption = f"{journey.capitalize()}." if journey else ""
        return result
    if journey.holonomy is not None:
        _paint_curvature(result, focus, journey)
    result.marks["corners"] = Dots(journey.corners, theme.path, 0.011)
    result.marks["path"] = Lines.through(journey.points, theme.path, 0.004)
    gone = (share or 0) * path_length(journey.points)
    copies = (
        ("v at the start", [0.0], theme.second_axis, 0.11, 0.010),
        ("on the way", np.arange(TRAIL, gone - TRAIL / 2, TRAIL), theme.far_vector, 0.05, 0.006),
        ("v, carried", [gone], theme.vector, 0.11, 0.012),
    )
    for name, distances, colour, length, height in copies[: 1 if share is None else 3]:
        if len(distances):
            stops = np.array([_at(focus, journey, x) for x in distances])
            points, vectors, normals, _ = stops.transpose(1, 0, 2)
            outline = theme.outline if length > 0.1 else None
            points, width = points + height * normals, 0.055 * length
            result.marks[name] = Arrows(points, length * vectors, normals, colour, width, outline)
        result.arrow_key.append((name, colour))
    return result


def _turn(focus: Focus, back: bool) -> float:
    """The angle on screen of the disc's first axis: the start's, or else the way ahead."""
    if not isinstance(journey := _journey(focus), Journey):
        return 0.0
    if back:
        first, normal = journey.frames[0, 0], np.cross(*journey.frames[0])
    else:
        gone = focus.state.lesson.share * path_length(journey.points)
        _, _, normal, first = _at(focus, journey, gone)
    right, up, _ = focus.state.camera.basis
    second = np.cross(normal, first)
    # The rotation that is nearest to the frame's foreshortened image.
    return float(np.arctan2(first @ up - second @ right, first @ right + second @ up))


def _named_arrow(ui: Ui, plot: DiscPlot, tip: complex, colour: Colour, name: str) -> None:
    """A whole word has no room beyond the tip, so it stands beside the shaft."""
    plot.arrow(tip, colour, width=3.2)
    ui.write(plot.at(tip * (0.7 - 0.22j)), name, colour, ui.theme.small, anchor=(0.5, 0.5))


def figure(ui: Ui, focus: Focus) -> None:
    theme, found = ui.theme, numbers(focus)
    back = found is not None and "holonomy" in found
    ui.heading("Back at the start" if back else "Where the vector is now", "Seen from outside.")
    plot = disc_plot(ui, 1.15, 90, _turn(focus, back))
    if found is None:
        return
    if back:
        start, gained = np.radians(focus.state.vector_angle), np.radians(float(found["holonomy"]))
        arc = 0.45 * np.exp(1j * (start + np.linspace(0, gained, 40)))
        ui.polyline(np.array([plot.at(x) for x in arc]), theme.vector, 2)
        _named_arrow(ui, plot, np.exp(1j * start), theme.second_axis, "start")
        plot.arrow(np.exp(1j * (start + gained)), theme.vector, "v", 3.2)
        tip = "Measured on the carried vector, which is folded over each edge that it crosses."
        ui.fact("Angle gained", f"{round(np.degrees(gained), 2) + 0:.2f}°", tip, theme.vector)
    else:
        _named_arrow(ui, plot, 0.8, theme.path, "ahead")
        plot.arrow(np.exp(1j * np.radians(float(found["bearing"]))), theme.vector, "v", 3.2)
        tip = "It changes only where the path itself turns."
        ui.fact("Angle from the path", f"{found['bearing']:.1f}°", tip, theme.vector)
    if "curvature" in found:
        tip = "At each enclosed vertex, 360° less the angles of its triangles; summed."
        ui.fact("Curvature enclosed", f"{round(float(found['curvature']), 2) + 0:.2f}°", tip)
    ui.fact("Length of v", f"{found['length']:.3f}", "Transport never stretches a vector.")


def edge_numbers(focus: Focus) -> Numbers | None:
    if (place := focus.neighbour(disc := focus.disc())) is None:
        return None
    angle, here = disc.transport_angle[place], focus.vector
    there = here * np.exp(-1j * angle)
    return {
        **{"x": here.real, "y": here.imag, "qx": there.real, "qy": there.imag},
        "theta": np.degrees(np.angle(np.exp(1j * angle))),
        "chosen": focus.state.neighbour is not None,
    }


def _neighbours_frame(ui: Ui, plot: DiscPlot, address: complex, angle: float) -> None:
    """Its first axis, which after transport lies at the angle θ from the centre's."""
    theme, size, angle = ui.theme, 0.3 * plot.radius, float(np.angle(np.exp(1j * angle)))
    ui.arrow(plot.centre, plot.at(address), theme.path, 2)
    plot.circle(address, theme.path)
    ui.line(plot.at(address), plot.at(address + size), theme.text, 1.5)
    ui.arrow(plot.at(address), plot.at(address + size * np.exp(1j * angle)), theme.first_axis, 2)
    bow = address + 0.65 * size * np.exp(1j * np.linspace(0, angle, 20))
    ui.polyline(np.array([plot.at(x) for x in bow]), theme.wind, 2.4)
    ui.write(plot.at(address + 1.7 * (bow[10] - address)), "θ", theme.wind, anchor=(0.5, 0.5))


def edge_figure(ui: Ui, focus: Focus) -> None:
    theme, disc = ui.theme, focus.disc()
    ui.heading("The neighbours of p", "Each at its address. Click one to choose it.")
    angles = disc.transport_angle
    plot = disc_plot(ui, disc.radius, 70, focus.angles[focus.sample] + tilt(focus))
    plot.dots(disc.log_map, np.tile(theme.neighbour, (len(angles), 1)), 3.6)
    plot.axes()
    link_to_surface(plot, focus, disc.samples, disc.log_map, lambda x: f"θ = {degrees(angles[x])}")
    choose_nearest(plot, focus, disc)
    if (place := focus.neighbour(disc)) is not None:
        _neighbours_frame(ui, plot, disc.log_map[place], angles[place])
        tip = "Where q lies, in the frame at p."
        ui.fact("Address u", pair(disc.log_map[place]), tip, theme.path)
        tip = "From the Vector Heat Method, which blends paths close to the shortest."
        ui.fact("Transport angle θ", degrees(angles[place]), tip, theme.wind)


def _start_and_end(focus: Focus) -> tuple[complex, complex] | None:
    """The vector before and after the loop, in the frame at its first corner."""
    if not isinstance(journey := _journey(focus), Journey) or journey.holonomy is None:
        return None
    start = focus.in_frame(focus.sample, _at(focus, journey, 0.0)[1])
    return start, start * np.exp(1j * journey.holonomy)


def forecast_numbers(focus: Focus) -> Numbers | None:
    if (both := _start_and_end(focus)) is None or (found := numbers(focus)) is None:
        return None
    result = {"curvature": found["curvature"], "gained": degrees_from(*both)}
    if (guess := guessed(focus)) is not None:
        result |= {"given": degrees_from(both[0], guess), "off": degrees_from(both[1], guess)}
    return result


def forecast_picture(focus: Focus) -> Picture:
    own = focus.state.lesson
    result = _carried(focus, 1.0 if own.solved else None)
    if not own.shown:
        add_guess(result, focus)
    return result


def forecast_figure(ui: Ui, focus: Focus) -> None:
    theme, own = ui.theme, focus.state.lesson
    ui.heading("The tangent plane at the start")
    plot = disc_plot(ui, 1.15, 60, tilt(focus))
    if (both := _start_and_end(focus)) is None:
        return
    _named_arrow(ui, plot, both[0], theme.second_axis, "start")
    if own.solved:
        plot.arrow(both[1], theme.vector, "v", 3.2)
    if (guess := guessed(focus)) is not None and not own.shown:
        plot.arrow(0.8 * guess, theme.flipped, "", 3.2)
        turned = f"{degrees_from(both[0], guess):.0f}°"
        ui.fact("Your turn, from the start", turned, "Counter-clockwise.", theme.flipped)


def forecast(focus: Focus) -> bool:
    if (both := _start_and_end(focus)) is not None:
        focus.state.lesson.guess = degrees_from(1, both[1])
    return both is not None


EXHIBITS = {
    "forecast": Exhibit(forecast_numbers, forecast_picture, forecast_figure, solve=forecast),
    "journey": Exhibit(numbers, picture, figure),
    "edge": Exhibit(edge_numbers, transport.picture, edge_figure),
}
