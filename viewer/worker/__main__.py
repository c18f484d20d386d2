"""The worker's process: runs one job at a time, and talks to the window over its own pipes.

In come (number, (job, arguments, options)), or None to cancel. Out go (number, kind, value).
"""

import os
import pickle
import signal
import sys
import threading
import time
from functools import partial
from queue import SimpleQueue
from typing import Any

from get_core.errors import InputError


class Cancelled(BaseException):
    """Not an `Exception`, so that nothing between here and a progress call swallows it."""


def listen(jobs: SimpleQueue) -> None:
    cancel = threading.Event()
    try:
        while True:
            if (message := pickle.load(sys.stdin.buffer)) is None:
                cancel.set()
            else:
                cancel = threading.Event()
                jobs.put((*message, cancel))
    finally:
        os._exit(0)  # The window has gone, perhaps in the middle of a long job.


def serve(niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)
    # Whatever a library prints must not land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    jobs: SimpleQueue = SimpleQueue()
    threading.Thread(target=listen, args=(jobs,), daemon=True).start()
    last_report = ("", 0.0)

    def reply(number: int, kind: str, value: Any) -> None:
        replies.write(pickle.dumps((number, kind, value), pickle.HIGHEST_PROTOCOL))
        replies.flush()

    def progress(number: int, cancel: threading.Event, stage: str, done: float) -> None:
        nonlocal last_report
        if cancel.is_set():
            raise Cancelled
        if stage != last_report[0] or time.monotonic() > last_report[1] + 0.05:
            last_report = stage, time.monotonic()
            reply(number, "progress", (stage, done))

    # Imported only now, so that torch's threads inherit the lower priority.
    from viewer.jobs.store import Store

    store = Store()
    while True:
        number, (job, arguments, options), cancel = jobs.get()
        store.progress = partial(progress, number, cancel)
        store.lengthy = partial(reply, number, "lengthy")
        try:
            reply(number, "value", job(store, *arguments, **options))
        except Cancelled:
            reply(number, "error", "cancelled")
        except InputError as error:
            reply(number, "error", str(error))
        except Exception as error:
            reply(number, "error", " ".join(f"{type(error).__name__}: {error}".split()))


if __name__ == "__main__":
    serve(int(sys.argv[1]))
