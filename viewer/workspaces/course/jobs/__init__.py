"""Work that needs torch. The window reaches it through `remote`."""
