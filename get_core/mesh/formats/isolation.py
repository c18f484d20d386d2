"""Run a reader in a process of its own.

VTK, lib3mf and ufbx are native code, which a damaged file can crash or keep busy for ever. One
wrong count in a VTK file is enough.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from get_core._support.errors import InputError
from get_core.mesh.formats.guards import damaged, refusing_damage
from get_core.mesh.types import Mesh

SECONDS, SECONDS_PER_MB = 20, 10


def read_apart(read: Callable[[Path], Mesh], path: Path, kind: str) -> Mesh:
    """What `read`, a function at the top of a module, makes of the file."""
    with path.open("rb"):  # so that the system, and not a library, reports an unreadable file
        seconds = SECONDS + SECONDS_PER_MB * path.stat().st_size / 10**6
    with TemporaryDirectory() as folder:
        # Not the standard output, which the libraries may print to.
        answer = Path(folder, "answer")
        try:
            process = subprocess.run(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
                input=pickle.dumps((read, path, kind, answer)),
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                capture_output=True,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise damaged(kind, f"reading it did not end within {seconds:.0f} s") from None
        if process.returncode != 0:
            last_words = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise damaged(kind, f"its library crashed {last_words}")
        result = pickle.loads(answer.read_bytes())
    if isinstance(result, InputError):
        raise result
    return result


def _serve() -> None:
    read, path, kind, answer = pickle.load(sys.stdin.buffer)
    try:
        with refusing_damage(kind):
            result = read(path)
    except InputError as error:
        result = error
    answer.write_bytes(pickle.dumps(result))
