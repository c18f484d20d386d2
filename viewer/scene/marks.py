"""Marks that several views share, and the overlays that go on top of any view."""

import numpy as np

from viewer.results import Canvas, Geodesic, Layer
from viewer.scene.contours import polar_grid, zero_set
from viewer.scene.focus import Disc, Focus
from viewer.scene.picture import Arrows, Dots, Lines, Picture, Solid
from viewer.theme import Colour
from viewer.widgets.colours import blend

OVERLAY_FRAMES = 256
BOLD_FRAMES = 160
AXIS_LENGTH = 0.085
FEW_CHANGES = 0.03
"""Up to this share of the vertices, each changed one also gets a dot."""


def blank(focus: Focus, canvas: Canvas | None = None) -> Picture:
    count = len((canvas or focus.scene.working).vertices)
    return Picture(np.tile(focus.theme.surface, (count, 1)), canvas=canvas)


def arrows(
    focus: Focus,
    samples: np.ndarray,
    coordinates: np.ndarray | complex,
    colour: Colour,
    length: float,
    height: float = 0.003,
) -> Arrows:
    """Unit vectors, given in the frames on screen. Long ones are outlined."""
    vectors, normals = length * focus.in_space(samples, coordinates), focus.scene.frames[samples, 2]
    outline = focus.theme.outline if length > 0.04 else None
    radius = min(0.06 * length, 0.0016 + 0.02 * length)
    return Arrows(focus.above(samples, height), vectors, normals, colour, radius, outline)


def add_frames(picture: Picture, focus: Focus, count: int) -> None:
    """Samples are in farthest-point order, so the first few are well spread."""
    theme, samples = focus.theme, np.arange(min(count, len(focus.angles)))
    length = min(0.55 / np.sqrt(len(samples)), 0.026)
    samples = np.setdiff1d(samples, picture.occupied)
    picture.marks["e1"] = arrows(focus, samples, 1, theme.first_axis, length, 0.0036)
    picture.marks["e2"] = arrows(focus, samples, 1j, theme.second_axis, length, 0.0038)
    _name_axes(picture, focus)


def add_first_axes(picture: Picture, focus: Focus, points: np.ndarray, frames: np.ndarray) -> None:
    """Some of any model's frames, turned by the gauge on screen. They show on every colour."""
    theme, count = focus.theme, min(BOLD_FRAMES, len(frames), len(focus.angles))
    points, frames, angles = points[:count], frames[:count], focus.angles[:count, None]
    normals = frames[:, 2]
    vectors = 0.04 * (np.cos(angles) * frames[:, 0] + np.sin(angles) * frames[:, 1])
    tails = points + 0.004 * normals - vectors / 2
    picture.marks["e1"] = Arrows(tails, vectors, normals, theme.marker, 0.0022, theme.outline)
    picture.arrow_key.append(("a frame's first axis", theme.marker))


def add_changes(
    picture: Picture, focus: Focus, vertices: np.ndarray, name: str, *, painted: bool
) -> None:
    """Painted and ringed in white, so that they show on any colour; or else only ringed."""
    if not len(vertices):
        return
    theme, canvas = focus.theme, picture.canvas or focus.scene.working
    inside = np.full(len(canvas.vertices), -1.0)
    inside[vertices] = 1
    rim = zero_set(inside[canvas.faces], canvas.vertices[canvas.faces])
    if painted:
        picture.paint(vertices, name, theme.flipped)
    else:
        picture.key.append((name, theme.flipped))
    colour = theme.marker if painted else theme.flipped
    picture.marks["changes"] = Lines.of_segments(rim, colour, 0.0011 if painted else 0.002)
    if len(vertices) < FEW_CHANGES * len(inside):
        picture.marks["few changes"] = Dots(canvas.vertices[vertices], theme.flipped, 0.009)


def add_axes(picture: Picture, focus: Focus, sample: int) -> None:
    """One sample's frame, large."""
    theme, samples = focus.theme, np.array([sample])
    picture.marks["own e1"] = arrows(focus, samples, 1, theme.first_axis, AXIS_LENGTH, 0.011)
    picture.marks["own e2"] = arrows(focus, samples, 1j, theme.second_axis, AXIS_LENGTH, 0.0112)
    _name_axes(picture, focus)


def add_vector(picture: Picture, focus: Focus) -> None:
    samples, colour = np.array([focus.sample]), focus.theme.vector
    picture.marks["vector"] = arrows(focus, samples, focus.vector, colour, AXIS_LENGTH, 0.012)


