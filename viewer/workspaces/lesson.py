"""The course."""

from viewer.workspaces import explore

WORKSPACE = explore.WORKSPACE
