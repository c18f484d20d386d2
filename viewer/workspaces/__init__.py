"""Workspaces: whole arrangements of panels. Each is one file, and one line of `WORKSPACES`."""

from viewer.workspaces import debug, explore, lesson
from viewer.workspaces.base import Workspace

WORKSPACES: dict[str, Workspace] = {
    "explore": explore.WORKSPACE,
    "debug": debug.WORKSPACE,
    "lesson": lesson.WORKSPACE,
}

__all__ = ["WORKSPACES", "Workspace"]
