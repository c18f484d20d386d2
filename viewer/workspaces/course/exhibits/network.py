"""Whole networks under shuffled frames: one test, all angles, and several N."""

from dataclasses import replace
from functools import partial

import numpy as np

from viewer.experiment import ROUNDING, is_test, is_undone
from viewer.results import SymmetryTest
from viewer.scene import Focus, Picture, marks
from viewer.state import Pose
from viewer.tasks import comparison, display
from viewer.theme import Colour
from viewer.widgets import Ui
from viewer.widgets.plotting import log_plot
from viewer.workspaces.course import remote
from viewer.workspaces.course.exhibits.base import (
    NARROW,
    WIDE,
    Exhibit,
    disc_plot,
    mark_turn,
    spokes,
    tilt,
)
from viewer.workspaces.course.formulas import Numbers

ORDERS = range(3, 14, 2)
MODELS = {
    "human": ("The paper's model", "loaded"),
    "human-exact": ("The exact model", "exact"),
    "human-naive": ("Control: free kernels", "gauge"),
    "human-gat": ("Control: graph attention", "gauge"),
    "human-xyz": ("Control: raw xyz", "rotation"),
}
"""Each one's name, and the role whose colour it keeps, whichever one is loaded."""
_CHANGE = "The length of the change of the logits, over their own, from a real forward pass."


def _symmetry_test(focus: Focus) -> SymmetryTest | None:
    """Of the pose on screen only."""
    symmetry_test, pose = focus.symmetry_test, focus.state.pose
    return symmetry_test if symmetry_test and symmetry_test.pose == pose and is_test(pose) else None


def numbers(focus: Focus) -> Numbers | None:
    if (symmetry_test := _symmetry_test(focus)) is None or is_undone(symmetry_test.pose):
        return None
    pose = symmetry_test.pose
    return {
        **{x.role: x.error for x in symmetry_test.readings},
        **{f"{x.role}_flipped": x.flipped / x.total for x in symmetry_test.readings},
        **{"angle": pose.angle, "regauged": pose.regauges},
        **{"rotated": pose.rotates, "cyclic": pose.is_cyclic(focus.scene.model.order)},
    }


def _alone(focus: Focus) -> Picture:
    result, pose = display(focus).picture(focus), focus.state.pose
    result.caption = f"{MODELS[focus.scene.source.model][0]}, naming body parts."
    if pose.regauges or not pose.rotates:
        marks.add_first_axes(result, focus, focus.scene.positions, focus.scene.frames)
    if (symmetry_test := _symmetry_test(focus)) is not None:
        display(focus).mark_changes(result, focus, symmetry_test)
    return result


def _compared(focus: Focus) -> Picture | None:
    """The last test stays on screen while the next one runs."""
    symmetry_test = focus.symmetry_test
    if (
        symmetry_test is None
        or symmetry_test.control_pass is None
        or not (is_test(symmetry_test.pose) and is_test(focus.state.pose))
    ):
        return None
    result = comparison.side_by_side(focus)
    assert result is not None and result.twin is not None
    for one, measurement in (
        (result, symmetry_test.readings[0]),
        (result.twin, symmetry_test.control_pass.measurement),
    ):
        assert one.title is not None
        outcome = one.title.outcome if _symmetry_test(focus) else "Running…"
        one.caption = f"{MODELS[measurement.name][0]}\n{outcome}"
    return result


def picture(focus: Focus) -> Picture:
    """The model beside its control. The parts go unnamed, to keep the legend short."""
    if (result := _compared(focus)) is None:
        if focus.state.pose.regauges and _symmetry_test(focus) is None:
            # The pair is on its way, and the camera is set for it.
            waiting = replace(marks.blank(focus), caption="Running…")
            return replace(waiting, twin=waiting)
        return _alone(focus)
    result.key = [x for x in result.key if x[0] not in focus.scene.model.class_names]
    return result


def control_picture(focus: Focus) -> Picture:
    both = _compared(focus)
    return both.twin if both and both.twin else marks.blank(focus)


def figure(control_only: bool, ui: Ui, focus: Focus) -> None:
    theme, pose = ui.theme, focus.state.pose
    if (symmetry_test := _symmetry_test(focus)) is None or is_undone(pose):
        ui.heading("What changed?")
        ui.text(
            "Running…" if symmetry_test is None and is_test(pose) else "Not tested yet", theme.muted
        )
        return
    for measurement in symmetry_test.readings:
        if measurement.role == "exact" or (control_only and measurement.role != "gauge"):
            continue
        name, role = MODELS[measurement.name]
        ui.heading(name)
        colour, changed = (
            theme.role(role),
            f"{measurement.flipped:,} of {measurement.total:,} labels",
        )
        ui.text(f"{changed} changed", colour, theme.title, tip="Vertices whose part changed.")
        bar = ui.reserve(ui.width, ui.px(10))
        ui.box(bar, theme.control)
        if measurement.flipped:
            ui.box(
                bar._replace(
                    right=bar.at(max(measurement.flipped / measurement.total, 0.01), 0)[0]
                ),
                colour,
            )
        rounding = " (rounding)" * (measurement.error < ROUNDING)
        ui.fact("Change of the logits", f"{measurement.error:.1e}{rounding}", _CHANGE)


