"""The course: words on the left, a figure on the right, and live equations below."""

from copy import deepcopy
from dataclasses import replace
from functools import lru_cache

import numpy as np

from get_core._support.errors import InputError
from viewer.experiment import Experiment, Findings
from viewer.scene import Focus, Lens, Picture, marks
from viewer.shell.context import Context
from viewer.shell.workspace import Workspace
from viewer.state import State
from viewer.state.lesson import LessonState
from viewer.widgets import Rect, Ui
from viewer.widgets.equation import equations
from viewer.workspaces.course import guide, navigation, questions, words
from viewer.workspaces.course.exhibits import EXHIBITS
from viewer.workspaces.course.formulas import Numbers, fill
from viewer.workspaces.course.lessons import Step, lessons, within


def _turn(focus: Focus) -> Focus:
    """With the lesson's own turn of the selected frame."""
    angles = focus.angles.copy()
    angles[focus.sample] += np.radians(focus.state.lesson.turn)
    turned = Focus(focus.session, focus.scene, angles, focus.theme)
    turned.on_skin, turned.channel = True, focus.state.lesson.channel
    return turned


_turned = lru_cache(maxsize=1)(_turn)


@lru_cache(maxsize=1)
def _measure(step: Step, focus: Focus) -> Numbers | None:
    return EXHIBITS[step.exhibit].numbers(focus)


def _staged(context: Context, step: Step) -> Focus | None:
    focus = context.focus
    if (
        focus is None
        or not context.state.lesson.placed
        or not navigation.is_staged(step, focus.scene)
    ):
        return None
    return _turned(focus)


def numbers(context: Context) -> Numbers | None:
    """What the step on screen has measured, or None while that is on its way."""
    step = navigation.current(context.state)
    focus = _staged(context, step) if step else None
    return _measure(step, focus) if focus else None


def _judge(own: LessonState, step: Step, measured: Numbers) -> None:
    """A task counts as soon as it is done, and an answer only once it is handed in."""
    if within(step.goal, measured) and (not step.is_question or own.handed_in):
        own.solved = True
        if (key := f"{own.name}:{own.step}") not in own.done:
            own.done = [*own.done, key]


def _solve(step: Step, focus: Focus) -> None:
    own, solve = focus.state.lesson, EXHIBITS[step.exhibit].solve
    if solve is None or solve(focus):
        navigation.apply(step.solution, focus.state, focus.scene)
        own.solving, own.shown = False, not own.solved or own.shown
        own.hand_in()


def _exhibit(ui: Ui, context: Context, step: Step, area: Rect) -> Rect:
    theme, own, exhibit = ui.theme, context.state.lesson, EXHIBITS[step.exhibit]
    focus, measured = _staged(context, step), numbers(context)
    if measured is not None:
        _judge(own, step, measured)
    if not own.solved:
        measured = {**(measured or {}), **dict.fromkeys(step.hidden, r"\text{?}")}
    width = exhibit.width * area.width
    right = round(area.right - max(width, ui.px(theme.inspector)))
    low = round(area.bottom - min(ui.px(0.8 * theme.readout), 0.2 * area.height))
    with ui.panel("figure", Rect(right, 0, area.right, low)):
        if focus is not None:
            exhibit.figure(ui, focus)
        elif not context.session.busy:
            ui.note(f"This step needs {step.mesh} and {step.model}. Start again opens them.")
    with ui.panel("equations", area._replace(top=low)):
        rect = ui.reserve(ui.width, ui.height - 1)
        ui.box(rect, theme.well)
        lines = [fill(line, measured, theme) for line in step.equations]
        equations(ui, lines, rect.inset(*(ui.px(n) for n in (10, 3, 10, 3))))
    return Rect(area.left, 0, right, low)


