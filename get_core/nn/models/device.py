"""Choose where a model runs, and put graphs beside it."""

import logging
import warnings
from functools import cache

import torch
from torch import nn

from get_core._support.errors import InputError
from get_core.geometry import Graph


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """`auto` takes a CUDA GPU that works, or else the CPU.

    Apple's GPU is by request: it has no fused kernel, and compiles anew for every size of mesh.
    """
    if name == "auto":
        return _automatic()
    kind, _, index = str(name).partition(":")
    if kind not in ("cpu", "cuda", "mps") or not (index or "0").isdecimal():
        raise InputError(f"unknown device {name!r}: use auto, cpu, cuda, cuda:N or mps")
    if int(index or 0) >= _count(kind):
        unbuilt = kind == "cuda" and not torch.backends.cuda.is_built()
        where = "in this build of torch, which has no CUDA" if unbuilt else "on this machine"
        raise InputError(f"the device {name} is not available {where}; use `device='cpu'`")
    if kind == "cuda" and (fault := cuda_fault(str(name))):
        raise InputError(f"the device {name} does not work ({fault}); use `device='cpu'`")
    return torch.device(name)


def _count(kind: str) -> int:
    if kind == "cuda":
        return torch.cuda.device_count()
    return int(kind == "cpu" or torch.backends.mps.is_available())


@cache
def _automatic() -> torch.device:
    if not _count("cuda"):
        return torch.device("cpu")
    if fault := cuda_fault("cuda"):
        logging.getLogger("get_core").warning("Using the CPU, as the GPU does not work (%s)", fault)
    return torch.device("cpu" if fault else "cuda")


def cuda_fault(name: str) -> str | None:
    """Why a GPU that torch counts cannot compute, as with a driver that is too old for torch."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, device=name)
            (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0]
    return None


def on_device_of(model: nn.Module, graph: Graph) -> Graph:
    """The graph on the model's device, in its floating-point type."""
    parameter = next(model.parameters(), graph.positions)
    return graph.to(parameter.device, parameter.dtype)
