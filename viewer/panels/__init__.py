"""The panels that workspaces are made of. Each is a function of the `Ui` and the `App`."""
