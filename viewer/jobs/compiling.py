"""Tells when a job has to compile, so that the window can explain the wait."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from numba.core.event import Event, Listener, install_listener


class _FirstStart(Listener):
    def __init__(self, tell: Callable[[], None]) -> None:
        self._tell, self._told = tell, False

    def on_start(self, event: Event) -> None:
        if not self._told:
            self._told = True
            self._tell()

    def on_end(self, event: Event) -> None:
        pass


def on_compiling(tell: Callable[[], None]) -> AbstractContextManager:
    """Calls `tell` once, if the enclosed code needs anything that is not in Numba's cache."""
    # A `cfunc`, such as the network's kernels, sends no "numba:compile".
    return install_listener("numba:run_pass", _FirstStart(tell))
