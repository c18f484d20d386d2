"""Walking out along a tangent vector, and finding the vector that leads to a point."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from get_core.mesh.topology import lengths
from viewer.scene import Dots, Focus, Lines, Picture, marks
from viewer.shell.views import logmap
from viewer.shell.views.base import link_to_surface, pair
from viewer.widgets import Ui
from viewer.workspaces.course import remote
from viewer.workspaces.course.exhibits.base import (
    Exhibit,
    add_click,
    click_on,
    clicked,
    cut,
    degrees_from,
    disc_plot,
    mark_turn,
    path_length,
    tilt,
)
from viewer.workspaces.course.formulas import Numbers

REACH = 0.6
DETOUR = 0.03
"""A walk counts as the long way round if it exceeds the shortest path by more than this."""
ADDRESS = -0.2 + 0.2j
"""The one that the question asks for."""
_NEARBY, _WIDE_MISS = 0.17 + 0.1j, 0.08


def _vector(focus: Focus) -> complex | None:
    """In the frame as loaded: the log map of the clicked point, or else the dragged vector."""
    own = focus.state.lesson
    if not (targets := clicked(focus)):
        return min(own.reach, REACH) * np.exp(1j * (np.radians(own.heading) - tilt(focus)))
    patch = focus.patch(focus.sample)
    return None if patch is None else complex(patch.log_map[targets[-1]])


@lru_cache(maxsize=1)
def _walk(focus: Focus) -> np.ndarray | None:
    walks = focus.ask("fan", "Tracing walks", remote.geometry.fan, focus.sample, 1.0)
    if walks is None or (vector := _vector(focus)) is None:
        return None
    return cut(walks[round(np.degrees(np.angle(vector))) % 360], max(abs(vector), 1e-4))


def _shortest(focus: Focus, walk: np.ndarray) -> np.ndarray | None:
    """To the vertex nearest the walk's end, but with its last point moved to that end."""
    start = int(focus.scene.samples[focus.sample])
    end = int(lengths(focus.scene.vertices - walk[-1]).argmin())
    if start == end:
        return walk
    path = focus.ask("shortest", "Finding a path", remote.geometry.shortest, start, end)
    return None if path is None else np.vstack([path[:-1], walk[-1]])


def _shortcut(focus: Focus, walk: np.ndarray) -> np.ndarray | None:
    path = _shortest(focus, walk)
    return path if path is not None and path_length(path) < path_length(walk) - DETOUR else None


def numbers(compared: bool, focus: Focus) -> Numbers | None:
    if (walk := _walk(focus)) is None or (vector := _vector(focus)) is None:
        return None
    vector *= np.exp(-1j * focus.angles[focus.sample])
    result = {"x": vector.real, "y": vector.imag, "length": abs(vector)}
    result["turn"] = focus.state.lesson.turn
    result |= {"walked": path_length(walk)}
    if targets := clicked(focus):
        result["miss"] = float(lengths(walk[-1] - focus.scene.vertices[targets[-1]]))
    if compared and (path := _shortest(focus, walk)) is not None:
        distance = min(path_length(path), result["walked"])
        result |= {"distance": distance, "detour": result["walked"] - distance}
    return result


def _gridded(focus: Focus) -> Picture:
    result = marks.blank(focus)
    if (patch := focus.patch(focus.sample)) is not None:
        result.scale, turn = logmap.SCALE, focus.angles[focus.sample]
        colours = logmap.SCALE(np.degrees(np.angle(patch.log_map) - turn) % 360)
        marks.paint_disc(result, focus, focus.sample, REACH, np.empty(0, int), colours)
        marks.add_grid(result, focus, focus.sample, REACH, inner=True)
    marks.add_axes(result, focus, focus.sample)
    return result


def picture(compared: bool, focus: Focus) -> Picture:
    scene, theme, result = focus.scene, focus.theme, _gridded(focus)
    if (walk := _walk(focus)) is None:
        return result
    result.marks["walk"] = Lines.through(walk, theme.path, 0.006)
    end = scene.vertices[clicked(focus)] if clicked(focus) else walk[-1:]
    result.marks["end"] = Dots(end, theme.path, 0.014)
    result.key = [("the walk along u, which ends at q", theme.path)]
    if lengths(walk[-1] - end[-1]) > _WIDE_MISS:
        result.caption = "The surface bends too much on the way to q, so its address is poor."
    if compared and (path := _shortcut(focus, walk)) is not None:
        result.marks["shortcut"] = Lines.through(path, theme.flipped, 0.006)
        result.key.append(("a shorter way", theme.flipped))
    return result


