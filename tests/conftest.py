import os
from pathlib import Path

import pytest

from get_core import load_model, prepare
from get_core.geometry import GraphSettings
from tests import shape_checks
from tests.shapes import blob

shape_checks.install()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """The workers inherit this. OpenMP's threads spin as they wait, and would starve the others."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "unavailable" in item.fixturenames:  # It needs OpenGL or a display.
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests, and the processes that they start, leave the user's cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GET_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def benchmark_data():
    if not os.environ.get("GET_DATA"):
        pytest.skip("GET_DATA does not name a folder with the benchmarks")
    return Path(os.environ["GET_DATA"])


@pytest.fixture(scope="session")
def small_graph():
    """162 samples on a shape with no symmetry, in float64."""
    return prepare(blob(2), GraphSettings(pairs=True), cache=False).graph


@pytest.fixture(scope="session")
def exact_model():
    return load_model("human-exact")
