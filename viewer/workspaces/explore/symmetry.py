"""The symmetry tests: their controls, the latest result, and the plots."""

import numpy as np

from viewer.experiment import HISTORY, Experiment, reset, shuffle
from viewer.results import Reading
from viewer.shell.context import Context
from viewer.shell.views.base import verdict
from viewer.state import Pose
from viewer.tasks import DISPLAYS
from viewer.widgets import Rect, Ui, imgui
from viewer.widgets.charts import log_plot

CONTROLS_HEIGHT = 220
_CHANGE = (
    "The L2 norm of the change of the output, over the output's own, from a real forward pass. "
    "Vectors are compared in space, after any rotation is undone."
)
ROLES = {
    "loaded": ("loaded", "The model that is on screen."),
    "exact": ("exact", "A variant that is exact for every angle."),
    "gauge": ("control", "It does not carry features from frame to frame, so it fails."),
    "rotation": ("control", "Reads raw xyz coordinates, so it fails under rotations."),
}
_PLOTS = {
    "time": ("Over time", "The output change in each test so far."),
    "sweep": ("Sweep", "Turn all frames through 360°, and plot the output change against angle."),
}


def symmetry_controls(ui: Ui, context: Context) -> None:
    if (scene := context.session.scene) is None:
        return
    state, order, half = context.state, scene.model.order, ui.columns(2)
    ui.heading("Test the symmetry")
    tip = f"Turn each frame by its own random multiple of 360°/{order}: the group C{sub(order)}."
    if ui.button("cyclic", f"Random C{sub(order)} gauge   (G)", tip, primary=True):
        shuffle(state, "cyclic")
    if ui.button("any", "SO(2) gauge  (A)", "Turn each frame by any random angle.", half):
        shuffle(state, "any")
    ui.same_line()
    tip = (
        "A random SO(3) rotation. The positions turn and the frames are carried along; "
        "get-core check also rebuilds all geometry from the rotated vertices."
    )
    if ui.button("rotation", "Rotation  (R)", tip, half):
        shuffle(state, "rotation")
    angle, step = state.pose.angle, 360 / order / max(round(180 / order), 1)
    tip = f"Turn every frame by the same angle. C{sub(order)} has the multiples of 360°/{order}."
    moved = ui.slider("angle", "Turn all frames", f"{angle:.0f}°", angle, (0, 360), step, tip)
    if moved is not None:
        state.pose, state.shuffling = Pose(seed=state.pose.seed, angle=moved), False
    tip = f"Give each random rotation a random C{sub(order)} gauge as well."
    label = "Rotate with a random gauge"
    state.rotate_with_gauge = ui.checkbox("with gauge", label, state.rotate_with_gauge, tip)
    tip = "Repeat the last random test, again and again (Space)."
    if ui.button("shuffling", "Keep shuffling", tip, half, chosen=state.shuffling):
        state.shuffling = not state.shuffling
    ui.same_line()
    if ui.button("reset", "Reset  (0)", "Back to the frames and the pose as loaded.", half):
        reset(state)