def figure(compared: bool, draggable: bool, ui: Ui, focus: Focus) -> None:
    theme, own, turn = ui.theme, focus.state.lesson, focus.angles[focus.sample]
    ui.heading("The tangent plane at p", "Its rings and spokes are the grid on the surface.")
    vector, walk = _vector(focus), _walk(focus)
    radius = max(REACH, abs(vector or 0))
    plot = disc_plot(ui, radius, 90, turn + tilt(focus))
    if plot.held and draggable:
        own.heading = float(np.degrees(np.angle(plot.pointer) + turn + tilt(focus)) % 360)
        own.reach = float(np.clip(abs(plot.pointer), 0.01, REACH))
    rim = radius * np.exp(1j * np.radians(np.arange(5, 360, 10)))
    plot.dots(rim, logmap.SCALE(np.arange(5, 360, 10)), 4.0)
    mark_turn(ui, plot, focus)
    plot.axes()
    if vector is None or walk is None:
        return
    vector *= np.exp(-1j * turn)
    plot.arrow(vector or 1e-9, theme.path, "u", 3.2)
    ui.fact("Address u", pair(vector), "In the frame at p. The surface has area 1.", theme.path)
    ui.fact("Length of the walk", f"{path_length(walk):.3f}", "Measured along the drawn line.")
    if compared and (path := _shortcut(focus, walk)) is not None:
        ui.fact("A shorter way", f"{path_length(path):.3f}", "To the same point.", theme.flipped)


def _flat(focus: Focus) -> tuple[float, np.ndarray, np.ndarray] | None:
    """The radius, the samples within it and their log maps."""
    if (patch := focus.patch(focus.sample)) is None:
        return None
    radius = focus.state.radius or focus.scene.fine.radius
    flat = patch.log_map[focus.scene.samples] * np.exp(-1j * focus.angles[focus.sample])
    inside = np.flatnonzero(np.abs(flat) < radius)
    return radius, inside, flat[inside]


def patch_numbers(focus: Focus) -> Numbers | None:
    if (found := _flat(focus)) is None:
        return None
    radius, samples, _ = found
    return {"radius": radius, "count": len(samples)}


def patch_figure(ui: Ui, focus: Focus) -> None:
    ui.heading("The disc, laid flat", "Each sample at its log map. Hover one to find it.")
    if (found := _flat(focus)) is not None:
        radius, samples, flat = found
        plot = disc_plot(ui, radius, 40, focus.angles[focus.sample] + tilt(focus))
        plot.dots(flat, logmap.SCALE(np.degrees(np.angle(flat)) % 360), 4.4)
        plot.axes()
        link_to_surface(plot, focus, samples, flat, lambda x: f"u = {pair(flat[x], 3)}")
        ui.fact("Samples in the disc", str(len(samples)), "The centre counts too.")


def _addresses(focus: Focus) -> np.ndarray | None:
    """Of all drawn vertices, in the frame on screen."""
    patch = focus.patch(focus.sample)
    return None if patch is None else patch.log_map * np.exp(-1j * focus.angles[focus.sample])


def address_numbers(focus: Focus) -> Numbers | None:
    if (addresses := _addresses(focus)) is None:
        return None
    found = {"wanted_x": ADDRESS.real, "wanted_y": ADDRESS.imag}
    if clicks := clicked(focus):
        given = addresses[clicks[-1]]
        found |= {"x": given.real, "y": given.imag, "length": abs(given)}
        found |= {"miss": abs(given - ADDRESS), "veer": degrees_from(ADDRESS, given)}
    return found


def address_picture(focus: Focus) -> Picture:
    if focus.state.lesson.solved:
        return picture(False, focus)
    add_click(result := _gridded(focus), focus)
    return result


def address_figure(ui: Ui, focus: Focus) -> None:
    """With the first axis to the right, so that the student has to turn it onto the surface."""
    ui.heading("The address, on paper")
    plot = disc_plot(ui, REACH, 60)
    plot.axes()
    plot.arrow(ADDRESS, ui.theme.path, "u", 3.2)
    ui.fact(
        "From one ring to the next",
        f"{REACH / 3:.1f}",
        "The first is the white one on the surface.",
    )


def find_address(focus: Focus, address: complex = ADDRESS) -> bool:
    if (addresses := _addresses(focus)) is not None:
        click_on(focus, int(np.nanargmin(np.abs(addresses - address))))
    return addresses is not None


def click_nearby(focus: Focus) -> bool:
    return find_address(focus, _NEARBY * np.exp(-1j * focus.turn_on_screen(focus.sample)))


def _exhibit(compared: bool, draggable: bool) -> Exhibit:
    drawn = partial(figure, compared, draggable)
    return Exhibit(partial(numbers, compared), partial(picture, compared), drawn)


EXHIBITS = {
    "exp": _exhibit(compared=False, draggable=True),
    "log": replace(_exhibit(compared=False, draggable=False), solve=click_nearby),
    "cut locus": _exhibit(compared=True, draggable=True),
    "address": Exhibit(address_numbers, address_picture, address_figure, solve=find_address),
    "patch": Exhibit(patch_numbers, logmap.picture, patch_figure),
}
