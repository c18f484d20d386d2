import pytest

from get_core import GraphSettings, prepare
from get_core.kernels import TRANSPORT_RULES
from tests.debug.subjects import flipped
from tests.shapes import blob, untrained


@pytest.fixture(scope="session")
def geometry():
    return prepare(blob(2), GraphSettings(samples=256), cache=False)


@pytest.fixture
def graph(geometry):
    return geometry.graph


@pytest.fixture
def model():
    return untrained(samples=256, order=5)


@pytest.fixture
def flipped_rule(monkeypatch):
    monkeypatch.setitem(TRANSPORT_RULES, "flipped", flipped)
    return "flipped"
