"""Answering a lesson's closing question on the surface, and what is said to the answer."""

import numpy as np

from viewer.scene import Focus, Lens
from viewer.scene.stage import Stage
from viewer.state.lesson import LessonState
from viewer.widgets import imgui
from viewer.workspaces.course.exhibits.base import click_on
from viewer.workspaces.course.formulas import Numbers, with_numbers
from viewer.workspaces.course.lessons import Step, within

REACH = 0.19
"""A drag that starts further than this from the selected point orbits the camera."""
NOT_YET = "Not yet. "


def take_pointer(step: Step, focus: Focus, stage: Stage, lens: Lens) -> bool:
    """Returns whether the left button has gone into an answer."""
    if step.aims is not None:
        return imgui.IsMouseDown(0) and _aim(step.aims, step.snap, focus, stage, lens)
    clicked = imgui.IsMouseReleased(0) and imgui.GetMouseDragDelta(0) == (0, 0)
    if step.is_question and clicked and (vertex := stage.pick(*imgui.GetMousePos())) is not None:
        click_on(focus, vertex)
        return True
    return False


def _aim(field: str, snap: float, focus: Focus, stage: Stage, lens: Lens) -> bool:
    """Point an angle of the `LessonState` at the pointer, if the drag began near the selection."""
    centre, axes = focus.scene.positions[focus.sample], focus.scene.frames[focus.sample, :2]
    origin, *tips = lens.project(stage.to_world(np.vstack([centre, centre + 0.01 * axes])))
    to_plane = 0.01 * np.linalg.pinv(np.transpose(tips - origin))
    if np.linalg.norm(to_plane @ (tuple(imgui.GetIO().MouseClickedPos[0]) - origin)) > REACH:
        return False
    x, y = to_plane @ (imgui.GetMousePos() - origin)
    angle = round(np.degrees(np.arctan2(y, x)) / snap) * snap % 360
    setattr(focus.state.lesson, field, float(angle))
    return True


def feedback(step: Step, own: LessonState, numbers: Numbers | None) -> str:
    """To an answer that has not solved the question."""
    if not own.handed_in:
        return ""
    if (step.aims == "guess" and own.guess is None) or (step.clicks and not own.clicks):
        return "First give your answer on the surface."
    if numbers is None:
        return "Checking…"
    hint = next(hint for hint in step.hints if within(hint.when, numbers))
    return NOT_YET + with_numbers(hint.say, numbers)
