"""One step of a lesson as a page's data: its start, its solution, and what its controls reach."""

from copy import deepcopy
from dataclasses import replace

from viewer.state import State
from viewer.web import answers, shots
from viewer.web import charts as charts
from viewer.web.markup import joined
from viewer.web.maths import formula, prose
from viewer.web.pack import Json, Pack
from viewer.web.sheet import Sheet
from viewer.web.studio import Studio
from viewer.web.variants import Variants
from viewer.widgets import Ui
from viewer.workspaces.course import questions, workspace
from viewer.workspaces.course.controls import CONTROLS
from viewer.workspaces.course.exhibits import EXHIBITS
from viewer.workspaces.course.exhibits.base import WIDE
from viewer.workspaces.course.lessons import Step, within

_CLOSE = 1.3
"""A zoom at which a whole mesh no longer fits a page's figure."""


def is_wide(step: Step) -> bool:
    return EXHIBITS[step.exhibit].width == WIDE


def record(pack: Pack, studio: Studio, step: Step) -> Json:
    """The studio must have entered the step. It is left with the step's task done."""
    session = studio.session
    _take(pack, studio, step)
    start = deepcopy(session.state)
    session.state.lesson.solving = True
    _take(pack, studio, step)
    solved = deepcopy(session.state)
    solved.lesson.solved = True
    asks_place = step.is_question and not step.aims
    places = answers.places(studio, step, start, solved.lesson.clicks[0]) if asks_place else None
    if places:
        solved.lesson.clicks = [places.right]
        solved.lesson.hand_in()
    studio.settle()
    studio.workspace.flat(figure := Sheet(studio.context.theme), studio.focus)

    def controls(ui: Ui) -> None:
        if figure.controls:
            studio.workspace.flat(ui, studio.focus)
        for name in step.controls:
            CONTROLS[name](ui, studio.focus)
        if step.aims:
            answers.aim(ui, session.state, step, getattr(solved.lesson, step.aims))
        if places:
            places.choose(ui, session.state)

    variants = Variants(
        pack, studio, controls, lambda: _take(pack, studio, step), lambda x: x.name != "clear"
    )
    # Where the task is to click, the controls work on the solution's clicks.
    clicks = start.lesson.clicks if step.is_question else solved.lesson.clicks
    origin = replace(start, lesson=replace(start.lesson, clicks=clicks))
    variants.add(start, origin)
    solution = variants.add(solved, origin)
    session.state = solved
    return {
        "shots": variants.pieces(),
        "solution": solution,
        "camera": shots.camera(start.camera),
        "pins": places.pins if places else [],
    }


def _take(pack: Pack, studio: Studio, step: Step) -> Json:
    context, size = studio.context, (600, 470) if is_wide(step) else (340, 440)
    sheets = []

    def panels() -> None:
        workspace.numbers(context)
        sheets.append(Sheet(context.theme, size))
        studio.workspace.flat(sheets[-1], studio.focus)

    picture = studio.settle(panels)
    numbers, theme, own = workspace.numbers(context), context.theme, context.state.lesson
    done = numbers is not None and within(step.goal, numbers)
    shown = numbers if own.solved else workspace.concealed(step, numbers)
    shot = shots.shot(pack, studio.focus, picture)
    camera = context.state.camera
    if (picture.twin or camera.zoom > _CLOSE) and not any(camera.target):
        # The step's zoom suits the window's tall panes, so here it stands for a close fit.
        shot |= shots.close_fit(studio.focus, picture)
        shot["fit"]["reach"] *= camera.zoom
    return shot | {
        "panel": [pack.shared(row) for row in sheets[-1].html()],
        "equations": joined(*(formula(line, shown, theme) for line in step.equations)),
        "done": done,
        "feedback": "" if done else prose(_feedback(step, context.state, numbers), theme),
    }


def _feedback(step: Step, state: State, numbers: Json) -> str:
    if not step.is_question:
        return ""
    own = replace(state.lesson, checked=state.lesson.answer)
    return questions.feedback(step, own, numbers).replace(" on the surface", "")
