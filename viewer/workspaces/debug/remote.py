"""This workspace's jobs, as the window names them. `viewer.jobs.remote` explains how."""

from typing import TYPE_CHECKING

from viewer.jobs.remote import RemoteModule

if TYPE_CHECKING:
    from viewer.workspaces.debug.jobs import data, inside, similar, verdicts
else:
    data = RemoteModule("viewer.workspaces.debug.jobs.data")
    inside = RemoteModule("viewer.workspaces.debug.jobs.inside")
    similar = RemoteModule("viewer.workspaces.debug.jobs.similar")
    verdicts = RemoteModule("viewer.workspaces.debug.jobs.verdicts")

__all__ = ["data", "inside", "similar", "verdicts"]
