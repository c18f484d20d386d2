"""The course as one scrolling page, made from the lessons themselves."""

from get_core._support.progress import Progress, silent
from viewer.session import Session
from viewer.theme import Theme
from viewer.web import steps
from viewer.web.document import Page, document
from viewer.web.markup import Markup, joined, tag
from viewer.web.maths import font_face, formula, prose
from viewer.web.pack import Pack
from viewer.web.studio import Studio
from viewer.workspaces.course import navigation
from viewer.workspaces.course.lessons import Lesson, Step, lessons
from viewer.workspaces.course.workspace import Course

TITLE = "Gauge equivariance, step by step"
_LEAD = "Every point has its own frame. How can a network not care which?"
_HOW = (
    "Drag a figure to turn it, and work the controls beside it. Every picture and number comes "
    "from a real computation, made when this page was written. The page itself runs no network."
)
_CREDIT = (
    "The network is the Gauge Equivariant Transformer of He, Dong, Wang, Tao and Lin "
    "(NeurIPS 2021). Equations are set in Latin Modern Math, under the GUST Font License."
)


def article(session: Session, progress: Progress = silent) -> Page:
    """All lessons, or else the talk or the one lesson that the session's state names."""
    own = session.state.lesson
    chosen = [lessons()[x] for x in own.talk or ([own.name] if own.name else lessons())]
    studio, pack, recorded = Studio(session, Course), Pack(), {}
    every = [(lesson, number) for lesson in chosen for number in range(len(lesson.steps))]
    for count, (lesson, number) in enumerate(every):
        progress("Recording the lessons", count / len(every))
        navigation.enter(session.state, lesson.name, number)
        recorded[_name(lesson, number)] = pack.later(
            steps.record(pack, studio, lesson.steps[number])
        )
    theme = studio.context.theme
    contents = [
        tag("li", tag("a", x.title, href=f"#{x.name}"), tag("span", x.summary), value=x.number)
        for x in chosen
    ]
    body = joined(
        tag("header", tag("h1", TITLE), tag("p.lead", _LEAD), tag("p", _HOW), tag("ol", *contents)),
        *(_lesson(lesson, theme) for lesson in chosen),
        tag("footer", _CREDIT),
    )
    return document("article", TITLE, body, theme, pack, recorded, font_face())


def _name(lesson: Lesson, number: int) -> str:
    return f"{lesson.name}-{number}"


def _lesson(lesson: Lesson, theme: Theme) -> Markup:
    heading = tag("h2", tag("span", f"Lesson {lesson.number}"), lesson.title)
    why = tag("p.why", tag("b", "Why we need this"), prose(lesson.steps[0].why, theme))
    parts = (_step(_name(lesson, number), x, theme) for number, x in enumerate(lesson.steps))
    return tag("article", heading, why, *parts, id=lesson.name)


def _step(name: str, step: Step, theme: Theme) -> Markup:
    buttons = [tag("button.check.primary", "Check my answer")] * step.is_question
    buttons += [tag("button.show", "Show me"), tag("button.again", "Start again")]
    words = [
        tag("h3", tag("a", step.title, href=f"#{name}")),
        *(tag("p", prose(paragraph, theme)) for paragraph in step.text.splitlines()),
        tag("p.heading", "Question" if step.is_question else "Try it"),
        tag("p.task", prose(step.task, theme), tag("span", _on_a_page(step))),
    ]
    task = [
        tag("div.controls"),
        tag("div.buttons", *buttons),
        tag("p.feedback", aria_live="polite"),
        tag("p.result", prose(step.result, theme), hidden="hidden"),
    ]
    symbols = [
        tag("p", formula(x.shown, None, theme, "inline"), tag("span", prose(x.meaning, theme)))
        for x in step.symbols
    ]
    figure = tag(
        "div.exhibit.wide" if steps.is_wide(step) else "div.exhibit",
        tag("div.surface"),
        tag("div.panel"),
    )
    glossary = [tag("details", tag("summary", "The symbols"), *symbols)] if symbols else []
    shown = tag("figure", figure, tag("div.equations"))
    return tag(
        "section", tag("div.words", *words), shown, tag("div.doing", *task, *glossary), id=name
    )


def _on_a_page(step: Step) -> str:
    """What stands in for the window's clicks and drags."""
    if step.aims or "signals" in step.solution:
        return "On this page, the slider does the dragging."
    if step.is_question:
        return "On this page, choose one of the lettered places."
    if not step.controls or step.solution.keys() & {"clicks", "select", "neighbour"}:
        return "On this page, Show me does that for you."
    return ""
