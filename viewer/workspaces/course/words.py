"""A step's words, in the largest type at which they all fit their panel."""

from viewer.scene import Focus
from viewer.state.lesson import LessonState
from viewer.theme import Theme
from viewer.widgets import Ui, imgui
from viewer.workspaces.course import prose, questions
from viewer.workspaces.course.controls import CONTROLS
from viewer.workspaces.course.formulas import Numbers, with_wide_numbers
from viewer.workspaces.course.lessons import Step

LARGEST = 1.3
"""Over the theme's body type."""
_HEADING, _MARGIN = 24, 9
_fits: dict[tuple[Step, Theme, float, float], tuple[float, float]] = {}


def words(
    ui: Ui, own: LessonState, step: Step, focus: Focus | None, numbers: Numbers | None
) -> None:
    """`focus` is None until the step's scene is on screen."""
    theme, (size, spare) = ui.theme, _fit(ui, step)
    pause = min(spare / 4, ui.px(16))
    if step.why:
        _why(ui, step.why, size)
    _skip(pause)
    ui.text(step.title, size=theme.title)
    for paragraph in step.text.splitlines():
        prose.paragraph(ui, paragraph, theme.text, size)
    _skip(pause)
    ui.heading(_stage(own, step))
    prose.paragraph(ui, step.task, theme.muted if own.solved else theme.caution, size)
    if focus is not None:
        for name in step.controls:
            CONTROLS[name](ui, focus)
    if own.solved:
        _skip(pause / 2)
        prose.paragraph(ui, step.result, theme.good, size)
    elif step.is_question:
        _skip(pause / 2)
        check_button(ui, own)
        if said := questions.feedback(step, own, numbers):
            colour = theme.bad if said.startswith(questions.NOT_YET) else theme.text
            prose.paragraph(ui, said, colour, size)


def cue(ui: Ui, own: LessonState, step: Step, numbers: Numbers | None) -> None:
    """For a lecturer, who tells the rest: the task, or what has come of it."""
    theme, said = ui.theme, questions.feedback(step, own, numbers) if step.is_question else ""
    text, colour = (said, theme.bad) if said else (step.task, theme.caution)
    if own.solved:
        verdict = "Here is the answer. " if own.shown else "Right! "
        text, colour = verdict * step.is_question + step.result, theme.good
    sizes = LARGEST * theme.body, theme.body
    size = next((x for x in sizes if prose.height(ui, text, x, ui.width) <= ui.height), theme.small)
    prose.paragraph(ui, text, colour, size)


def check_button(ui: Ui, own: LessonState) -> None:
    if ui.button("check", "Check my answer", "Have it worked out (Enter).", primary=True):
        own.hand_in()


def _skip(pixels: float) -> None:
    imgui.SetCursorPosY(imgui.GetCursorPosY() + int(pixels))


def _stage(own: LessonState, step: Step) -> str:
    if not step.is_question:
        return "Try it  ·  done" if own.solved else "Try it"
    if own.solved:
        return "Question  ·  here is the answer" if own.shown else "Question  ·  right!"
    return "Question"


def _why_height(ui: Ui, text: str, size: float) -> float:
    return prose.height(ui, text, size, ui.width - 2 * ui.px(_MARGIN)) + ui.px(size + 2 * _MARGIN)


def _why(ui: Ui, text: str, size: float) -> None:
    theme, rect = ui.theme, ui.reserve(ui.width, _why_height(ui, text, size))
    inner = rect.inset(ui.px(_MARGIN), ui.px(_MARGIN - 3), ui.px(_MARGIN), 0)
    ui.box(rect, theme.control)
    ui.write(inner[:2], "Why we need this", theme.loaded_model, size, anchor=(0, 0))
    prose.write(ui, (inner.left, inner.top + ui.px(size + 5)), text, theme.text, size, inner.width)


def _height(ui: Ui, step: Step, size: float) -> float:
    """With the longest thing that can be said at the end, so that the type never jumps."""
    theme, px = ui.theme, ui.px

    def paragraph(text: str) -> float:
        return prose.height(ui, text, size, ui.width)

    rows = [ui.measure(step.title, theme.title, ui.width)[1], px(_HEADING), paragraph(step.task)]
    rows += map(paragraph, step.text.splitlines())
    rows += [px(theme.row + 6)] * len(step.controls)
    if step.why:
        rows.append(_why_height(ui, step.why, size))
    button = px(theme.row + 6 + theme.gap)
    hints = [button + paragraph(questions.NOT_YET + with_wide_numbers(x.say)) for x in step.hints]
    rows.append(max([paragraph(step.result), *hints]))
    return sum(rows) + px(theme.gap) * len(rows)


def _fit(ui: Ui, step: Step) -> tuple[float, float]:
    """The size of the type, and the height that it leaves over."""
    theme = ui.theme
    if (key := (step, theme, ui.width, ui.height)) not in _fits:
        size = LARGEST * theme.body
        while size > theme.small and _height(ui, step, size) > ui.height:
            size = max(size - 1, theme.small)
        _fits.clear()
        _fits[key] = size, max(ui.height - _height(ui, step, size), 0)
    return _fits[key]
