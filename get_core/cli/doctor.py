"""`get-core doctor`."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path

from get_core.cli.console import DeviceOption, printable

_PACKAGES = (
    "get-viewer",
    "torch",
    "triton",
    "numba",
    "numpy",
    "scipy",
    "polyscope",
    "imgui-bundle",
)
_START_POLYSCOPE = """
import ctypes, sys, polyscope
polyscope.set_use_prefs_file(False)
polyscope.set_allow_headless_backends(True)
polyscope.init()
if sys.platform == "win32":  # Polyscope's own line about the version can get lost there.
    ask = ctypes.WinDLL("opengl32").glGetString
    ask.restype = ctypes.c_char_p
    print("openGL version:", ask(0x1F02).decode())
"""


def command(device: DeviceOption = "auto") -> None:
    """Print what a bug report needs, and have the fused GPU kernels tried again."""
    for title, text in _findings(device):
        print(printable(f"{title:16}{text}"), flush=True)


def _findings(name: str) -> Iterator[tuple[str, str]]:
    yield "System", f"{platform.platform()}, Python {platform.python_version()}"
    for package in _PACKAGES:
        versions = (x.version for x in metadata.distributions(name=package))
        yield package, next(versions, "not installed")
    yield "OpenGL", _opengl()
    yield from _folders()
    yield from _network(name)


def _opengl() -> str:
    """Asked in another process, as an old driver can crash the one that asks."""
    command = [sys.executable, "-c", _START_POLYSCOPE]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    except subprocess.TimeoutExpired:
        return "no answer in a minute"
    if version := re.search(r"openGL version: (.*)", done.stdout):
        return f"{version[1]} ({'no window' if 'openGL3_egl' in done.stdout else 'in a window'})"
    return f"does not start, and the viewer needs version 3.3 (status {done.returncode})"


def _compiler() -> str:
    """Triton builds a small C module before its first launch."""
    compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    header = Path(sysconfig.get_path("include"), "Python.h")
    return (
        f"{compiler or 'gcc is missing'}; {header if header.is_file() else 'Python.h is missing'}"
    )


def _folders() -> Iterator[tuple[str, str]]:
    from get_core._support import jit
    from get_core.geometry import cache
    from get_core.kernels import proof

    size = sum(path.stat().st_size for path in cache.folder().glob("*.npz"))
    yield "Geometry cache", f"{cache.folder()} ({size / 1e6:,.0f} MB)"
    yield "Compiled code", str(jit.folder() or "cannot be saved")
    yield "GPU proofs", f"{proof.folder()} ({proof.forget()} forgotten)"


def _network(name: str) -> Iterator[tuple[str, str]]:
    import torch

    from get_core import load_model, prepare
    from get_core.analysis.prediction import infer
    from get_core.groups import monomial_powers
    from get_core.kernels import dispatch, proof
    from get_core.kernels.precision import uses_tf32
    from get_core.nn.models.device import choose_device, cuda_fault

    if not torch.version.cuda:
        yield "CUDA", "not in this build of torch"
    elif fault := cuda_fault("cuda"):
        yield "CUDA", f"{torch.version.cuda}, which does not work here: {fault}"
    else:
        yield "CUDA", torch.version.cuda
    yield "TF32", "on in training, and off in all that is measured" if uses_tf32() else "off"
    device = choose_device(name)
    yield "Device", f"{device}, with {torch.get_num_threads()} CPU threads"
    model = load_model("human", device=device)
    config, device = model.config, next(model.parameters()).device
    terms = len(monomial_powers(config.degree))
    shape = proof.LayerShape(config.order, config.fields, config.heads, terms, config.exact)
    if device.type == "cuda":
        yield "GPU", ", ".join(f"{key} {x}" for key, x in proof.describe_gpu(device).items())
    if device.type == "cuda" and dispatch.HAS_TRITON:
        yield "Triton's needs", _compiler()
        yield "Proof", f"the fused kernels {proof.prove(device, shape).reason}"
    else:
        yield "Proof", "not run, as it needs a CUDA GPU and Triton"
    yield "Attention path", dispatch.path_for(device, shape)

    graph = prepare("body", cache=False).graph
    yield "Geometry", f"{_seconds(lambda: prepare('body', cache=False)):.2f} s for body"
    infer(model, graph)
    yield "Network", f"{1000 * _seconds(lambda: infer(model, graph)):.0f} ms for human on body"


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
