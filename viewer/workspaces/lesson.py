"""The course: words on the left, a figure on the right, and live equations below."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from viewer import marks
from viewer.focus import Focus
from viewer.layout import Rect
from viewer.lessons import guide, navigation
from viewer.lessons.course import Step
from viewer.lessons.exhibits import EXHIBITS
from viewer.lessons.formulas import Numbers, fill
from viewer.picture import Picture
from viewer.widgets import Ui
from viewer.widgets.equation import equations
from viewer.workspaces.base import Workspace

if TYPE_CHECKING:
    from viewer.app import App


@lru_cache(maxsize=1)
def _turned(focus: Focus) -> Focus:
    """With the lesson's own turn of the selected frame."""
    angles = focus.angles.copy()
    angles[focus.sample] += np.radians(focus.state.lesson.turn)
    return Focus(focus.session, focus.scene, angles, focus.theme)


@lru_cache(maxsize=1)
def _measure(step: Step, focus: Focus) -> Numbers | None:
    return EXHIBITS[step.exhibit].numbers(focus)


def _staged(app: "App", step: Step) -> Focus | None:
    focus = app.focus
    if focus is None or not app.state.lesson.placed or not navigation.is_staged(step, focus.scene):
        return None
    return _turned(focus)


def numbers(app: "App") -> Numbers | None:
    """What the step on screen has measured, or None while that is on its way."""
    step = navigation.current(app.state)
    focus = _staged(app, step) if step else None
    return _measure(step, focus) if focus else None


def panels(ui: Ui, app: "App", window: Rect) -> Rect:
    theme, px, state = ui.theme, ui.px, app.state
    step = navigation.current(state)
    left = round(min(px(1.4 * theme.sidebar), 0.33 * window.width))
    foot = round(window.bottom - px(2 * theme.row + 2 * theme.padding + 2 * theme.gap))
    viewport = window._replace(left=left)
    # The panels that can change the step come last, so that a frame shows one step only.
    if step is not None:
        viewport = _exhibit(ui, app, step, viewport)
    with ui.panel("guide", Rect(0, 0, left, foot)):
        if step is None:
            guide.contents(ui, state)
        else:
            guide.words(ui, state, step, _staged(app, step))
    with ui.panel("footer", Rect(0, foot, left, window.bottom)):
        guide.footer(ui, state, step)
    guide.keys(state)
    return viewport


def _exhibit(ui: Ui, app: "App", step: Step, area: Rect) -> Rect:
    theme, own, exhibit = ui.theme, app.state.lesson, EXHIBITS[step.exhibit]
    focus, measured = _staged(app, step), numbers(app)
    if measured is not None and (key := f"{own.name}:{own.step}") not in own.done:
        ranges = step.goal.items()
        if all(low <= float(measured.get(name, "nan")) <= high for name, (low, high) in ranges):
            own.done = [*own.done, key]
    width = (0.62 if exhibit.wide else 0.39) * area.width
    right = round(area.right - max(width, ui.px(theme.inspector)))
    low = round(area.bottom - min(ui.px(0.8 * theme.readout), 0.2 * area.height))
    with ui.panel("figure", Rect(right, 0, area.right, low)):
        if focus is not None:
            exhibit.figure(ui, focus)
        elif not app.session.busy:
            ui.note(f"This step needs {step.mesh} and {step.model}. Start again opens them.")
    with ui.panel("equations", area._replace(top=low)):
        rect = ui.reserve(ui.width, ui.height - 1)
        ui.box(rect, theme.well)
        lines = [fill(line, measured, theme) for line in step.equations]
        equations(ui, lines, rect.inset(*(ui.px(n) for n in (10, 3, 10, 3))))
    return Rect(area.left, 0, right, low)


def picture(app: "App", focus: Focus) -> Picture:
    """Called on every change, so this is also where a step takes up its scene and its clicks."""
    state, step = app.state, navigation.current(app.state)
    if step is None:
        result = marks.blank(focus)
        result.caption = "Every point has its own frame. How can a network not care which?"
        marks.add_frames(result, focus, 2 * marks.OVERLAY_FRAMES)
        return result
    if not navigation.is_staged(step, focus.scene):
        return marks.blank(focus)
    if not state.lesson.placed:
        app.motion.fly(state, navigation.place(state, step, focus.scene))
    if state.lesson.solving:
        state.lesson.solving = False
        navigation.apply(step.solution, state, focus.scene)
    navigation.collect_click(state, step)
    return EXHIBITS[step.exhibit].picture(_turned(focus))


WORKSPACE = Workspace("Course", panels, picture)
