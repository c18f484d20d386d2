"""What the workspaces share: their context, the views, dialogs, keys, saving and export."""
