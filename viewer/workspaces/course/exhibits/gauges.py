"""One vector in a turning frame, and a whole field in shuffled ones."""

import numpy as np

from viewer.scene import Arrows, Dots, Focus, Picture, marks
from viewer.shell.views.base import pair
from viewer.widgets import DiscPlot, Scale, Ui
from viewer.workspaces.course.exhibits.base import Exhibit, disc_plot, mark_turn, relative, tilt
from viewer.workspaces.course.formulas import Numbers

WIND = np.array([0.94, 0.34, 0.0])
SCALES = {
    "coordinate": Scale("First coordinate a", "diverging", -1, 1, tip="Along that sample's e₁."),
    "length": Scale("Length of the vector", "viridis", 0, 1, tip="From its two coordinates."),
}


def _resolve(ui: Ui, plot: DiscPlot, vector: complex) -> None:
    theme = ui.theme
    plot.axes()
    for part, colour in ((vector.real, theme.first_axis), (1j * vector.imag, theme.second_axis)):
        ui.line(plot.at(vector), plot.at(part), theme.muted)
        ui.line(plot.centre, plot.at(part), colour, 5)
    plot.arrow(vector, theme.vector, "v", 3.2)
    tip = "They are measured along e₁ and e₂, so they change with the frame."
    ui.fact("Coordinates (a, b)", pair(vector), tip, theme.vector)
    ui.fact("Length", f"{abs(vector):.2f}", "The same in every frame.")


def vector_numbers(focus: Focus) -> Numbers:
    turn, now = focus.angles[focus.sample], focus.vector
    before, (x, y, z) = now * np.exp(1j * turn), focus.in_space(focus.sample, now)
    return {
        **{"a": now.real, "b": now.imag, "a0": before.real, "b0": before.imag},
        **{"x": x, "y": y, "z": z, "turn": np.degrees(turn)},
        **{"cos": np.cos(turn), "sin": np.sin(turn), "minus_sin": -np.sin(turn)},
    }


def vector_picture(focus: Focus) -> Picture:
    result = marks.blank(focus)
    gaps = np.linalg.norm(focus.scene.positions - focus.scene.positions[focus.sample], axis=1)
    result.occupied = np.flatnonzero(gaps < 1.2 * marks.AXIS_LENGTH)
    marks.add_frames(result, focus, marks.OVERLAY_FRAMES)
    marks.add_axes(result, focus, focus.sample)
    marks.add_vector(result, focus)
    result.arrow_key.append(("a tangent vector v", focus.theme.vector))
    return result


def vector_figure(ui: Ui, focus: Focus) -> None:
    turn = focus.angles[focus.sample]
    ui.heading("The tangent plane", "Drag in it to turn the vector.")
    plot = disc_plot(ui, 1.15, 90, turn + tilt(focus))
    if plot.held:
        focus.state.vector_angle = float(np.degrees(np.angle(plot.pointer) + turn) % 360)
    mark_turn(ui, plot, focus)
    _resolve(ui, plot, focus.vector)
    x, y, z = focus.in_space(focus.sample, focus.vector).round(2) + 0.0
    ui.fact("In space", f"({x:.2f}, {y:.2f}, {z:.2f})", "a e₁ + b e₂, along the room's axes.")


def question_figure(ui: Ui, focus: Focus) -> None:
    """The coordinates come only with the right answer."""
    ui.heading("The tangent plane")
    plot = disc_plot(ui, 1.15, 90, focus.angles[focus.sample] + tilt(focus))
    if focus.state.lesson.solved:
        _resolve(ui, plot, focus.vector)
    else:
        plot.axes()
        plot.arrow(focus.vector, ui.theme.vector, "v", 3.2)


def turn_to_read_down(focus: Focus) -> bool:
    focus.state.lesson.turn = (focus.state.vector_angle + 90) % 360
    return True


def _shown(focus: Focus, coordinates: np.ndarray) -> np.ndarray:
    return np.abs(coordinates) if focus.state.lesson.colouring == "length" else coordinates.real


def field_numbers(focus: Focus) -> Numbers:
    now = focus.axes @ WIND
    before, here = now * np.exp(1j * focus.angles), now[focus.sample]
    return {
        **{"a": here.real, "b": here.imag, "length": abs(here)},
        "a_change": relative(now.real, before.real),
        "length_change": relative(np.abs(now), np.abs(before)),
        "shuffled": focus.state.pose.regauges,
        "by_length": focus.state.lesson.colouring == "length",
    }


def field_picture(focus: Focus) -> Picture:
    scene, theme, result = focus.scene, focus.theme, marks.blank(focus)
    coordinates, some = focus.axes @ WIND, np.arange(len(focus.angles))[: marks.OVERLAY_FRAMES]
    scale = result.scale = SCALES.get(focus.state.lesson.colouring, SCALES["coordinate"])
    result.colours = scale(scene.lift @ _shown(focus, coordinates))
    vectors, normals = 0.045 * focus.in_space(some, coordinates[some]), scene.frames[some, 2]
    points = focus.above(some, 0.004)
    result.marks["field"] = Arrows(points, vectors, normals, theme.vector, 0.0026, theme.outline)
    result.marks["selected"] = Dots(focus.above(focus.sample)[None], theme.marker, 0.008)
    marks.add_axes(result, focus, focus.sample)
    result.arrow_key.append(("the vectors v", theme.vector))
    return result


def field_figure(ui: Ui, focus: Focus) -> None:
    ui.heading("The vector at the selected point", "Click the surface to select another.")
    plot = disc_plot(ui, 1.15, 70, focus.angles[focus.sample] + tilt(focus))
    _resolve(ui, plot, focus.axes[focus.sample] @ WIND)


EXHIBITS = {
    "vector": Exhibit(vector_numbers, vector_picture, vector_figure),
    "read a vector": Exhibit(
        vector_numbers, vector_picture, question_figure, solve=turn_to_read_down
    ),
    "wind": Exhibit(field_numbers, field_picture, field_figure),
}
