"""How slow work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the name of a stage and the share of it that is done. Raising cancels the work."""


def silent(stage: str, done: float) -> None:
    """Ignore progress."""
