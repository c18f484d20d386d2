"""The flow that a model predicts: its arrows, their coordinates, a control and the exact answer."""

from functools import partial

import numpy as np

from viewer.results import Fields, SymmetryTest
from viewer.scene import Focus, Picture, marks
from viewer.tasks import fields, inputs, regression
from viewer.widgets import Ui
from viewer.workspaces.course.exhibits.base import (
    NARROW,
    Exhibit,
    add_guess,
    degrees_from,
    disc_plot,
    guessed,
    tilt,
)
from viewer.workspaces.course.formulas import Numbers

_CHANGE = "The L2 norm of the change of the output, over its own. Any rotation is undone first."


def _here(focus: Focus, source: Fields) -> np.ndarray:
    return source.surface["velocity"].samples[focus.sample]


def _symmetry_test(focus: Focus) -> SymmetryTest | None:
    """Of the pose on screen only."""
    return (
        focus.symmetry_test
        if focus.symmetry_test and focus.symmetry_test.pose == focus.state.pose
        else None
    )


def _coordinates(focus: Focus) -> tuple[complex, complex]:
    """Of the selected arrow: as loaded, and from the latest pass in the frame on screen."""
    first = focus.scene.frames[focus.sample, :2] @ _here(focus, focus.scene.values.predicted)
    return complex(*first), focus.in_frame(focus.sample, _here(focus, focus.predicted))


def numbers(focus: Focus) -> Numbers | None:
    state, values, symmetry_test = focus.state, focus.scene.values, _symmetry_test(focus)
    waiting = symmetry_test is None and (state.pose.regauges or state.pose.rotates)
    if waiting or state.given != focus.scene.source.signals:
        return None
    turn, (before, after) = state.pose.matrix(), _coordinates(focus)
    wind, velocity = values.inputs.whole["wind"], _here(focus, focus.predicted)
    return {
        **dict(zip(("wx", "wy", "wz"), turn @ wind, strict=True)),
        **dict(zip(("vx", "vy", "vz"), turn @ velocity, strict=True)),
        **{"a": after.real, "b": after.imag, "a_before": before.real, "b_before": before.imag},
        **{x.role: x.error for x in (symmetry_test.readings if symmetry_test else ())},
        **values.errors,
        "veer": np.degrees(np.arctan2(np.linalg.norm(wind[1:]), wind[0])),
        "regauged": state.pose.regauges,
        "angle": float(np.linalg.norm(state.pose.rotation)),
    }


def picture(subject: str, focus: Focus) -> Picture:
    (velocity,) = (x for x in focus.scene.model.targets if x.name == "velocity")
    result = regression.drawn(focus, velocity, focus.predicted, "The predicted velocity v.")
    if subject == "control":
        regression.beside_control(result, focus, velocity)
    elif subject == "exact" and focus.scene.values.exact:
        regression.beside_truth(result, focus, velocity)
    elif subject != "exact":
        top = regression.scale(focus, velocity).high
        fields.add_selected(result, focus, "v", _here(focus, focus.predicted), top)
    if subject == "plane":
        marks.add_axes(result, focus, focus.sample)
    inputs.add_arrow(result, focus)
    return result


def _wind(ui: Ui, focus: Focus) -> None:
    ui.heading("The wind w")
    inputs.steering_dial(ui, focus, 190)
    for name, error in focus.scene.values.errors.items():
        ui.fact(f"Relative error of {name}", f"{error:.1%}", regression.RELATIVE_ERROR)
    ui.note(focus.scene.model.limits)


def _plane(ui: Ui, focus: Focus) -> None:
    theme, (before, after) = ui.theme, _coordinates(focus)
    ui.heading("The tangent plane at p", "Held still while the frame turns.")
    plot = disc_plot(ui, 1.2 * abs(before) or 1, 150, tilt(focus) + focus.angles[focus.sample])
    for foot, colour in ((after.real, theme.first_axis), (1j * after.imag, theme.second_axis)):
        ui.line(plot.at(after), plot.at(foot), theme.muted)
        ui.line(plot.centre, plot.at(foot), colour, 5)
    plot.axes()
    plot.arrow(after, theme.vector, "v" if after else "", 3.2)
    tip = "v = a e₁ + b e₂."
    for name, flat in (("(a, b) as loaded", before), ("(a, b) now", after)):
        ui.fact(name, fields.written(np.array([flat.real, flat.imag])), tip)
    _changes(ui, focus, ("loaded",))


def _changes(ui: Ui, focus: Focus, roles: tuple[str, ...] = ("loaded", "gauge")) -> None:
    ui.heading("Change of the output", _CHANGE)
    if (symmetry_test := _symmetry_test(focus)) is None:
        pose = focus.state.pose
        ui.note("Running…" if pose.regauges or pose.rotates else "Not tested yet")
        return
    for measurement in (x for x in symmetry_test.readings if x.role in roles):
        name = "With transport" if measurement.role == "loaded" else "Without transport"
        name = name if len(roles) > 1 else "Over the whole surface"
        ui.fact(name, f"{measurement.error:.1e}", _CHANGE, ui.theme.role(measurement.role))


def drawing_numbers(focus: Focus) -> Numbers | None:
    if (found := numbers(focus)) is None or (guess := guessed(focus)) is None:
        return found
    output = _coordinates(focus)[1]
    given = guess * abs(output)
    return {**found, "off": degrees_from(output, given), "your_a": given.real, "your_b": given.imag}


def drawing_picture(focus: Focus) -> Picture:
    own = focus.state.lesson
    result = picture("plane", focus) if own.solved else marks.blank(focus)
    marks.add_axes(result, focus, focus.sample)
    if not own.shown:
        add_guess(result, focus)
    return result


def _output(ui: Ui, focus: Focus) -> None:
    ui.heading("The model's output at p")
    if _symmetry_test(focus) is None:
        ui.note("Running…")
        return
    output = _coordinates(focus)[1]
    ui.text(f"a = {output.real:.2f}", ui.theme.first_axis, ui.theme.figure)
    ui.text(f"b = {output.imag:.2f}", ui.theme.second_axis, ui.theme.figure)
    if focus.state.lesson.solved:
        _plane(ui, focus)


def draw_arrow(focus: Focus) -> bool:
    if _symmetry_test(focus) is not None:
        as_loaded = _coordinates(focus)[1] * np.exp(1j * focus.angles[focus.sample])
        focus.state.lesson.guess = degrees_from(1, as_loaded)
    return _symmetry_test(focus) is not None


EXHIBITS = {
    "flow wind": Exhibit(numbers, partial(picture, "wind"), _wind, runs_tests=True),
    "flow plane": Exhibit(numbers, partial(picture, "plane"), _plane, runs_tests=True),
    "flow control": Exhibit(
        numbers, partial(picture, "control"), _changes, NARROW, runs_tests=True
    ),
    "flow exact": Exhibit(numbers, partial(picture, "exact"), _wind, NARROW, runs_tests=True),
    "flow drawing": Exhibit(
        drawing_numbers, drawing_picture, _output, runs_tests=True, solve=draw_arrow
    ),
}
