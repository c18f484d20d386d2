"""This workspace's command-line options. Imports nothing heavy."""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

from get_core._support.errors import InputError
from viewer.state import State
from viewer.workspaces.course.lessons import find, lessons


class _ListLessons(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        for lesson in lessons().values():
            print(f"{lesson.name:<10} {lesson.title} (steps 0 to {len(lesson.steps) - 1})")
        parser.exit()


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the course").add_argument
    add(
        "--lesson",
        metavar="NAME[,NAME]",
        help="open a lesson or a talk of several, on MESH if given",
    )
    add("--step", type=int, metavar="K", help="the lesson's step, counted from 0")
    add("--list-lessons", action=_ListLessons, nargs=0, help="print the lessons and exit")


def apply(options: Namespace, state: State) -> None:
    from viewer.workspaces.course.navigation import enter

    if options.lesson is not None:
        names = list(dict.fromkeys(name.strip() for name in options.lesson.split(",")))
        for name in names:
            find(name, 0)
        if len(names) > 1:
            state.lesson.talk = names
        if options.mesh != "body" and not options.mesh.lower().endswith(".json"):
            state.lesson.own_mesh_path = options.mesh
        enter(state, names[0], options.step or 0)
        state.choose_camera = False
        # Nobody is there to do the task.
        state.lesson.solving = bool(options.screenshot or options.figure)
    elif options.step is not None:
        raise InputError("--step needs --lesson NAME; --list-lessons prints the names")
