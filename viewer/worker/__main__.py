"""The worker's process: runs one job at a time, and talks to the window over its own pipes.

In come (number, call), or None to cancel; a call is a pickled (job, arguments, options). Out go
(number, kind, value).
"""

import os
import pickle
import signal
import sys
import threading
import time
from functools import partial
from queue import SimpleQueue
from typing import IO, Any

from get_core._support.errors import InputError
from get_core._support.startup import importing


class Cancelled(BaseException):
    """Not an `Exception`, so that nothing between here and a progress call swallows it."""


def listen(requests: IO[bytes], jobs: SimpleQueue) -> None:
    cancel = threading.Event()
    try:
        while True:
            if (message := pickle.load(requests)) is None:
                cancel.set()
            else:
                cancel = threading.Event()
                jobs.put((*message, cancel))
    finally:
        os._exit(0)  # The window has gone, perhaps in the middle of a long job.


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the requests and the replies off the standard streams.

    Whatever a library prints must not land among the replies. And on Windows, loading SciPy's
    libraries hangs while another thread waits on the standard input.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return pipes


def one_line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def serve(niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)
    requests, replies = take_pipes()
    jobs: SimpleQueue = SimpleQueue()
    threading.Thread(target=listen, args=(requests, jobs), daemon=True).start()
    last_report = ("", 0.0)

    def reply(number: int | None, kind: str, value: Any) -> None:
        message = pickle.dumps((number, kind, value), pickle.HIGHEST_PROTOCOL)
        try:
            replies.write(message)
            replies.flush()
        except OSError:
            os._exit(0)  # The window has gone.

    def progress(number: int, cancel: threading.Event, stage: str, done: float) -> None:
        nonlocal last_report
        if cancel.is_set():
            raise Cancelled
        if stage != last_report[0] or time.monotonic() > last_report[1] + 0.05:
            last_report = stage, time.monotonic()
            reply(number, "progress", (stage, done))

    try:
        # Imported only now, so that torch's threads inherit the lower priority.
        with importing():
            from viewer.jobs.compiling import on_compiling
            from viewer.jobs.store import Store
    except Exception as error:  # On Windows, a library that does not load is an OSError.
        failure = f"A library cannot be loaded, so the installation is broken: {one_line(error)}"
        while True:
            reply(jobs.get()[0], "error", failure)

    store = Store()
    reply(None, "ready", None)
    while True:
        number, call, cancel = jobs.get()
        last_report = ("", 0.0)  # A job's first report always goes out.
        store.progress = partial(progress, number, cancel)
        store.lengthy = partial(reply, number, "lengthy")
        try:
            job, arguments, options = pickle.loads(call)
            with on_compiling(partial(reply, number, "compiling", True)):
                value = job(store, *arguments, **options)
            reply(number, "value", value)
        except Cancelled:
            reply(number, "error", "cancelled")
        except InputError as error:
            reply(number, "error", str(error))
        except Exception as error:
            reply(number, "error", one_line(error))


if __name__ == "__main__":
    serve(int(sys.argv[1]))
