"""What is on screen before the network has run: the preview, and the lessons on geometry."""

import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import numba
import numpy as np
import polyscope as ps
import pytest
import trimesh
from polyscope import imgui

from get_core.mesh import as_mesh
from tests.viewer.driver import Driver
from viewer.app import App
from viewer.experiment import reset
from viewer.jobs import preview, remote
from viewer.jobs.compiling import on_compiling
from viewer.jobs.remote import RemoteModule
from viewer.session import Session
from viewer.session.loading import Phase
from viewer.shell import preview as preview_stage
from viewer.state import State


@pytest.fixture
def starting(shared_driver, monkeypatch):
    """A viewer with no scene yet. Its worker seems to be loading until `release` is called."""
    usual, worker = shared_driver.app, shared_driver.session.worker
    shared_driver.reset()  # So that its process is running, at the usual priority.
    usual.shell.stage.clear()
    monkeypatch.setattr(worker, "background", True)
    poll = worker.poll
    monkeypatch.setattr(worker, "poll", list)
    driver = Driver(App(Session(State(), worker, "cpu")))
    driver.release = lambda: setattr(worker, "poll", poll)
    yield driver
    driver.session.cancel()
    driver.app.shell.stage.clear()
    driver.app.shell.preview.show(None, usual.shell.theme)
    ps.set_user_callback(usual._guarded_frame)
    ps.set_files_dropped_callback(usual.shell.drop)
    usual.shell.stale, usual._view_matrix = True, np.eye(4)


def test_the_mesh_can_be_turned_before_its_scene_which_takes_over_in_place(
    starting, ball, tmp_path, monkeypatch
):
    driver, session, shape = starting, starting.session, trimesh.load(ball)
    # The scene leaves out the speck, and so has another middle and radius.
    speck = trimesh.creation.icosphere(0, radius=0.02).apply_translation([3, 0, 0])
    (shape + speck).export(path := tmp_path / "specked.ply")
    (bad := tmp_path / "bad.obj").write_text("v 1 2\nf 1 2 9\n")

    session.fail("An old error")
    driver.app.shell.drop([str(path)])
    driver.until(lambda: session.preview)
    assert session.message is None
    assert "Opening specked.ply" in driver.text and "while the rest loads" in driver.text
    session.worker.channels["open"].compiles = True
    x, y = driver.app.ui.places["viewport"].centre
    driver.drag((x, y), (x + 60, y + 20))
    imgui.GetIO().AddMouseWheelEvent(0, 1)
    driver.press("U")
    camera = driver.state.camera
    assert camera.up == "z" and camera.zoom > 1 and camera.yaw != State().camera.yaw
    assert "only once" in driver.text and not driver.app.ui.clipped

    shown, area = session.preview, driver.app.ui.places["viewport"]
    for refused in (tmp_path / "missing.obj", bad):
        session.open("mesh", str(refused))
        session.update()
        while session.message is None:  # The worker is held back, so it is the reader's.
            time.sleep(0.01)
            session.update()
        assert refused.name in session.message.text and driver.state.mesh == str(path)
        assert session.preview is shown and session.opening and driver.state.camera == camera
    driver.press("G")
    places, refusal = driver.app.ui.places, session.message
    assert places["viewport"] == area and places["progress"].top > places["message"].bottom
    reset(driver.state)
    before = driver.app.lens.project((shape.vertices - shown.file_centre) * shown.file_scale)
    assert ps.pick(screen_coords=tuple(before.mean(axis=0))).structure_name == "preview"

    def drift():
        points = (shape.vertices - driver.scene.file_centre) * driver.scene.file_scale
        return np.abs(driver.on_screen(points) - before).max()

    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(preview_stage, "time", clock)
    driver.release()
    while session.scene is None:
        time.sleep(0.01)
        session.update()
        assert session.message is refusal
    driver.tick()
    assert drift() < 0.01 and not ps.has_surface_mesh("preview")
    clock.monotonic = lambda: 1.0
    driver.tick()
    assert drift() > 20 and driver.state.camera == camera


def test_a_session_goes_through_its_phases(starting, ball, tmp_path):
    session = starting.session

    def phase_after_opening(kind, path):
        session.open(kind, str(path))
        assert session.phase is Phase.DUE
        session.update()
        return session.phase

    assert phase_after_opening("mesh", tmp_path / "missing.obj") is Phase.EMPTY
    assert phase_after_opening("mesh", ball) is Phase.OPENING
    starting.until(lambda: session.preview)
    session.restore(State(mesh=str(ball), model="nobody"))
    session.update()
    assert session.phase is Phase.PREVIEW_ONLY and session.scene is None
    assert phase_after_opening("mesh", tmp_path / "missing.obj") is Phase.PREVIEW_ONLY
    assert phase_after_opening("model", "human") is Phase.OPENING
    starting.release()
    starting.wait()
    assert session.phase is Phase.SHOWN and session.preview is None
    assert phase_after_opening("model", "nobody") is Phase.SHOWN and session.state.model == "human"


def test_compiling_a_kernel_is_noticed():
    told = []
    with on_compiling(lambda: told.append(True)):
        numba.cfunc("void()")(lambda: None)
    assert told == [True]


def test_the_reader_needs_neither_torch_nor_a_compiler():
    code = "import sys, viewer.jobs.preview; print({'torch', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_a_large_mesh_is_thinned_and_keeps_its_shape(monkeypatch, unit):
    monkeypatch.setattr(preview, "MOST_TRIANGLES", 1000)
    sphere = trimesh.creation.icosphere(4)
    unused = [[500, 0, 0]]
    shown = preview.preview_of(as_mesh((unit * np.r_[sphere.vertices + 2, unused], sphere.faces)))
    assert 300 < len(shown.faces) <= 1000 and shown.oriented
    points = (shown.vertices / shown.file_scale + shown.file_centre) / unit
    assert np.linalg.norm(points - 2, axis=1) == pytest.approx(1, abs=0.02)


def test_a_mesh_with_no_area_has_no_preview():
    assert preview.preview_of(as_mesh((np.ones((3, 3)), [[0, 1, 2]]))) is None


def test_the_course_runs_the_network_only_once_it_is_needed(shared_driver, ball, tmp_path):
    driver, worker = shared_driver, shared_driver.session.worker
    driver.reset(mesh=str(shutil.copy(ball, tmp_path)), workspace="lesson")
    source, jobs = driver.scene.source, RemoteModule("tests.viewer.jobs")
    patch = worker.request("test", "Solving", remote.surface.patch, source, 0)
    has_run = worker.request("other test", "Asking", jobs.has_run, source)
    driver.wait()
    assert patch.value is not None and has_run.value is False
    assert "e1" in driver.picture.marks and driver.state.workspace == "lesson"
    driver.state.workspace = "explore"
    driver.tick()
    assert driver.scene is None or driver.scene.ran
    driver.wait()
    assert driver.scene.explorable and driver.state.workspace == "explore"
