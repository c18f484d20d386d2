"""The plots of the symmetry tests: each test so far, and the sweep over angles."""

import numpy as np

from viewer.experiment import Experiment
from viewer.results import Measurement
from viewer.results.symmetry import NO_TRANSPORT
from viewer.shell.context import Context
from viewer.tasks import DISPLAYS
from viewer.widgets import Rect, Ui, imgui
from viewer.widgets.plotting import bar_plot, log_plot
from viewer.workspaces.explore.symmetry import CHANGE
from viewer.workspaces.explore.wording import percent, short_name

_ROLES = {
    "loaded": "The model that is loaded.",
    "exact": "A variant that is exact for every angle.",
    "gauge": "A control with free kernels, trained with its frames along one direction field.",
    "rotation": "A control that reads raw x, y and z, so it fails under rotations.",
}
_WITHOUT = "A control: the same weights, but features are not carried from frame to frame."
_PLOTS = {
    "time": ("Each test", "What each of the latest tests changed."),
    "sweep": ("Sweep", "Turn all frames through 360°, and plot the output change against angle."),
}
_TEST_WIDTH = 96

Rows = list[tuple[float, list[Measurement]]]
"""The readings at each share of a plot's width."""


def plots(ui: Ui, context: Context) -> None:
    """A segmenter's tests are in labels changed, and all else in the change of the output."""
    if (scene := context.session.scene) is None:
        return
    theme, state, experiment = ui.theme, context.state, context.session.experiment
    for name, (label, tip) in () if scene.model.reads_mesh else _PLOTS.items():
        if ui.button(f"plot:{name}", label, tip, ui.px(92), chosen=state.plot == name):
            state.plot = "sweep" if name == "sweep" else "time"
        ui.same_line()
    sweeping = state.plot == "sweep"
    labels = DISPLAYS[scene.model.task].plots_labels and not sweeping
    title = "Labels changed" if labels else "How far the output moved"
    strip = ui.reserve(ui.width, ui.px(theme.row), "" if labels else CHANGE)
    ui.write(strip.at(0.01, 0.5), title, theme.muted, theme.small)
    room = int((ui.width - ui.px(54)) / ui.px(_TEST_WIDTH))
    rows, ticks = _sweep(experiment, scene.model.order) if sweeping else _tests(experiment, room)

    def value(measurement: Measurement) -> float:
        return measurement.flipped / measurement.total if labels else measurement.error

    latest = {
        measurement.role: measurement for _, measurements in rows for measurement in measurements
    }
    now = rows[-1][1] if rows and not sweeping else []
    _key(ui, {x: percent(value(x)) if labels and x in now else "" for x in latest.values()})
    series = []
    for role in latest:
        values = [next((value(x) for x in row if x.role == role), np.nan) for _, row in rows]
        series.append((theme.role(role), np.c_[[share for share, _ in rows], values]))
    rect = ui.reserve(ui.width, ui.height - 1)
    if labels:
        bar_plot(ui, rect, series, ticks)
    else:
        log_plot(ui, rect, series[::-1], ticks)


def _tests(experiment: Experiment, room: int) -> tuple[Rows, dict[float, str]]:
    placed = [((k + 0.5) / room, *x) for k, x in enumerate(list(experiment.history)[-room:])]
    return [(x, measurements) for x, _, measurements in placed], {
        x: short_name(y) for x, y, _ in placed
    }


def _sweep(experiment: Experiment, order: int) -> tuple[Rows, dict[float, str]]:
    every = order // 12 + 1
    ticks = {k / order: "" if k % every else f"{360 * k / order:.0f}°" for k in range(order + 1)}
    return [(angle / 360, measurements) for angle, measurements in experiment.sweep], ticks


def _key(ui: Ui, figures: dict[Measurement, str]) -> None:
    """Each model's colour and name, and its figure in the latest test if there is room."""
    theme, px, roomy = ui.theme, ui.px, len(figures) < 4
    strip = ui.reserve(ui.width, px(theme.small + 1))
    x = strip.left
    for measurement, figure in figures.items():
        label = ui.shorten(measurement.name, px(110), theme.small)
        label += " (control)" if measurement.role in ("gauge", "rotation") and roomy else ""
        label += f"  {figure}" if figure and roomy else ""
        rect = Rect(x, strip.top, x + ui.measure(label, theme.small)[0] + px(14), strip.bottom)
        ui.dot((x + px(4), strip.centre[1]), px(4.5), theme.role(measurement.role))
        ui.write((x + px(14), strip.centre[1]), label, size=theme.small)
        if imgui.IsItemHovered() and rect.holds(*imgui.GetMousePos()):
            tip = _WITHOUT if measurement.name == NO_TRANSPORT else _ROLES[measurement.role]
            changes, moved = (
                DISPLAYS[measurement.task].describe(measurement),
                percent(measurement.error),
            )
            ui.tooltip(f"{tip}\nIn its last test {changes}, and the output moved by {moved}.")
        x = rect.right + px(12)
