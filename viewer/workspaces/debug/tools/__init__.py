"""One file for each tool. `TOOLS` in the workspace lists them."""
