"""The frame at each sample, and one vector whose coordinates depend on it."""

from dataclasses import replace

import numpy as np

from viewer.scene import Focus, Picture, marks
from viewer.shell.views.base import View, degrees, pair, room_for_disc, vector_slider
from viewer.tasks import display
from viewer.widgets import DiscPlot, Ui


def picture(focus: Focus) -> Picture:
    result = marks.blank(focus)
    result.caption = "Each sample has its own frame, or gauge. None of them is the right one."
    marks.add_frames(result, focus, focus.state.frame_count)
    marks.add_axes(result, focus, focus.sample)
    marks.add_vector(result, focus)
    result.arrow_key.append(("a tangent vector v", focus.theme.vector))
    return result


def controls(ui: Ui, focus: Focus) -> None:
    state, total = focus.state, len(focus.scene.samples)
    angle = state.pose.sample_angle if state.pose.sample == focus.sample else 0.0
    tip = "Turn the selected sample's frame alone. The network is run again on the result."
    moved = ui.slider("frame", "Turn this frame", f"{angle:.0f}°", angle, (0, 360), 2, tip)
    if moved is not None:
        state.pose = replace(state.pose, sample=focus.sample, sample_angle=moved)
        state.shuffling = False
    vector_slider(ui, focus)
    count, tip = min(state.frame_count, total), "Draw fewer frames, evenly spread."
    span = min(32, total), total
    moved = ui.slider("frame count", "Frames drawn", f"{count:,}", count, span, 32, tip)
    if moved is not None:
        state.frame_count = int(moved)


def flat(ui: Ui, focus: Focus, size: float) -> None:
    theme, vector, turn = focus.theme, focus.vector, focus.angles[focus.sample]
    ui.heading("Tangent plane", "Held still while the frame turns. Drag in it to turn the vector.")
    plot = DiscPlot(ui, "disc", 1.15, size=size, turn=focus.turn_on_screen(focus.sample))
    if plot.held:
        focus.state.vector_angle = float(np.degrees(np.angle(plot.pointer) + turn) % 360)
    ui.line(plot.at(vector), plot.at(vector.real), theme.muted)
    ui.line(plot.at(vector), plot.at(1j * vector.imag), theme.muted)
    plot.axes()
    ui.line(plot.centre, plot.at(vector.real), theme.first_axis, 5)
    ui.line(plot.centre, plot.at(1j * vector.imag), theme.second_axis, 5)
    plot.arrow(vector, theme.vector, "v", 3.2)


def inspect(ui: Ui, focus: Focus) -> None:
    flat(ui, focus, room_for_disc(ui, 306))
    turn = degrees(focus.angles[focus.sample])
    ui.fact("Frame turned by", turn, "From the frame as loaded, seen from outside.")
    facts(ui, focus)
    display(focus).summary(ui, focus, 3)


def facts(ui: Ui, focus: Focus) -> None:
    theme, vector = focus.theme, focus.vector
    ui.heading("Changes with the frame")
    tip = "v = x e₁ + y e₂. Turning the frame by g turns these coordinates by −g."
    ui.fact("Coordinates of v", pair(vector), tip, theme.vector)
    ui.fact("Angle from e₁", degrees(float(np.angle(vector))), tip)
    ui.heading("Stays the same")
    x, y, z = focus.in_space(focus.sample, vector).round(2) + 0.0
    tip = "x e₁ + y e₂ along the file's own axes, worked out from the frame on screen."
    ui.fact("v in space", f"({x:.2f}, {y:.2f}, {z:.2f})", tip, theme.vector)


VIEW = View(
    "Gauges",
    "The frame at each sample. Turn one: a vector's coordinates change, and the vector stays.",
    "A surface has no common up, so each point picks its own axes.",
    "gauges",
    picture,
    controls,
    inspect,
    flat,
    facts,
)
