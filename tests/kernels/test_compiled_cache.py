"""Compiled code is reused until it is stale or damaged, and runs from any thread."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import get_core
from get_core._support import jit, sources
from get_core.kernels.cpu import launch

pytestmark = pytest.mark.slow

PACKAGE = Path(get_core.__file__).parent
SCRIPT = """
from get_core.mesh import collapse
from numba.core.dispatcher import Dispatcher
print(*{f.stats.cache_path for f in vars(collapse).values() if isinstance(f, Dispatcher)} - {None})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="redirects the cache folder by XDG_CACHE_HOME")
def test_a_read_only_install_keeps_compiled_code_in_the_users_cache(tmp_path):
    copy = tmp_path / "get_core"
    shutil.copytree(PACKAGE, copy, ignore=lambda *_: ["__pycache__"])
    # A file in the folder's place stops root too, which permissions do not.
    (copy / "mesh/__pycache__").touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.startswith(str(tmp_path / "home")), done.stderr


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A package in which `outer` calls `inner`, by way of the package's own export."""
    folder, head = tmp_path / "own_project", "from get_core._support.jit import jit\n"
    files = {
        "__init__": "from own_project.callee import inner\nfrom own_project.other import X\n",
        "callee": head + "@jit\ndef inner(): return 1\n",
        "caller": head + "from own_project import (\n inner,\n)\n@jit\ndef outer(): return inner()",
        "other": "X = 1\n",
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    return folder


def start_anew():
    """The answer of `outer` as a new process would give it, and whether it came from the cache."""
    for name in [name for name in sys.modules if name.startswith("own_project")]:
        del sys.modules[name]
    for remembered in (sources._read, sources._imported_by, jit._say_unsaved):
        remembered.cache_clear()
    outer = importlib.import_module("own_project.caller").outer
    return outer(), bool(outer.stats.cache_hits)


def test_code_is_compiled_again_when_a_callee_changes_and_only_then(project):
    assert start_anew() == (1, False)
    (project / "other.py").write_text("X = 2\n")
    assert start_anew() == (1, True)
    callee = project / "callee.py"
    callee.write_text(callee.read_text().replace("return 1", "return 2"))
    assert start_anew() == (2, False)


@pytest.mark.parametrize(
    "damage", [lambda x: b"", lambda x: x[:999], lambda x: x[:900] + b"U" * 64 + x[964:]]
)
def test_damaged_code_is_compiled_again(project, damage):
    start_anew()
    for path in (project / "__pycache__").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert start_anew() == (1, False)
    assert start_anew() == (1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="redirects the cache folder by XDG_CACHE_HOME")
def test_without_a_writable_folder_it_works_and_says_so_once(project, monkeypatch, caplog):
    (project / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "other.py"))
    assert start_anew() == (1, False)
    (line,) = caplog.messages
    assert "NUMBA_CACHE_DIR" in line and "\n" not in line


def test_nothing_uses_numbas_own_cache():
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.with_name("viewer").rglob("*.py")]
    pattern = re.compile(r"\b(n?jit|cfunc|vectorize)\([^)]*cache=")
    assert [path for path in files if pattern.search(path.read_text("utf-8"))] == []


def test_the_kernels_depend_on_their_language_but_not_on_the_readers():
    files = sources.imported_files(*Path(launch.__file__).parent.glob("*.py"))
    assert {PACKAGE / "_support/simd.py", PACKAGE / "groups/couplings.py"} <= files
    assert PACKAGE / "mesh/load.py" not in files


THREADS = """
from concurrent.futures import ThreadPoolExecutor
import torch
from get_core._support.simd import as_float, loop
from get_core.kernels.cpu.launch import launch

def count(shape, thread, out):
    for i in loop(0, shape):
        out[thread] = as_float(i + 1)

def run(_):
    out = torch.zeros(2)
    launch(count, 200_000, 2, out)
    return int(out.sum())

print(*set(ThreadPoolExecutor(4).map(run, range(200))))
"""


def test_threads_may_launch_kernels_at_once_on_the_workqueue_layer():
    environment = os.environ | {"NUMBA_THREADING_LAYER": "workqueue", "NUMBA_NUM_THREADS": "2"}
    command = [sys.executable, "-c", THREADS]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == "400000", done.stderr
