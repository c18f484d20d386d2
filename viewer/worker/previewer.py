"""Reads a mesh for the window long before the worker has loaded PyTorch.

It has a process of its own, as a file may be huge or crash its reader, and as the worker cannot
be interrupted while it compiles. If it crashes, the worker is left to say what is wrong.
"""

import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.results import Preview


class Previewer:
    """Each process reads one file."""

    def __init__(self) -> None:
        self.file: tuple[Path, int] | None = None
        """The one last asked for, and when it was written."""
        self.process: subprocess.Popen[bytes] | None = None
        self._answers: SimpleQueue[bytes] = SimpleQueue()

    def start(self) -> None:
        """Have a process load the readers, before the file is known."""
        self.close()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "viewer.jobs.preview"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
        )

    def read(self, file: tuple[Path, int]) -> None:
        if self.process is None or self.file is not None:
            self.start()
        self.file, arguments = file, (self.process, file[0], self._answers)
        threading.Thread(target=_converse, args=arguments, daemon=True).start()

    def take(self) -> "Preview | str | None":
        """The preview, or why the file cannot be read; once."""
        return None if self._answers.empty() else pickle.loads(self._answers.get())

    def close(self) -> None:
        if self.process is not None:
            self.process.kill()
            if self.file is None:  # Otherwise a thread is waiting for it.
                self.process.communicate()
        self.process, self.file, self._answers = None, None, SimpleQueue()


def _converse(process: "subprocess.Popen[bytes]", path: Path, answers: SimpleQueue) -> None:
    answer = process.communicate(pickle.dumps(path))[0]
    if process.returncode == 0:
        answers.put(answer)
