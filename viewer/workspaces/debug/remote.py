"""This workspace's jobs, as the window names them. `viewer.jobs.remote` explains how."""

from typing import TYPE_CHECKING

from viewer.jobs.remote import RemoteModule

if TYPE_CHECKING:
    from viewer.workspaces.debug.jobs import data, inside, verdicts
else:
    data = RemoteModule("viewer.workspaces.debug.jobs.data")
    inside = RemoteModule("viewer.workspaces.debug.jobs.inside")
    verdicts = RemoteModule("viewer.workspaces.debug.jobs.verdicts")

__all__ = ["data", "inside", "verdicts"]
