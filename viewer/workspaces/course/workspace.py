"""The course: words on the left, a figure on the right, and live equations below."""

from copy import deepcopy
from dataclasses import replace
from functools import lru_cache

import numpy as np

from get_core._support.errors import InputError
from viewer.experiment import Experiment, Findings
from viewer.results.front import home_camera
from viewer.scene import Focus, Lens, Picture, marks
from viewer.shell.context import Context
from viewer.shell.workspace import Workspace
from viewer.state import State
from viewer.state.lesson import LessonState
from viewer.widgets import Rect, Ui
from viewer.widgets.equation import equations
from viewer.workspaces.course import guide, navigation, prose, questions, words
from viewer.workspaces.course.controls import CONTROLS
from viewer.workspaces.course.exhibits import EXHIBITS
from viewer.workspaces.course.exhibits.base import WIDE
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
        or not navigation.is_staged(context.state, step, focus.scene)
    ):
        return None
    return _turned(focus)


def numbers(context: Context) -> Numbers | None:
    """What the step on screen has measured, or None while that is on its way."""
    step = navigation.current(context.state)
    focus = _staged(context, step) if step else None
    return _measure(step, focus) if focus else None


def concealed(step: Step, measured: Numbers | None) -> Numbers:
    return {**(measured or {}), **dict.fromkeys(step.hidden, r"\text{?}")}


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


def _exhibit(ui: Ui, context: Context, step: Step, figure: Rect, foot: Rect) -> None:
    """The figure, and the equations in the `foot`."""
    theme, own = ui.theme, context.state.lesson
    focus, measured = _staged(context, step), numbers(context)
    if measured is not None:
        _judge(own, step, measured)
    if not own.solved:
        measured = concealed(step, measured)
    with ui.panel("figure", figure):
        if focus is not None:
            EXHIBITS[step.exhibit].figure(ui, focus)
        elif not context.session.busy:
            ui.note(f"This step needs its own mesh and {step.model}. Start again opens them.")
    with ui.panel("equations", foot, slim=True):
        rect = ui.reserve(ui.width, ui.height - 1)
        ui.box(rect, theme.well)
        lines = [fill(line, measured, theme) for line in step.equations]
        equations(ui, lines, rect.inset(*(ui.px(n) for n in (10, 3, 10, 3))))
        prose.explain(ui, rect, step.symbols, above=True)


def _foot_height(ui: Ui) -> float:
    return ui.px(2 * (ui.theme.row + ui.theme.padding + ui.theme.gap))


def _for_reading(ui: Ui, context: Context, step: Step | None, window: Rect) -> Rect:
    """The panels that can change the step come last, so that a frame shows one step only."""
    theme, px, state = ui.theme, ui.px, context.state
    left = round(min(px(1.4 * theme.sidebar), 0.33 * window.width))
    foot, tabs = round(window.bottom - _foot_height(ui)), round(px(theme.switcher))
    room = window._replace(left=left)
    if step is not None:
        width = max(EXHIBITS[step.exhibit].width * room.width, px(theme.inspector))
        right = round(room.right - width)
        low = round(room.bottom - min(px(0.8 * theme.readout), 0.2 * room.height))
        _exhibit(ui, context, step, Rect(right, 0, room.right, low), room._replace(top=low))
        room = Rect(left, 0, right, low)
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
    return room


def _for_presenting(ui: Ui, context: Context, step: Step, window: Rect) -> Rect:
    """The lecturer tells the story, so the scene gets the room of its paragraphs."""
    theme, px, state = ui.theme, ui.px, context.state
    wide = EXHIBITS[step.exhibit].width == WIDE
    right = round(window.right - max(px(theme.inspector), 0.4 * window.width * wide))
    left, tabs, top = (round(px(x)) for x in (theme.sidebar, theme.switcher, 2 * theme.switcher))
    low, rows = round(window.bottom - _foot_height(ui)), len(step.controls) + step.is_question
    split = round(px(rows * (theme.row + 6 + theme.gap) + 8 * bool(rows)))
    figure = Rect(right, split, window.right, low)
    _exhibit(ui, context, step, figure, Rect(0, low, right, window.bottom))
    if rows:
        with ui.panel("controls", Rect(right, 0, window.right, split), slim=True):
            for name in step.controls if (focus := _staged(context, step)) else ():
                assert focus is not None
                CONTROLS[name](ui, focus)
            if step.is_question and not state.lesson.solved:
                words.check_button(ui, state.lesson)
    with ui.panel("cue", Rect(left, 0, right, top), slim=True):
        words.cue(ui, state.lesson, step, numbers(context))
    with ui.panel("title", Rect(0, tabs, left, top), slim=True):
        ui.write((title := ui.reserve(ui.width, ui.height - 1)).at(0, 0.5), step.title)
        prose.tell(ui, title, [step.why, *step.text.splitlines()])
    with ui.panel("footer", Rect(right, low, window.right, window.bottom)):
        guide.footer(ui, state, step)
    return Rect(0, top, right, low)


