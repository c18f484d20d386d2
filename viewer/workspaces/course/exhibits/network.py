"""Whole networks under scrambled frames: one test, all angles, and several N."""

import numpy as np

from viewer.experiment import ROUNDING
from viewer.results import Trial
from viewer.scene import Dots, Focus, Picture, marks
from viewer.shell.views.base import verdict
from viewer.tasks import display
from viewer.theme import Colour
from viewer.widgets import Scale, Ui
from viewer.widgets.charts import log_plot
from viewer.workspaces.course import remote
from viewer.workspaces.course.exhibits.base import Exhibit
from viewer.workspaces.course.formulas import Numbers

ORDERS = range(3, 14, 2)
MODELS = {
    "human": "The paper's model",
    "human-exact": "The exact model",
    "human-gat": "Control: graph attention",
    "human-xyz": "Control: raw xyz",
}
_ROLES = {"human-exact": "exact", "human-gat": "gauge", "human-xyz": "rotation"}
"""So that a model keeps its colour, whichever one is loaded."""
_CHANGE = "The norm of the change of the logits, over their norm, from a real forward pass."
_MOVED = Scale(
    "Change of the logits", "viridis", 0, 10, "%", "At each vertex, over their typical norm."
)


def _trial(focus: Focus) -> Trial | None:
    """Of the pose on screen only."""
    trial, pose = focus.trial, focus.state.pose
    return trial if trial and trial.pose == pose and (pose.regauges or pose.rotates) else None


def numbers(focus: Focus) -> Numbers | None:
    if (trial := _trial(focus)) is None:
        return None
    pose, reading = trial.pose, trial.readings[0]
    return {
        **{x.role: x.error for x in trial.readings},
        **{"flipped": reading.flipped, "total": reading.total, "angle": pose.angle},
        **{"regauged": pose.regauges, "rotated": pose.rotates},
        "cyclic": pose.is_cyclic(focus.scene.model.order),
    }


def _moved(focus: Focus, trial: Trial) -> Picture:
    """Turned frames flip few labels, so this shows the logits, which move everywhere."""
    before, after = (focus.scene.lift @ x for x in (focus.scene.logits, trial.logits))
    typical = np.linalg.norm(before) / np.sqrt(len(before))
    return Picture(_MOVED(100 * np.linalg.norm(after - before, axis=1) / typical), scale=_MOVED)


def picture(focus: Focus) -> Picture:
    trial, pose, name = _trial(focus), focus.state.pose, MODELS[focus.scene.source.model]
    if trial is not None and trial.readings[0].error > ROUNDING and not pose.rotates:
        result = _moved(focus, trial)
        result.caption = f"{name}, and how far its output moved."
    else:
        result = display(focus).picture(focus)
        result.caption = f"{name}, naming the parts of a body."
        if pose.regauges or not pose.rotates:
            marks.add_frames(result, focus, marks.OVERLAY_FRAMES)
    if trial is not None and len(flipped := focus.scene.flipped(focus.canvas, trial)):
        result.colours[flipped] = focus.theme.flipped
        points = focus.scene.vertices[flipped]
        result.marks["flipped"] = Dots(
            points, focus.theme.flipped, 0.006 if pose.rotates else 0.011
        )
        result.key.append(("label flipped", focus.theme.flipped))
    return result


def figure(ui: Ui, focus: Focus) -> None:
    theme, pose = ui.theme, focus.state.pose
    ui.heading("Output change", _CHANGE)
    if (trial := _trial(focus)) is None:
        waiting = "Running…" if pose.regauges or pose.rotates else "Not tested yet"
        ui.text(waiting, theme.muted, theme.title)
        return
    own, (name, why, colour) = trial.readings[0], verdict(trial, focus.scene.model, theme)
    ui.text(f"{own.error:.1e}", colour, theme.figure, tip=_CHANGE)
    ui.text(name, colour)
    ui.note(why)
    ui.fact("Labels flipped", f"{own.flipped:,} of {own.total:,}", "Vertices whose part changed.")
    ui.heading("The same test on each (log scale)", "The bars run from 1e-8 to 10.")
    for reading in trial.readings:
        colour = theme.role(_ROLES.get(reading.name, "loaded"))
        ui.fact(MODELS[reading.name], f"{reading.error:.1e}", _CHANGE, colour)
        bar = ui.reserve(ui.width, ui.px(10))
        share = np.clip((np.log10(max(reading.error, 1e-30)) + 8) / 9, 0.02, 1)
        ui.box(bar, theme.control)
        ui.box(bar._replace(right=bar.at(float(share), 0)[0]), colour)


def _plot(ui: Ui, series: dict[str, tuple[Colour, list]], ticks: dict[float, str]) -> None:
    """Named series of (share of the width, error)."""
    for name, (colour, _) in series.items():
        rect = ui.reserve(ui.width, ui.px(ui.theme.small))
        ui.dot((rect.left + ui.px(46), rect.centre[1]), ui.px(5), colour)
        ui.write((rect.left + ui.px(58), rect.centre[1]), name, size=ui.theme.small)
    rows = [(colour, np.array(points)) for colour, points in series.values() if points]
    log_plot(ui, ui.reserve(ui.width, min(ui.height - 2, ui.width), _CHANGE), rows, ticks)


def sweep_figure(ui: Ui, focus: Focus) -> None:
    ui.heading("Output change against the angle of all frames", _CHANGE)
    series: dict[str, tuple[Colour, list]] = {}
    for angle, readings in focus.session.experiment.sweep:
        for x in readings:
            points = series.setdefault(MODELS[x.name], (ui.theme.role(x.role), []))[1]
            points.append((angle / 360, x.error))
    order, angle = focus.scene.model.order, focus.state.pose.angle
    ticks = {k / order: f"{360 * k / order:.0f}°" for k in range(order + 1)}
    if (trial := _trial(focus)) is not None and trial.pose.gauge == "none":
        point = [(angle / 360, trial.readings[0].error)]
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
    result.caption = "Untrained networks, on this body."
    marks.add_frames(result, focus, marks.OVERLAY_FRAMES)
    return result


def order_figure(ui: Ui, focus: Focus) -> None:
    theme, found = ui.theme, _by_order(focus)
    tip = "The mean of three segmenters with random weights, 4 fields and 256 samples."
    ui.heading("Output change against N, on untrained networks", tip)
    place = {order: number / (len(ORDERS) - 1) for number, order in enumerate(ORDERS)}
    series = {
        name: (colour, [(place[order], errors[column]) for order, errors in found.items()])
        for name, colour, column in (
            ("Frames scrambled by any angle", theme.caution, 1),
            ("Frames scrambled in steps of 360°/N", theme.good, 0),
        )
    }
    _plot(ui, series, {share: str(order) for order, share in place.items()})


EXHIBITS = {
    "trial": Exhibit(numbers, picture, figure),
    "sweep": Exhibit(numbers, picture, sweep_figure, wide=True),
    "orders": Exhibit(order_numbers, order_picture, order_figure, wide=True),
}
