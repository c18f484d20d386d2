"""A point's position along the room's axes, and along its own frame."""

from functools import partial

import numpy as np

from viewer.scene import Dots, Focus, Picture, marks
from viewer.tasks.fields import in_space
from viewer.widgets import Rect, Scale, Ui
from viewer.workspaces.course.exhibits.base import Exhibit, add_click, click_on, clicked, relative
from viewer.workspaces.course.formulas import Numbers

RAW = Scale("Raw input y", "diverging", -0.7, 0.7, tip="Height in the room.")
LOCAL = Scale("Local input r · n", "diverging", -0.3, 0.3, tip="Position along the normal.")


def _inputs(focus: Focus, posed: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Raw and local coordinates of every sample, both from the rotated positions and frames."""
    frames, positions = focus.scene.frames, focus.scene.positions
    if posed:
        frames = np.stack([focus.axes.real, focus.axes.imag, frames[:, 2]], axis=1)
        rotation = focus.state.pose.matrix()
        frames, positions = frames @ rotation.T, positions @ rotation.T
    return positions, np.einsum("pij,pj->pi", frames, positions)


def numbers(focus: Focus) -> Numbers:
    (raw, local), (first_raw, first_local) = _inputs(focus), _inputs(focus, posed=False)
    return {
        **dict(zip("xyzabc", [*raw[focus.sample], *local[focus.sample]], strict=True)),
        "angle": float(np.linalg.norm(focus.state.pose.rotation)),
        "raw_change": relative(raw, first_raw),
        "local_change": relative(local, first_local),
    }


def picture(local: bool, focus: Focus) -> Picture:
    result, inputs = marks.blank(focus), _inputs(focus)
    scale = result.scale = LOCAL if local else RAW
    result.colours = scale(focus.scene.lift @ (inputs[1][:, 2] if local else inputs[0][:, 1]))
    result.marks["selected"] = Dots(focus.above(focus.sample)[None], focus.theme.vector, 0.014)
    result.key.append(("the point p, at r", focus.theme.vector))
    if local:
        marks.add_axes(result, focus, focus.sample)
        point, normal = focus.above(focus.sample)[None], focus.scene.frames[[focus.sample], 2]
        colour = focus.theme.path
        result.marks["n"] = in_space(point, marks.AXIS_LENGTH * normal, colour, 0.003, None)
        result.arrow_key.append(("normal n", colour))
    return result


def figure(local: bool, ui: Ui, focus: Focus) -> None:
    theme, reach = ui.theme, focus.scene.radius
    groups = [
        ("Along the room's axes", {"x": theme.vector, "y": theme.vector, "z": theme.vector}),
        (
            "Along its own frame",
            {"e₁": theme.first_axis, "e₂": theme.second_axis, "n": theme.path},
        ),
    ][: 1 + local]
    both = zip(groups, _inputs(focus), _inputs(focus, posed=False), strict=False)
    for (title, axes), now, before in both:
        ui.heading(f"{title} (tick: upright)")
        for axis, (name, colour) in enumerate(axes.items()):
            value, first = now[focus.sample, axis], before[focus.sample, axis]
            rect = ui.reserve(ui.width, ui.px(theme.row), "From the centroid to the point p.")
            track = rect.inset(ui.px(28), ui.px(3), ui.px(58), ui.px(3))
            ui.box(track, theme.well)
            low, high = sorted([0.5, 0.5 + value / reach / 2])
            ui.box(Rect(*track.at(low, 0), *track.at(high, 1)), colour, square=True)
            tick = 0.5 + first / reach / 2
            ui.line(track.at(tick, -0.1), track.at(tick, 1.1), theme.text, 2)
            ui.write(rect.at(0, 0.5), name, colour)
            ui.write(rect.at(1, 0.5), f"{value:.3f}", anchor=(1, 0.5))


def _heights(focus: Focus) -> np.ndarray:
    """Of all drawn vertices, as the body lies now."""
    return focus.scene.vertices @ focus.state.pose.matrix()[1]


def lookalike_numbers(focus: Focus) -> Numbers:
    scene, found = focus.scene, {"wanted": focus.scene.positions[focus.sample, 1]}
    if clicks := clicked(focus):
        height = _heights(focus)[clicks[-1]]
        gap = np.linalg.norm(scene.vertices[clicks[-1]] - scene.positions[focus.sample])
        found |= {"height": height, "off": height - found["wanted"], "gap": gap}
    return found


def lookalike_picture(focus: Focus) -> Picture:
    if focus.state.lesson.solved:
        result = picture(False, focus)
    else:
        result, colour = marks.blank(focus), focus.theme.ink
        result.marks["selected"] = Dots(focus.above(focus.sample)[None], colour, 0.014)
        result.key.append(("the point p", colour))
    add_click(result, focus)
    return result


def find_lookalike(focus: Focus) -> bool:
    """Of those at the right height, the foremost."""
    scene = focus.scene
    gaps = np.abs(_heights(focus) - scene.positions[focus.sample, 1])
    click_on(focus, int((gaps - 0.2 * scene.vertices @ focus.state.pose.matrix()[2]).argmin()))
    return True


EXHIBITS = {
    "lookalike": Exhibit(
        lookalike_numbers, lookalike_picture, partial(figure, True), solve=find_lookalike
    ),
    **{
        name: Exhibit(numbers, partial(picture, local), partial(figure, local))
        for name, local in (("raw inputs", False), ("local inputs", True))
    },
}
