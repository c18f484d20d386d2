"""The window's side of an export.

Another process draws it, so the window stays alive and the size is not bound by the screen's.
"""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from viewer.session import Message, Session
from viewer.shell.order import Order, PageOrder
from viewer.shell.saving import check_target
from viewer.shell.saving.saved_views import as_shown


class ExportProcess:
    def __init__(self, session: Session, order: Order | PageOrder) -> None:
        check_target(order.path, order.suffix, session.state, overwrite=order.overwrite)
        tests = session.experiment.history, session.experiment.count
        supplied = session.supplied, session.arrays, session.code
        task = pickle.dumps((order, as_shown(session), session.device, supplied, tests))
        self.order, self.began = order, time.monotonic()
        self.news: dict[str, Any] = {"stage": "Starting", "share": 0.0}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "viewer.export"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._talk = threading.Thread(target=self._converse, args=(task,), daemon=True)
        self._talk.start()

    def outcome(self) -> Message | None:
        """None until it has ended."""
        if self._talk.is_alive():
            return None
        if status := self._process.returncode:
            died = f"{self.order.path}: the export died (exit status {status}); is memory short?"
            return Message(self.news.get("error", died), error=True)
        return Message(f"Wrote {self.order.path}")

    def cancel(self) -> None:
        self._process.kill()

    def _converse(self, task: bytes) -> None:
        with suppress(OSError), self._process as process:  # `outcome` tells of a dead process.
            assert process.stdin is not None and process.stdout is not None
            process.stdin.write(task)
            process.stdin.flush()
            for line in process.stdout:
                if line.startswith(b"{"):  # A graphics driver may print too.
                    self.news |= json.loads(line)
        self._process.wait()
