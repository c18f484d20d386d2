"""This workspace's jobs, as the window names them. `viewer.jobs.remote` explains how."""

from typing import TYPE_CHECKING

from viewer.jobs.remote import RemoteModule

if TYPE_CHECKING:
    from viewer.workspaces.course.jobs import geometry, network
else:
    geometry = RemoteModule("viewer.workspaces.course.jobs.geometry")
    network = RemoteModule("viewer.workspaces.course.jobs.network")

__all__ = ["geometry", "network"]
