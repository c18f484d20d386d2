"""One window and one worker, without a display, serve all the viewer's tests."""

import os
from contextlib import closing, suppress

import pytest
import trimesh

from get_core._support.errors import InputError

if not os.environ.get("CI"):
    try:
        import polyscope  # noqa: F401
    except ImportError:  # It needs OpenGL's libraries. An error in our own imports still shows.
        collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def unavailable():
    """Call it when the machine lacks something: a skip, except in CI, where it is a failure."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def opengl(unavailable):
    # Some tests run torch here, which may import Triton. After Mesa has started, that crashes.
    with suppress(ImportError):
        import triton  # noqa: F401
    try:
        from viewer.window import open_window

        open_window((1280, 720), headless=True)
    except InputError as error:
        unavailable(f"no OpenGL: {error}")


@pytest.fixture(scope="session")
def shared_driver(opengl):
    from tests.viewer.driver import Driver
    from tests.viewer.pixels import draw_only_what_is_read
    from viewer.app import App
    from viewer.session import Session
    from viewer.state import State
    from viewer.worker import Worker

    with closing(Worker(background=False)) as worker, pytest.MonkeyPatch.context() as patch:
        draw_only_what_is_read(patch)
        yield Driver(App(Session(State(), worker, "cpu"), animate=False))


@pytest.fixture
def window(shared_driver):
    """Without the cost of the first screen."""
    if shared_driver.app.shell.window[2:] != (1280, 720):
        shared_driver.resize(1280, 720)
    return shared_driver


@pytest.fixture
def driver(window):
    """The viewer on its first screen."""
    window.reset()
    return window


@pytest.fixture(scope="session")
def ball(tmp_path_factory):
    """A small mesh that opens quickly, with no two axes alike."""
    path = tmp_path_factory.mktemp("meshes") / "ball.ply"
    trimesh.creation.icosphere(2).apply_scale([1, 1.3, 0.8]).export(path)
    return path


@pytest.fixture(scope="session")
def classifier(tmp_path_factory):
    """An untrained one, with class names that are markup to ImGui and to printf."""
    from get_core.nn import ModelConfig, build_model, save_model

    path = tmp_path_factory.mktemp("models") / "shapes.safetensors"
    names = ("100%s##a", "%n", "cat")
    config = ModelConfig(class_names=names, task="classification", samples=256, hidden=16)
    save_model(build_model(config), path)
    return path
