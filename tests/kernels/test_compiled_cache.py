import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import get_core

SCRIPT = """
from get_core.mesh import collapse
from numba.core.dispatcher import Dispatcher
print(*{f.stats.cache_path for f in vars(collapse).values() if isinstance(f, Dispatcher)} - {None})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="redirects the cache folder by XDG_CACHE_HOME")
def test_a_read_only_install_keeps_compiled_code_in_the_users_cache(tmp_path):
    copy = tmp_path / "get_core"
    shutil.copytree(Path(get_core.__file__).parent, copy, ignore=lambda *_: ["__pycache__"])
    # A file in the folder's place stops root too, which permissions do not.
    (copy / "mesh/__pycache__").touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.startswith(str(tmp_path / "home")), done.stderr
