"""Decide whether the Triton kernels may run on this machine, by trying them in another process.

A kernel that faults or hangs there harms nothing here. The verdict is remembered for each shape of
layer, until the GPU, its driver, torch, Triton or the kernels change. A trial that did not finish
is no verdict, as a missing compiler or a full GPU may be its cause.
"""

import hashlib
import json
import logging
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import torch

from get_core._support.files import atomic_write
from get_core._support.settings import from_mapping
from get_core.geometry.cache import folder as geometry_folder

TRIAL = [sys.executable, "-m", "get_core.kernels.trial"]
LIMIT_SECONDS = 180.0
TOLERANCE = 1e-3
"""Of a result's error, as a share of its norm. Rounding gives 1e-6."""

_AFTER_A_VERDICT = "`get-core doctor` tries again."
_AFTER_NO_VERDICT = (
    "Triton needs gcc, Python.h and free memory on the GPU. The next start tries again, unless "
    "you set GET_BACKEND=plain."
)
_log = logging.getLogger("get_core")


class LayerShape(NamedTuple):
    """All that the kernels are compiled for."""

    order: int
    fields: int
    heads: int
    terms: int
    """Of the kernel's Taylor series."""
    square: bool


@dataclass(frozen=True)
class Verdict:
    passed: bool
    reason: str
    finished: bool = True


def folder() -> Path:
    return geometry_folder().with_name("proofs")


def describe_gpu(device: torch.device) -> dict[str, str]:
    driver = "unknown"
    with suppress(OSError, subprocess.SubprocessError):
        query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
        driver = subprocess.check_output(query, text=True, timeout=20).partition("\n")[0]
    return {
        "GPU": torch.cuda.get_device_name(device),
        "driver": driver,
        "CUDA": str(torch.version.cuda),
        "torch": str(torch.__version__),
        "Triton": next((x.version for x in metadata.distributions(name="triton")), "none"),
    }


@cache
def is_proved(device: torch.device, *shape: int) -> bool:
    """From memory, or else by a trial. A failure is told once in each process."""
    layer = LayerShape(*shape)  # type: ignore[arg-type]
    try:
        verdict = from_mapping(Verdict, json.loads(_entry(device, layer).read_bytes()))
    except (OSError, ValueError, TypeError):
        _log.warning("Trying the fused kernels on this GPU, which is done once")
        verdict = prove(device, layer)
    if not verdict.passed:
        advice = _AFTER_A_VERDICT if verdict.finished else _AFTER_NO_VERDICT
        _log.warning("Using the plain path, as the fused kernels %s. %s", verdict.reason, advice)
    return verdict.passed


def prove(device: torch.device, shape: LayerShape) -> Verdict:
    """Run the trial, and remember its verdict in place of any earlier one."""
    verdict = _try(device, shape)
    if verdict.finished:
        with suppress(ValueError), atomic_write(_entry(device, shape)) as file:
            file.write(json.dumps(asdict(verdict)).encode())
    return verdict


def forget() -> int:
    """Delete every remembered verdict, and return how many there were."""
    is_proved.cache_clear()
    entries = list(folder().glob("[0-9a-f]" * 32 + ".json"))
    for entry in entries:
        with suppress(OSError):
            entry.unlink()
    return len(entries)


def _entry(device: torch.device, shape: LayerShape) -> Path:
    digest = hashlib.sha256(json.dumps([describe_gpu(device), shape]).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return folder() / f"{digest.hexdigest()[:32]}.json"


def _try(device: torch.device, shape: LayerShape) -> Verdict:
    try:
        done = subprocess.run(
            [*TRIAL, str(device), "triton", json.dumps(shape)],
            cwd=Path(__file__).parents[2],  # So that the trial imports this very copy.
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=LIMIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Verdict(False, f"did not finish their trial in {LIMIT_SECONDS:g} s", finished=False)
    if done.returncode:
        last = done.stderr.strip().rpartition("\n")[2][:200]
        cause = last or f"status {done.returncode}"
        return Verdict(False, f"crashed in their trial ({cause})", finished=False)
    found = json.loads(done.stdout.splitlines()[-1])
    if not found["error"] <= TOLERANCE:
        return Verdict(False, f"differ from the plain path by {found['error']:.1e}")
    speed = f"{found['plain'] / found['fused']:.1f} times as fast"
    if found["fused"] >= found["plain"]:
        return Verdict(False, f"are only {speed} as the plain path")
    return Verdict(True, f"match the plain path within {found['error']:.0e}, and are {speed}")