class Course(Workspace):
    title = "Course"
    tip = "Learn gauge equivariance in twelve lessons, on the real model."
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
        self._meshes_opened = context.session.meshes_opened
        own = context.state.lesson
        own.done = list(dict.fromkeys(context.memory.get("course") + own.done))

    def update(self) -> None:
        context, state = self.context, self.context.state
        if context.wanted_lesson is not None:
            navigation.enter(state, context.wanted_lesson, 0)
            context.wanted_lesson = None
        if self._meshes_opened != context.session.meshes_opened:
            self._meshes_opened = context.session.meshes_opened
            navigation.use_mesh(state, state.mesh)
        context.memory.set("course", state.lesson.done)

    def take_out(self) -> None:
        state, session = self.context.state, self.context.session
        self._meshes_opened = session.meshes_opened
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
        context, step = self.context, navigation.current(self.context.state)
        if step is not None and context.state.present:
            room = _for_presenting(ui, context, step, window)
        else:
            room = _for_reading(ui, context, step, window)
        guide.keys(context.state)
        return room

    def picture(self, focus: Focus) -> Picture:
        """This is also where a step takes up its scene and its clicks."""
        state, step = focus.state, navigation.current(focus.state)
        if step is None:
            if not state.lesson.framed and focus.scene.source.mesh == state.mesh:
                state.lesson.framed, state.camera = True, home_camera(focus.scene, state.camera.up)
            result = marks.blank(focus)
            result.caption = "Every point has its own frame. How can a network not care which?"
            marks.add_frames(result, focus, 2 * marks.OVERLAY_FRAMES)
            return result
        if state.model == focus.scene.source.model == step.former_model:
            state.model = step.model
        if not navigation.is_staged(state, step, focus.scene):
            # The camera is still the last step's, and one set for a pair would crop a single body.
            last = self.context.stage.picture
            return replace(marks.blank(focus), twin=last and last.twin and marks.blank(focus))
        if not state.lesson.placed:
            self.context.easing.fly(state, navigation.place(state, step, focus.scene))
        if state.lesson.solving:
            _solve(step, _turn(focus))
        navigation.collect_click(state, step)
        result = EXHIBITS[step.exhibit].picture(_turned(focus))
        if step.only and state.lesson.own_mesh_path not in (None, step.mesh):
            result.caption += f" This step keeps to the {step.mesh}, as {step.only}."
        result.caption = result.caption.strip()
        return result

    def flat(self, ui: Ui, focus: Focus) -> None:
        if (step := navigation.current(focus.state)) and (staged := _staged(self.context, step)):
            EXHIBITS[step.exhibit].figure(ui, staged)

    def hint(self) -> str:
        step, click = navigation.current(self.context.state), "Drag to orbit"
        if step is not None and step.aims:
            click = "Drag near the point to aim"
        elif step is not None and step.is_question:
            click = "Click to answer  ·  drag to orbit"
        elif step is not None and (step.clicks or step.at is not None):
            click = f"Click to {'add a point' if step.clicks else 'select'}  ·  drag to orbit"
        return click

    @staticmethod
    def check(state: State) -> None:
        if unknown := [name for name in state.lesson.talk if name not in lessons()]:
            raise InputError(f"there is no lesson {unknown[0]!r}")
        if (lesson := state.lesson.name) is not None:
            if lesson not in lessons():
                raise InputError(f"there is no lesson {lesson!r}")
            if not 0 <= state.lesson.step < len(lessons()[lesson].steps):
                raise InputError(f"the lesson {lesson} has no step {state.lesson.step}")