def _plot(ui: Ui, series: dict[str, tuple[Colour, list]], ticks: dict[float, str]) -> None:
    """Named series of (share of the width, error)."""
    for name, (colour, _) in series.items():
        rect = ui.reserve(ui.width, ui.px(ui.theme.small))
        ui.dot((rect.left + ui.px(46), rect.centre[1]), ui.px(5), colour)
        ui.write((rect.left + ui.px(58), rect.centre[1]), name, size=ui.theme.small)
    rows = [(colour, np.array(points)) for colour, points in series.values() if points]
    log_plot(ui, ui.reserve(ui.width, min(ui.height - 2, ui.width), _CHANGE), rows, ticks)


def sweep_figure(ui: Ui, focus: Focus) -> None:
    ui.heading("Change of the logits, against the turn g", _CHANGE)
    series: dict[str, tuple[Colour, list]] = {}
    for angle, measurements in focus.session.experiment.sweep:
        for x in measurements:
            points = series.setdefault(MODELS[x.name][0], (ui.theme.role(x.role), []))[1]
            points.append((angle / 360, x.error))
    order, angle = focus.scene.model.order, focus.state.pose.angle
    ticks = {k / order: f"{360 * k / order:.0f}°" for k in range(order + 1)}
    if (symmetry_test := _symmetry_test(focus)) is not None and symmetry_test.pose.gauge == "none":
        point = [(angle / 360, symmetry_test.readings[0].error)]
        series[f"Your test, at {angle:.0f}°"] = ui.theme.text, point
    _plot(ui, series, ticks)


def _by_order(focus: Focus) -> dict[int, tuple[float, float]]:
    """Up to the chosen N, as far as the results are in. One is asked for at a time."""
    job, found = remote.network.untrained_errors, {}
    for order in ORDERS:
        if order > focus.state.lesson.order:
            break
        if (errors := focus.ask(f"order {order}", f"Measuring N = {order}", job, order)) is None:
            break
        found[order] = errors
    return found


def order_numbers(focus: Focus) -> Numbers | None:
    found, order = _by_order(focus), focus.state.lesson.order
    if order not in found or ORDERS[0] not in found:
        return None
    first, (cyclic, other) = found[ORDERS[0]][1], found[order]
    return {"order": order, "step": 360 / order, "first": first, "cyclic": cyclic, "any": other}


def order_picture(focus: Focus) -> Picture:
    result = marks.blank(focus)
    result.caption = "Untrained networks, on this mesh."
    marks.add_frames(result, focus, marks.OVERLAY_FRAMES)
    return result


def order_figure(ui: Ui, focus: Focus) -> None:
    theme, found = ui.theme, _by_order(focus)
    tip = "The mean of three segmenters with random weights, 4 fields and 256 samples."
    ui.heading("Change of the logits against N, untrained", tip)
    place = {order: number / (len(ORDERS) - 1) for number, order in enumerate(ORDERS)}
    series = {
        name: (colour, [(place[order], errors[column]) for order, errors in found.items()])
        for name, colour, column in (
            ("Frames shuffled by any angle", theme.caution, 1),
            ("Frames shuffled in steps of 360°/N", theme.good, 0),
        )
    }
    _plot(ui, series, {share: str(order) for order, share in place.items()})


def turn_numbers(focus: Focus) -> Numbers | None:
    """The network runs only for an answer that has been handed in."""
    own = focus.state.lesson
    if not own.handed_in:
        return {"turn": own.turn}
    pose = Pose(sample=focus.sample, sample_angle=own.turn)
    change = focus.ask("change", "Running the network", remote.network.change, pose)
    return None if change is None else {"turn": own.turn, "change": change}


def turn_picture(focus: Focus) -> Picture:
    result = marks.blank(focus)
    result.occupied = np.array([focus.sample])
    marks.add_frames(result, focus, marks.OVERLAY_FRAMES)
    marks.add_axes(result, focus, focus.sample)
    return result


def turn_figure(ui: Ui, focus: Focus) -> None:
    turn = focus.angles[focus.sample]
    ui.heading("The frame at p, and its nine directions")
    plot = disc_plot(ui, 1.15, 60, turn + tilt(focus))
    for spoke in spokes(focus.scene.model.order):
        if focus.state.lesson.solved:
            ui.ring(plot.at(spoke * np.exp(-1j * turn)), ui.px(9), ui.theme.good, 2)
        ui.dot(plot.at(spoke), ui.px(5), ui.theme.text)
    mark_turn(ui, plot, focus)
    plot.axes()
    if focus.state.lesson.solved:
        ui.text("Rings: the directions before the turn", ui.theme.good)


EXHIBITS = {
    "control": Exhibit(numbers, control_picture, partial(figure, True), NARROW, runs_tests=True),
    "symmetry test": Exhibit(numbers, picture, partial(figure, False), NARROW, runs_tests=True),
    "sweep": Exhibit(numbers, _alone, sweep_figure, WIDE, runs_tests=True),
    "orders": Exhibit(order_numbers, order_picture, order_figure, WIDE),
    "one frame": Exhibit(turn_numbers, turn_picture, turn_figure),
}
