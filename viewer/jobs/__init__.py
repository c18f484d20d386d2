"""Work that needs torch. A job is a function of the worker's `Store` and plain arguments."""
