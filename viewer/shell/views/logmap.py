"""The geodesic disc on the surface, and the same disc laid flat."""

import numpy as np

from viewer.scene import Dots, Focus, Lines, Picture, marks
from viewer.shell.views.base import (
    View,
    degrees,
    grid_checkbox,
    link_to_surface,
    pair,
    room_for_disc,
)
from viewer.state import RADII
from viewer.tasks import display
from viewer.widgets import DiscPlot, Scale, Ui

SCALE = Scale(
    "Direction from e₁",
    "hues",
    0,
    360,
    "°",
    "The direction in which to leave the selected vertex to get there. Where colours meet in a "
    "seam, two ways round are equally short and the map breaks.",
)


def _colours(log_map: np.ndarray) -> np.ndarray:
    return SCALE(np.degrees(np.angle(log_map)) % 360)


def _radius(focus: Focus) -> float:
    return focus.state.radius or focus.scene.fine.radius


def _members(focus: Focus) -> tuple[np.ndarray, np.ndarray]:
    """The samples within the chosen radius. The network's own values hold where it has them."""
    disc = focus.disc()
    flat = np.full(len(focus.angles), np.nan, dtype=complex)
    if (patch := focus.patch(disc.centre)) is not None and _radius(focus) > disc.radius:
        flat = patch.log_map[focus.scene.samples] * np.exp(-1j * focus.angles[disc.centre])
    flat[disc.samples] = disc.log_map
    samples = np.flatnonzero(np.abs(flat) < _radius(focus))
    return samples, flat[samples]


def picture(focus: Focus) -> Picture:
    theme, disc, radius, result = focus.theme, focus.disc(), _radius(focus), marks.blank(focus)
    result.caption = "The log map lays a disc of the surface flat, keeping distance and direction."
    result.scale = SCALE
    samples, flat = _members(focus)
    if (patch := focus.patch(disc.centre)) is not None:
        everywhere = patch.log_map * np.exp(-1j * focus.angles[disc.centre])
    else:
        everywhere = focus.scene.lift[:, samples] @ flat
    marks.paint_disc(result, focus, disc.centre, radius, samples, _colours(everywhere))
    marks.add_grid(result, focus, disc.centre, radius, focus.state.show_grid)
    marks.add_axes(result, focus, disc.centre)
    result.marks["members"] = Dots(focus.scene.positions[samples], 0.8 * _colours(flat), 0.004)
    if (place := focus.neighbour(disc)) is not None and disc.samples[place] in samples:
        result.marks["neighbour"] = Dots(focus.above(disc.samples[[place]]), theme.ink, 0.007)
        if (link := focus.link(disc, place)) is not None and len(link.walk) > 1:
            result.marks["walk"] = Lines.through(link.walk, theme.ink, 0.0022)
            result.key.append(("geodesic traced along u", theme.ink))
    return result


def controls(ui: Ui, focus: Focus) -> None:
    radius, own = _radius(focus), focus.scene.fine.radius
    tip = "Geodesic, on a surface of unit area. It changes this picture only, not the network."
    moved = ui.slider("radius", "Radius", f"{radius:.2f}", radius, RADII, 0.01, tip)
    if moved is not None:
        focus.state.radius = round(moved, 2)
    tip = "Go back to the radius within which the network attends."
    if ui.button("own radius", f"Use the network's σ = {own:.2f}", tip):
        focus.state.radius = None
    grid_checkbox(ui, focus.state)


def flat_disc(ui: Ui, focus: Focus, size: float) -> DiscPlot:
    theme, disc, radius = focus.theme, focus.disc(), _radius(focus)
    samples, flat = _members(focus)
    ui.heading("Log map", "Each sample at its geodesic distance, in its direction from here.")
    plot = DiscPlot(ui, "disc", radius, size=size, turn=focus.turn_on_screen(disc.centre))
    if radius > disc.radius:
        ui.ring(plot.centre, plot.pixels * disc.radius / radius, theme.text, 1.5)
    plot.dots(flat, _colours(flat), 4.4)
    plot.axes()
    link_to_surface(plot, focus, samples, flat, lambda x: f"u = {pair(flat[x], 3)}")
    return plot


def inspect(ui: Ui, focus: Focus) -> None:
    disc, plot = focus.disc(), flat_disc(ui, focus, room_for_disc(ui, 280))
    if (place := focus.neighbour(disc)) is not None and disc.samples[place] in _members(focus)[0]:
        ui.line(plot.centre, plot.at(disc.log_map[place]), focus.theme.text, 1.5)
        plot.circle(disc.log_map[place], focus.theme.text)
    facts(ui, focus)
    display(focus).summary(ui, focus, 3)


def facts(ui: Ui, focus: Focus) -> None:
    disc, radius, samples = focus.disc(), _radius(focus), _members(focus)[0]
    tip = "The centre counts too. Past the network's radius, a ring in the plot marks that."
    ui.fact(f"Samples within {radius:.2f}", f"{len(samples):,}", tip)
    if (place := focus.neighbour(disc)) is not None and disc.samples[place] in samples:
        point, sample = disc.log_map[place], disc.samples[place]
        ui.heading(f"Vertex {focus.scene.vertex_of(sample)}")
        ui.fact("Log map u", pair(point, 3), "What the network reads for this neighbour.")
        polar = f"{abs(point):.3f}, {degrees(float(np.angle(point)))}"
        ui.fact("Distance, direction", polar, "The length of u, and its angle from e₁.")
        if (link := focus.link(disc, place)) is not None:
            miss = np.linalg.norm(link.walk[-1] - focus.scene.positions[sample])
            tip = "How far from the neighbour a geodesic ends, if traced along u for its length."
            ui.fact("Traced geodesic misses by", f"{miss:.3f}", tip)


VIEW = View(
    "Log map",
    "The geodesic disc round the selected vertex, with its polar grid, and the same laid flat.",
    "A filter needs a flat patch to read. This is how each point gets one.",
    "logmap",
    picture,
    controls,
    inspect,
    flat_disc,
    facts,
)