def add_grid(picture: Picture, focus: Focus, centre: int, radius: float, inner: bool) -> None:
    """The rim of the geodesic disc, and the polar grid of the centre's frame inside it."""
    if (patch := focus.patch(centre)) is not None:
        log_map = patch.log_map * np.exp(-1j * focus.angles[centre])
        rim, grid = polar_grid(focus.scene.vertices, focus.scene.faces, log_map, radius)
        picture.marks["rim"] = Lines.of_segments(rim, focus.theme.marker, 0.0022)
        if inner:
            picture.marks["grid"] = Lines.of_segments(grid, focus.theme.marker, 0.0009)


def paint_disc(
    picture: Picture,
    focus: Focus,
    centre: int,
    radius: float,
    members: np.ndarray,
    colours: np.ndarray,
) -> None:
    """Colour the disc's vertices. Until distances arrive, its samples (`members`) outline it."""
    if (patch := focus.patch(centre)) is not None:
        cover = 0.5 + (radius - np.nan_to_num(np.abs(patch.log_map), nan=np.inf)) / 0.01
    else:
        inside = np.isin(np.arange(len(focus.angles)), members)
        cover = 3 * (focus.scene.lift @ inside) - 1
    picture.colours, picture.occupied = blend(picture.colours, colours, cover), members


def spread(focus: Focus, layer: Layer, disc: Disc, values: np.ndarray) -> np.ndarray:
    """Two columns at the working vertices: the neighbours' values, and their share of the sum.

    The first over the second interpolates the values. The second falls to 0 outside the disc.
    """
    level = focus.scene.level_of(layer)
    at_points = np.zeros((len(level.sample), 2))
    at_points[level.neighbour[disc.edges]] = np.c_[values, np.ones(len(values))]
    return level.lift @ at_points


def paint_weights(
    picture: Picture, focus: Focus, layer: Layer, disc: Disc, values: np.ndarray, elsewhere: float
) -> None:
    """Colour what a layer sees by a value at each neighbour, on the picture's scale."""
    assert picture.scale is not None
    total, cover = spread(focus, layer, disc, values).T
    colours = picture.scale(np.where(cover > 0, total / cover.clip(min=1e-30), elsewhere))
    if layer.is_global:
        picture.colours = blend(picture.colours, colours, cover)
        return
    members = disc.samples
    if layer.coarse:
        members = np.flatnonzero(np.isin(focus.scene.coarse.sample[focus.scene.parent], members))
    paint_disc(picture, focus, disc.centre, disc.radius, members, colours)
    add_axes(picture, focus, disc.centre)


def carried_along(focus: Focus, path: Geodesic, shares: np.ndarray, length: float) -> Arrows:
    """The user's vector at these shares of the way, keeping its angle with the path."""
    run = np.r_[0, np.linalg.norm(np.diff(path.points, axis=0), axis=1).cumsum()]
    lengths, angle = shares * run[-1], np.radians(focus.state.vector_angle)
    frames = path.carried[np.abs(run - lengths[:, None]).argmin(axis=1)]
    vectors = length * np.array([np.cos(angle), np.sin(angle)]) @ frames
    normals = np.cross(frames[:, 0], frames[:, 1])
    points = np.transpose([np.interp(lengths, run, x) for x in path.points.T]) + 0.01 * normals
    return Arrows(points, vectors, normals, focus.theme.path, 0.0024, focus.theme.outline)


def add_overlays(picture: Picture, focus: Focus) -> None:
    """The selection and, if they are asked for, the floor and the repairs."""
    state, scene, theme = focus.state, focus.scene, focus.theme
    picture.marks["selected"] = Dots(focus.above(focus.sample, 0.009)[None], theme.marker, 0.008)
    picture.wireframe = state.show_wireframe
    if state.show_floor and scene.floor is not None:
        picture.marks["floor"] = Solid(scene.floor.vertices, scene.floor.faces, theme.floor)
        picture.key.append(("set aside", theme.floor))
    if state.show_repairs and len(scene.repaired):
        picture.marks["repairs"] = Dots(scene.repaired, theme.bad, 0.006)
        picture.key.append(("repaired here", theme.bad))


def _name_axes(picture: Picture, focus: Focus) -> None:
    entries = [
        ("frame axis e₁", focus.theme.first_axis),
        ("frame axis e₂", focus.theme.second_axis),
    ]
    picture.arrow_key += [entry for entry in entries if entry not in picture.arrow_key]
