"""The list of workspaces, and which of them wait for the network."""

from viewer.shell.workspace import Workspace
from viewer.state import State
from viewer.workspaces.course.workspace import Course
from viewer.workspaces.debug.workspace import Debug
from viewer.workspaces.explore.workspace import Explore
from viewer.workspaces.label.workspace import Label

WORKSPACES: dict[str, type[Workspace]] = {
    "explore": Explore,
    "label": Label,
    "debug": Debug,
    "lesson": Course,
}

GEOMETRY_LESSONS = (None, "comb", "gauges", "logmap", "transport", "fields", "kernels")
"""These show nothing of the network's output, and so do not wait for it. None is their list."""


def needs_network(state: State) -> bool:
    return state.workspace != "lesson" or state.lesson.name not in GEOMETRY_LESSONS
