"""Tests for a GPU. Without one they are rehearsed on the CPU, with Numba in Triton's place.

GET_TEST_DEVICE=cpu or cuda makes the choice. The tests named `test_pretend*` never need a GPU.
"""

import os

import pytest

from get_core.geometry import prepare
from get_core.kernels import use_backend
from get_core.mesh import as_mesh
from get_core.nn.models.device import choose_device
from get_core.tasks import TASKS
from tests.cuda.pretend import pretending
from tests.cuda.studies import shallow_networks, write_study
from tests.shapes import blob


@pytest.fixture(scope="session")
def device():
    return choose_device(os.environ.get("GET_TEST_DEVICE", "auto"))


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
def mesh(device):
    return "body" if device.type == "cuda" else as_mesh(blob(2))


@pytest.fixture(scope="session")
def body(mesh):
    """In float64 on the CPU."""
    return prepare(mesh).graph


@pytest.fixture
def pretend():
    with pretending() as device:
        yield device


@pytest.fixture(scope="module", params=TASKS)
def study(request, tmp_path_factory):
    with shallow_networks():
        yield write_study(request.param, tmp_path_factory.mktemp(request.param))
