"""Networks composed from the layers, their configs and checkpoints, and `as_model`."""
