"""The one exception that stands for a problem with the user's input."""


class InputError(ValueError):
    """A file, name or setting that cannot be used. The message is one line and names the cause."""
