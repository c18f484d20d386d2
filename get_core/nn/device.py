"""Choose where a model runs, and put graphs beside it."""

import torch
from torch import nn

from get_core.errors import InputError
from get_core.geometry import Graph


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """`auto` takes a CUDA or Apple GPU when there is one."""
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    counts["cpu"] = 1
    if name == "auto":
        name = next(kind for kind, count in counts.items() if count)
    kind, _, index = str(name).partition(":")
    if kind not in counts or not (index or "0").isdecimal():
        raise InputError(f"unknown device {name!r}: use auto, cpu, cuda, cuda:N or mps")
    if int(index or 0) >= counts[kind]:
        raise InputError(f"the device {name} is not available on this machine; use --device cpu")
    return torch.device(name)


def beside(model: nn.Module, graph: Graph) -> Graph:
    """The graph on the model's device, in its floating-point type."""
    parameter = next(model.parameters(), graph.positions)
    return graph.to(parameter.device, parameter.dtype)
