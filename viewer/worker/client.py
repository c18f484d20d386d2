"""The window's side of the worker. Nothing here waits for it."""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from queue import SimpleQueue
from typing import IO, Any, Generic

from viewer.jobs.remote import Arguments, Job, Result
from viewer.worker.previewer import Previewer

PATIENCE = 90.0
"""Seconds that a cancelled job may go on before its process is replaced. A new process has to
import torch and load everything again, so only a job that hangs is worth one."""
LENGTHY_PATIENCE = 3.0
"""The same for a job that has said that it may stay inside a native call for long."""

_KILLED = -9
"""The exit status of a process that the system has ended, as it does when memory runs out."""
_numbers = count()


@dataclass(eq=False)
class Request(Generic[Result]):
    """A call of a job, and what has come of it so far."""

    title: str
    call: tuple[Callable[..., Result], tuple, dict[str, Any]]
    number: int = field(default_factory=lambda: next(_numbers))
    stage: str = ""
    share: float = 0.0
    began: float = field(default_factory=time.monotonic)
    done: bool = False
    value: Result | None = None
    error: str | None = None
    crashes: int = 0
    lengthy: bool = False
    compiles: bool = False
    """Whether it has had to compile code, which then stays in Numba's cache."""


class Worker:
    """Each channel holds one request, so the newest wins. Channels take turns, oldest first."""

    def __init__(self, *, background: bool = True) -> None:
        """A `background` worker yields the processor to the window, and leaves it a core."""
        self.background = background
        self.channels: dict[str, Request] = {}
        self.running: Request | None = None
        self.crash: str | None = None
        """Why the process last died, until someone has shown that and cleared it."""
        self.process: subprocess.Popen[bytes] | None = None
        self.previewer = Previewer()
        self._ready = False
        """Whether the process has loaded its libraries."""
        self._replies: SimpleQueue = SimpleQueue()
        self._cancelled = float("inf")
        """When the running job was cancelled."""
        # The process is killed rather than asked to leave, so it cannot tidy up after itself.
        self._scratch = tempfile.mkdtemp(prefix="get-viewer-")
        weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)

    @property
    def pending(self) -> list[Request]:
        waiting = (request for request in self.channels.values() if not request.done)
        return sorted(waiting, key=lambda request: request.number)

    @cached_property
    def aside(self) -> "Worker":
        """A second process, for a long job that must not keep the others waiting."""
        return Worker(background=self.background)

    def request(
        self,
        channel: str,
        title: str,
        job: Job[Arguments, Result],
        /,
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Request[Result]:
        """The channel's request if it is this very call; otherwise a new one in its place."""
        known, call = self.channels.get(channel), (job, arguments, options)
        if known is None or known.call != call:
            known = self.channels[channel] = Request(title, call)
        return known

    def cancel(self, channel: str) -> None:
        """Forget the channel's request, and stop it if it is running."""
        request = self.channels.pop(channel, None)
        if request is not None and request is self.running:
            self._send(None)
            self._cancelled = time.monotonic()

    def refuse(self, request: Request, error: str) -> None:
        """End a request that is known to fail, without waiting for its job to find that out."""
        if request is self.running:
            self._send(None)
            # The copy takes the replies that are still to come.
            self.running, self._cancelled = replace(request), time.monotonic()
        request.done, request.error = True, error

    def poll(self) -> list[Request]:
        """Take in replies and start the next job. Returns the wanted requests that finished."""
        waiting = self.pending
        while not self._replies.empty():
            self._take(self._replies.get())
        patience = LENGTHY_PATIENCE if self.running and self.running.lengthy else PATIENCE
        if time.monotonic() > self._cancelled + patience:
            self._stop()
        if self.running is None and self.pending:
            self.running = self.pending[0]
            self.running.began = time.monotonic()
            if self.process is None:
                self._start()
            if not self._ready:
                self.running.stage = "Starting PyTorch"
            self._send((self.running.number, pickle.dumps(self.running.call)))
        return [request for request in waiting if request.done]

    def warm_up(self) -> None:
        """Start the processes, so that they load their libraries while the window loads its own."""
        self.previewer.start()
        self._start()

    def close(self) -> None:
        """End the processes. The next request starts another."""
        self._stop()
        self.aside._stop()
        self.previewer.close()

    def _stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            with suppress(OSError):
                assert self.process.stdin is not None
                self.process.stdin.close()
        self.process, self.running, self._cancelled = None, None, float("inf")
        self._replies, self._ready = SimpleQueue(), False

    def _start(self) -> None:
        # Not multiprocessing, which would run the calling script again in the new process.
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        environment["TMPDIR"] = self._scratch
        flags = 0
        if self.background:
            threads = str(max(1, min(8, (os.cpu_count() or 2) - 1)))
            environment.setdefault("OMP_NUM_THREADS", threads)
            flags = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "viewer.worker", "10" if self.background else "0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            creationflags=flags,
        )
        pipes = self.process.stdout, self._replies
        threading.Thread(target=_read, args=pipes, daemon=True).start()

    def _send(self, message: tuple | None) -> None:
        assert self.process is not None and self.process.stdin is not None
        with suppress(OSError):  # The reader reports a dead process.
            self.process.stdin.write(pickle.dumps(message))
            self.process.stdin.flush()

    def _take(self, reply: tuple | None) -> None:
        request, process, ready = self.running, self.process, self._ready
        if reply is None:
            assert process is not None
            self._stop()
            self.crash = f"The worker process died (exit status {process.returncode})"
            if request is not None:
                request.crashes += 1
                if request.crashes > 1:
                    request.done = True
                    cause = _cause_of_death(process.returncode, ready)
                    request.error = f"{request.title}: the worker died twice{cause}"
            return
        number, kind, value = reply
        if kind == "ready":
            self._ready = True
            return
        assert request is not None and request.number == number
        if kind == "progress":
            request.stage, request.share = value
        elif kind == "lengthy":
            request.lengthy = value
        elif kind == "compiling":
            request.compiles = value
        else:
            request.value, request.error = (value, None) if kind == "value" else (None, value)
            request.done, self.running, self._cancelled = True, None, float("inf")


def _cause_of_death(status: int, ready: bool) -> str:
    if ready or status == _KILLED:
        return "; is memory short?"
    return f' while loading its libraries (exit status {status}); try python -c "import torch"'


def _read(pipe: IO[bytes], replies: SimpleQueue) -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)
