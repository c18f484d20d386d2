"""These tests need CUDA. GET_TEST_DEVICE=cpu rehearses them, with Numba in Triton's place."""

import os

import pytest
import torch

from get_core.geometry import prepare
from get_core.kernels import use_backend


@pytest.fixture(scope="session")
def device():
    device = torch.device(os.environ.get("GET_TEST_DEVICE", "cuda"))
    if device.type == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    return device


@pytest.fixture(params=["plain", "fused"])
def backend(request, device):
    """Runs the test on each attention path."""
    name = request.param
    if name == "fused":
        name = "triton" if device.type == "cuda" else "numba"
    if name == "triton":
        pytest.importorskip("triton")
    with use_backend(name):
        yield name


@pytest.fixture(scope="session")
def body(device):
    """In float64 on the CPU. It asks for `device` so that a skipped run does not build it."""
    return prepare("body").graph
