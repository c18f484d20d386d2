"""This workspace's jobs, as the window names them. `viewer.jobs.remote` explains how."""

from typing import TYPE_CHECKING

from viewer.jobs.remote import RemoteModule

if TYPE_CHECKING:
    from viewer.workspaces.label.jobs import folder, mesh
else:
    folder = RemoteModule("viewer.workspaces.label.jobs.folder")
    mesh = RemoteModule("viewer.workspaces.label.jobs.mesh")

__all__ = ["folder", "mesh"]
