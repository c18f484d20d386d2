"""This workspace's command-line options. Imports nothing heavy."""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

from get_core._support.errors import InputError
from viewer.state import State
from viewer.workspaces.course.lessons import lessons


class _ListLessons(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        for lesson in lessons().values():
            print(f"{lesson.name:<10} {lesson.title} (steps 0 to {len(lesson.steps) - 1})")
        parser.exit()


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the course").add_argument
    add("--lesson", metavar="NAME", help="open a lesson, which chooses its own mesh and model")
    add("--step", type=int, metavar="K", help="the lesson's step, counted from 0")
    add("--list-lessons", action=_ListLessons, nargs=0, help="print the lessons and exit")


def apply(options: Namespace, state: State) -> None:
    from viewer.workspaces.course.navigation import enter

    if options.lesson is not None:
        enter(state, options.lesson, options.step or 0)
        # Nobody is there to do the task.
        state.lesson.solving = options.screenshot is not None
    elif options.step is not None:
        raise InputError("--step needs --lesson NAME; --list-lessons prints the names")
