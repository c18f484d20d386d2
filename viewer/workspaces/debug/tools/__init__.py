"""One file for each tool. `GROUPS` in the workspace lists them."""