class Course(Workspace):
    title = "Course"
    tip = "Learn gauge equivariance in eleven lessons, on the real model."
    shows_notices = False
    fills = False
    takes_arrow_keys = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._outside: State | None = None
        """What was on screen when the person came here."""
        self._inside: State | None = None
        """The step that the person left."""
        self._findings: Findings | None = None
        """Of the person's own tests."""

    def take_out(self) -> None:
        state, session = self.context.state, self.context.session
        self._outside, self._findings = deepcopy(state), session.experiment.set_aside(session.scene)
        session.experiment = Experiment(session.worker)
        if self._inside is not None:
            navigation.resume(state, self._inside)

    def put_away(self) -> None:
        state, session = self.context.state, self.context.session
        self._inside = deepcopy(state) if navigation.current(state) else None
        navigation.leave(state, self._outside)
        session.experiment = Experiment(session.worker)
        if self._findings is not None:
            session.experiment.hand_back(self._findings)
        self._outside = self._findings = None

    @property
    def channel(self) -> str:
        return self.context.state.lesson.channel

    @property
    def runs_tests(self) -> bool:  # type: ignore[override]
        """Most steps turn frames without the network, and so never wait for it."""
        step = navigation.current(self.context.state)
        return step is not None and EXHIBITS[step.exhibit].runs_tests

    @property
    def selects(self) -> bool:  # type: ignore[override]
        step = navigation.current(self.context.state)
        return step is None or step.aims is None

    def pointer(self, ui: Ui, focus: Focus, lens: Lens) -> bool:
        step = navigation.current(focus.state)
        return step is not None and questions.take_pointer(step, focus, self.context.stage, lens)

    def panels(self, ui: Ui, window: Rect) -> Rect:
        theme, px, context, state = ui.theme, ui.px, self.context, self.context.state
        step = navigation.current(state)
        left = round(min(px(1.4 * theme.sidebar), 0.33 * window.width))
        foot = round(window.bottom - px(2 * theme.row + 2 * theme.padding + 2 * theme.gap))
        viewport = window._replace(left=left)
        # The panels that can change the step come last, so that a frame shows one step only.
        if step is not None:
            viewport = _exhibit(ui, context, step, viewport)
        tabs = round(px(theme.switcher))
        ui.box(Rect(0, 0, left, tabs), theme.panel, square=True)
        ui.box(Rect(0, tabs - 1, left, tabs), theme.rule, square=True)
        with ui.panel("guide", Rect(0, tabs, left, foot), slim=True):
            if step is None:
                guide.contents(ui, state)
            else:
                focus, measured, own = _staged(context, step), numbers(context), state.lesson
                guide.progress(ui, state, step)
                words.words(ui, own, step, focus, measured)
        with ui.panel("footer", Rect(0, foot, left, window.bottom)):
            guide.footer(ui, state, step)
        guide.keys(state)
        return viewport

    def picture(self, focus: Focus) -> Picture:
        """This is also where a step takes up its scene and its clicks."""
        state, step = focus.state, navigation.current(focus.state)
        if step is None:
            result = marks.blank(focus)
            result.caption = "Every point has its own frame. How can a network not care which?"
            marks.add_frames(result, focus, 2 * marks.OVERLAY_FRAMES)
            return result
        if state.model == focus.scene.source.model == step.former_model:
            state.model = step.model
        if not navigation.is_staged(step, focus.scene):
            # The camera is still the last step's, and one set for a pair would crop a single body.
            last = self.context.stage.picture
            return replace(marks.blank(focus), twin=last and last.twin and marks.blank(focus))
        if not state.lesson.placed:
            self.context.easing.fly(state, navigation.place(state, step, focus.scene))
        if state.lesson.solving:
            _solve(step, _turn(focus))
        navigation.collect_click(state, step)
        return EXHIBITS[step.exhibit].picture(_turned(focus))

    def hint(self) -> str:
        """Lessons bring their own meshes, which already stand upright."""
        step, click = navigation.current(self.context.state), "Drag to orbit"
        if step is not None and step.aims:
            click = "Drag near the point to aim"
        elif step is not None and step.is_question:
            click = "Click to answer  ·  drag to orbit"
        elif step is not None and (step.clicks or step.at is not None):
            click = f"Click to {'add a point' if step.clicks else 'select'}  ·  drag to orbit"
        return f"{click}\nScroll to zoom  ·  ? for keys"

    @staticmethod
    def check(state: State) -> None:
        if (lesson := state.lesson.name) is not None:
            if lesson not in lessons():
                raise InputError(f"there is no lesson {lesson!r}")
            if not 0 <= state.lesson.step < len(lessons()[lesson].steps):
                raise InputError(f"the lesson {lesson} has no step {state.lesson.step}")
