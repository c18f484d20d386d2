"""Workspaces: whole arrangements of panels. Each is one file, and one line of `WORKSPACES`."""

from viewer.workspaces import explore
from viewer.workspaces.base import Workspace

WORKSPACES: dict[str, Workspace] = {
    "explore": explore.WORKSPACE,
}

__all__ = ["WORKSPACES", "Workspace"]
