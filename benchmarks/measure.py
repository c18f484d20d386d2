"""What the CPU benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from get_core import load_mesh
from get_core.mesh.remesh import subdivide


def seconds(work: Callable[[], object], repeats: int = 9) -> float:
    """The median time, after one run that compiles and warms up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:]))


def side_by_side(*works: Callable[[], object], rounds: int = 9) -> np.ndarray:
    """The median time of each work. They take turns, so that a drifting machine slows all alike."""
    return np.median([[seconds(work, 3) for work in works] for _ in range(rounds)], axis=0)


def report(name: str, figure: str, target: str = "") -> None:
    print(f"{name:58}{figure}" + (f"   [target: {target}]" if target else ""), flush=True)


def body(subdivisions: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """`$GET_DATA/meshes/man.obj`, or without it the shipped body of the same size."""
    data = os.environ.get("GET_DATA")
    mesh = load_mesh(Path(data, "meshes", "man.obj") if data else "body")
    arrays = mesh.vertices, mesh.corners.reshape(-1, 3)
    for _ in range(subdivisions):
        arrays = subdivide(*arrays, smooth=0)
    return arrays


def in_new_process(code: str, **environment: str) -> tuple[float, float, str]:
    """Wall seconds, peak gigabytes and stdout of a fresh interpreter (Linux)."""
    # A child's getrusage peak starts from its parent's, which the kernel's VmHWM does not.
    last = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))\n"
    start = time.perf_counter()
    command = [sys.executable, "-c", last + code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    peak = float(done.stdout.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return time.perf_counter() - start, peak, done.stdout.split("Name:")[0]
