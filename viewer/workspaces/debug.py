"""The workspace for debugging a trained model."""

from viewer.workspaces import explore

WORKSPACE = explore.WORKSPACE
