"""What an exhibit is, and the pieces that several share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from get_core.mesh.topology import area_vectors, lengths
from viewer.results import Scene
from viewer.scene import Disc, Dots, Focus, Picture, marks
from viewer.theme import Colour
from viewer.widgets import DiscPlot, Rect, Ui
from viewer.workspaces.course.formulas import Numbers

WIDE, NARROW = 0.62, 0.0
_AXIS = 40
"""The room for the numbers beside bars."""


@dataclass(frozen=True)
class Exhibit:
    numbers: Callable[[Focus], Numbers | None]
    """For the equations and the goal. None while a result is on its way."""
    picture: Callable[[Focus], Picture]
    figure: Callable[[Ui, Focus], None]
    width: float = 0.39
    """The figure's share of the room that it has with the surface."""
    runs_tests: bool = False
    """Whether a change of the pose reruns the model and its controls."""
    solve: Callable[[Focus], bool] | None = None
    """Sets a question's right answer. False while a result that it needs is on its way."""


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / lengths(vectors).clip(min=1e-30)[..., None]


def tangential(vectors: np.ndarray, normals: np.ndarray) -> np.ndarray:
    return vectors - (vectors * normals).sum(-1, keepdims=True) * normals


def relative(after: np.ndarray, before: np.ndarray) -> float:
    return float(np.linalg.norm(after - before) / max(float(np.linalg.norm(before)), 1e-30))


@lru_cache(maxsize=2)
def vertex_normals(scene: Scene) -> np.ndarray:
    normals = np.zeros_like(scene.vertices)
    np.add.at(normals, scene.faces, area_vectors(scene.vertices, scene.faces)[:, None])
    return unit(normals)


def clicked(focus: Focus) -> list[int]:
    """The drawn vertices that the step has collected."""
    vertices = focus.scene.file_vertex
    return [
        int(x) for click in focus.state.lesson.clicks for x in np.flatnonzero(vertices == click)
    ]


def click_on(focus: Focus, vertex: int) -> None:
    """Answer with a drawn vertex."""
    focus.state.lesson.clicks = [int(focus.scene.file_vertex[vertex])]


def add_click(picture: Picture, focus: Focus) -> None:
    colour = focus.theme.flipped
    picture.marks["answer"] = Dots(focus.scene.vertices[clicked(focus)], colour, 0.012)
    picture.key.append(("your answer", colour))


def guessed(focus: Focus) -> complex | None:
    """The unit vector that the student has drawn, in the selected frame on screen."""
    if (guess := focus.state.lesson.guess) is None:
        return None
    return np.exp(1j * (np.radians(guess) - focus.angles[focus.sample]))


def add_guess(picture: Picture, focus: Focus) -> None:
    if (guess := guessed(focus)) is not None:
        samples, colour = np.array([focus.sample]), focus.theme.flipped
        picture.marks["guess"] = marks.arrows(focus, samples, guess, colour, 0.11, 0.014)
    picture.arrow_key.append(("your answer", focus.theme.flipped))


def degrees_from(start: complex, end: complex) -> float:
    """Counter-clockwise, from −180 to 180."""
    return float(np.degrees(np.angle(end * np.conj(start))))


def arc(ui: Ui, plot: DiscPlot, start: float, end: float, colour: Colour, label: str) -> None:
    """An angle at the plot's centre, in radians."""
    if abs(end - start) > 0.01:
        points = 0.3 * plot.radius * np.exp(1j * np.linspace(start, end, 41))
        ui.polyline(np.array([plot.at(x) for x in points]), colour, 2)
        ui.write(plot.at(1.35 * points[20]), label, colour, anchor=(0.5, 0.5))


def mark_turn(ui: Ui, plot: DiscPlot, focus: Focus) -> None:
    """The angle g, from where the first axis was."""
    if turn := focus.angles[focus.sample] % (2 * np.pi):
        ui.line(plot.centre, plot.at(plot.radius * np.exp(-1j * turn)), ui.theme.muted)
        arc(ui, plot, -turn, 0, ui.theme.flipped, "g")