def sub(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def readout(ui: Ui, context: Context) -> None:
    """The latest result. It is greyed while the next is on its way."""
    if (focus := context.focus) is None:
        return
    scene, theme, state, experiment = (
        focus.scene,
        ui.theme,
        context.state,
        context.session.experiment,
    )
    trial, current = experiment.trial, experiment.is_current(state)
    if trial is None or not (trial.pose.regauges or trial.pose.rotates):
        ui.note("Output change", _CHANGE)
        waiting = "As loaded" if experiment.count else "Not tested yet"
        ui.text(waiting if current else "Running…", theme.muted, theme.title)
        ui.note(
            "Scramble the frames or rotate the mesh. The surface stays the same, so the answer "
            "should too. Press G to try."
            if current
            else "Its controls are run too. On a new machine, their kernels are compiled first."
        )
        return
    reading = trial.readings[0]
    name, why, colour = verdict(trial, scene.model, theme)
    ui.note("Output change" if current else "Output change in the last test", _CHANGE)
    ui.text(f"{reading.error:.1e}", colour if current else theme.muted, theme.figure, tip=_CHANGE)
    ui.text(name, colour if current else theme.muted)
    ui.note(why)
    changed, label = DISPLAYS[reading.task].changes(focus, trial)
    if trial.control is not None:
        tip = "Draw the same model with its transport switched off, in the same frames."
        state.show_control = ui.checkbox(
            "show_control", "Show the control", state.show_control, tip
        )
        return
    if not DISPLAYS[reading.task].marks_changes:
        ui.note(label.capitalize())
        return
    tip = "The drawn vertices whose part changed. Ticked, they are marked on the surface."
    if changed:
        state.show_flips = ui.checkbox("show_flips", label, state.show_flips, tip)
    else:
        ui.text(label, None if current else theme.muted, tip=tip)


def plots(ui: Ui, context: Context) -> None:
    if (scene := context.session.scene) is None:
        return
    theme, state, experiment = ui.theme, context.state, context.session.experiment
    for name, (label, tip) in _PLOTS.items():
        if ui.button(f"plot:{name}", label, tip, ui.px(92), chosen=state.plot == name):
            state.plot = "sweep" if name == "sweep" else "time"
        ui.same_line()
    sweeping = state.plot == "sweep"
    title = "Output change against the angle of all frames" if sweeping else "Output change by test"
    strip = ui.reserve(ui.width, ui.px(theme.row), _CHANGE)
    ui.write(strip.at(0.01, 0.5), title, theme.muted, theme.small)
    rows, ticks = _sweep(experiment, scene.model.order) if sweeping else _history(experiment)
    latest = {reading.role: reading for _, readings in rows for reading in readings}
    now = rows[-1][1] if rows and not sweeping else []
    _key(ui, list(latest.values()), now)
    series = []
    for role in reversed(latest):
        errors = [next((x.error for x in row if x.role == role), np.nan) for _, row in rows]
        series.append((theme.role(role), np.c_[[share for share, _ in rows], errors]))
    rect = ui.reserve(ui.width, ui.height - 1)
    log_plot(ui, rect, series, ticks)
    if not rows:
        hint = "Each test adds a point for this model, and one for a control that must fail."
        at, wrap = rect.at(0.52, 0.42), rect.width * 0.85
        ui.write(at, hint, theme.muted, theme.small, anchor=(0.5, 0.5), wrap=wrap)


Rows = list[tuple[float, list[Reading]]]


def _history(experiment: Experiment) -> tuple[Rows, dict[float, str]]:
    shown = len(experiment.history)
    last, first = min(max(shown, 11), HISTORY) - 1, experiment.count - shown + 1
    rows = [(place / last, readings) for place, readings in enumerate(experiment.history)]
    numbers = range(first, first + last + 1)
    return rows, {(n - first) / last: str(n) for n in numbers if n % (2 if last < 16 else 10) == 0}


def _sweep(experiment: Experiment, order: int) -> tuple[Rows, dict[float, str]]:
    every = order // 12 + 1
    ticks = {k / order: "" if k % every else f"{360 * k / order:.0f}°" for k in range(order + 1)}
    return [(angle / 360, readings) for angle, readings in experiment.sweep], ticks


def _key(ui: Ui, named: list[Reading], now: list[Reading]) -> None:
    """Each model's colour and name, and its change in the latest test."""
    theme, px = ui.theme, ui.px
    strip = ui.reserve(ui.width, px(theme.small + 1))
    x, roomy = strip.left + px(40), len(named) < 4
    for reading in named:
        kind, tip = ROLES[reading.role]
        label = ui.shorten(reading.name, px(110), theme.small)
        label += f" ({kind})" if kind == "control" and roomy else ""
        label += f"  {reading.error:.0e}" if reading in now else ""
        rect = Rect(x, strip.top, x + ui.measure(label, theme.small)[0] + px(14), strip.bottom)
        ui.dot((x + px(4), strip.centre[1]), px(4.5), theme.role(reading.role))
        ui.write((x + px(14), strip.centre[1]), label, size=theme.small)
        if imgui.IsItemHovered() and rect.holds(*imgui.GetMousePos()):
            flips = DISPLAYS[reading.task].describe(reading)
            ui.tooltip(f"{tip}\nIts last test: a change of {reading.error:.1e}; {flips}.")
        x = rect.right + px(14)