def cut(points: np.ndarray, length: float) -> np.ndarray:
    """The start of a polyline, with at least two points."""
    run = np.r_[0, lengths(np.diff(points, axis=0)).cumsum()]
    end = [np.interp(length, run, axis) for axis in points.T]
    return np.vstack([points[: int(np.searchsorted(run, length).clip(1, len(run) - 1))], end])


def path_length(points: np.ndarray) -> float:
    return float(lengths(np.diff(points, axis=0)).sum())


def tilt(focus: Focus) -> float:
    """The angle on screen of the selected e₁, as loaded."""
    return focus.turn_on_screen(focus.sample) - focus.angles[focus.sample]


def disc_plot(ui: Ui, radius: float, below: float, turn: float = 0.0) -> DiscPlot:
    """As large as it can be while leaving `below` for what follows."""
    return DiscPlot(ui, "disc", radius, size=max(ui.height / ui.px(1) - below, 90), turn=turn)


def choose_nearest(plot: DiscPlot, focus: Focus, disc: Disc) -> None:
    """A click between the dots of a large plot still chooses a neighbour."""
    if plot.clicked:
        gaps = np.where(disc.samples == disc.centre, np.inf, np.abs(disc.log_map - plot.pointer))
        focus.choose_neighbour(int(disc.samples[gaps.argmin()]))


def row_height(ui: Ui, rows: int, below: float = 0.0) -> float:
    """For each of `rows` plots with headings."""
    return min((ui.height - ui.px(below)) / rows - ui.px(38), ui.px(150))


def bars(
    ui: Ui,
    rect: Rect,
    values: np.ndarray,
    colour: Colour | list[Colour],
    span: tuple[float, float],
    ghost: np.ndarray | None = None,
) -> Rect:
    """A field's value in each direction, numbered, with ticks at another's. Returns their area."""
    theme, (low, high), count = ui.theme, span, len(values)
    plot = rect.inset(ui.px(_AXIS), 0, 0, ui.px(theme.small))
    ui.box(plot, theme.well)

    def level(value: float) -> float:
        return float(np.clip((high - value) / (high - low), 0, 1))

    ui.line(plot.at(0, level(0)), plot.at(1, level(0)), theme.rule)
    room = ui.px(theme.small) / max(plot.height, 1)
    for value, down in ((high, 0.0), (0.0, 0.5), (low, 1.0)):
        if down != 0.5 or 1.4 * room < level(0) < 1 - 1.4 * room:
            at = plot.left - ui.px(4), plot.at(0, level(value))[1]
            label = f"{round(value, 6) + 0.0:.2g}" if abs(value) < 100 else f"{value:.0f}"
            ui.write(at, label, theme.muted, theme.small, anchor=(1, down))
    for place, value in enumerate(values):
        left, right = (place + 0.16) / count, (place + 0.84) / count
        top, bottom = sorted([level(value), level(0)])
        ink = colour[place] if isinstance(colour, list) else colour
        ui.box(Rect(*plot.at(left, top), *plot.at(right, bottom)), ink, square=True)
        if ghost is not None:
            y = level(ghost[place])
            ui.line(plot.at(left - 0.1 / count, y), plot.at(right + 0.1 / count, y), theme.text, 2)
        at = plot.at((place + 0.5) / count, 1)
        ui.write(at, str(place), theme.muted, theme.small, anchor=(0.5, 0))
    return plot


def span_of(*fields: np.ndarray) -> tuple[float, float]:
    """One scale that holds zero and all of these."""
    return 1.1 * min(0.0, *(x.min() for x in fields)), 1.1 * max(1e-9, *(x.max() for x in fields))


def spokes(order: int) -> np.ndarray:
    """The directions of a regular field."""
    return np.exp(2j * np.pi * np.arange(order) / order)


def rose(ui: Ui, centre: complex, tips: np.ndarray, colour: Colour, filled: bool = True) -> None:
    """A field round a point on screen. `tips` are in pixels, with y upwards."""
    points = centre + tips.conj()
    outline = np.c_[points.real, points.imag]
    ui.polyline(np.vstack([outline, outline[:1]]), colour, 1.6)
    for x, y in outline.tolist() if filled else ():
        ui.line((centre.real, centre.imag), (x, y), colour, 2.4)
        ui.dot((x, y), ui.px(4), colour)
