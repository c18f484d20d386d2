"""The course as a whole: its command-line options, and the ways in and out."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import trimesh

from viewer.results.front import home_camera
from viewer.state import Camera
from viewer.worker import client
from viewer.workspaces.course.lessons import lessons
from viewer.workspaces.course.navigation import enter


def viewer(*arguments, flags=()):
    command = [sys.executable, *flags, "run_viewer.py", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_listing_lessons_imports_nothing_heavy():
    result = viewer("--list-lessons", flags=("-X", "importtime"))
    assert [line.split()[0] for line in result.stdout.splitlines()] == list(lessons())
    assert result.returncode == 0 and len(lessons()) == 12
    assert "torch" not in result.stderr and "polyscope" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--lesson", "knots"], "no lesson 'knots'"),
        (["--lesson", "comb", "--step", "-1"], "out of range"),
        (["--step", "1"], "needs --lesson"),
    ],
)
def test_a_bad_lesson_or_step_gets_one_line(arguments, said):
    result = viewer(*arguments)
    assert result.returncode != 0 and len(result.stderr.splitlines()) == 1
    assert said in result.stderr


def test_stepping_showing_and_leaving(shared_driver):
    driver = shared_driver
    driver.reset(workspace="lesson", mesh="torus", camera=Camera(zoom=5))
    assert driver.state.camera == home_camera(driver.scene, "y")
    driver.click("lesson:comb")
    driver.wait()
    driver.click("solve")
    driver.wait()
    assert driver.state.lesson.done == ["comb:0"] and driver.scene.name == "sphere"
    driver.click("restart")
    driver.wait()
    assert driver.state.lesson.done == []
    driver.press("PageDown")
    assert driver.state.lesson.step == 1
    driver.press("LeftArrow")
    driver.press("PageUp")
    assert driver.state.lesson.name is None
    driver.click("workspace:explore")
    driver.wait()
    assert driver.state.workspace == "explore" and driver.scene.name == "torus"


def test_the_course_and_the_other_workspaces_keep_each_others_place(shared_driver, ball):
    driver, camera = shared_driver, Camera(yaw=80, zoom=2, up="z")
    driver.reset(mesh=str(ball), vertex=7, camera=camera)
    state = driver.state
    driver.press("G")
    driver.wait()
    symmetry_test = driver.session.experiment.trial
    driver.click("workspace:lesson")
    assert not driver.session.experiment.history
    enter(state, "gauges", 1)
    driver.wait()
    state.lesson.turn, step = 25.0, (state.mesh, state.vertex, state.camera)
    driver.click("workspace:explore")
    assert (state.mesh, state.vertex, state.camera) == (str(ball), 7, camera)
    driver.wait()
    assert driver.session.experiment.trial is symmetry_test and driver.session.experiment.count == 1
    driver.click("workspace:lesson")
    driver.wait()
    assert (state.mesh, state.vertex, state.camera) == step
    assert (state.lesson.name, state.lesson.step, state.lesson.turn) == ("gauges", 1, 25.0)


def test_a_question_can_be_skipped(shared_driver):
    driver = shared_driver
    driver.reset(workspace="lesson", mesh="sphere")
    enter(driver.state, "gauges", 4)
    driver.wait()
    assert "Skip" in driver.text
    driver.click("next")
    assert (driver.state.lesson.name, driver.state.lesson.done) == ("logmap", [])


def test_an_old_view_of_the_control_opens_on_the_new_one(shared_driver, tmp_path):
    driver, path = shared_driver, tmp_path / "view.json"
    lesson = {"name": "network", "step": 0, "placed": True, "done": ["network:0"]}
    state = {"workspace": "lesson", "model": "human-gat", "pose": {"gauge": "cyclic"}}
    content = {"format": "get-viewer view", "version": 1, "state": state | {"lesson": lesson}}
    path.write_text(json.dumps(content))
    driver.app.shell.saved_views.open(path)
    driver.wait()
    assert driver.session.message is None and "First, a control" in driver.text
    assert "changes" in driver.picture.marks


def test_leaving_a_step_cancels_its_jobs_and_keeps_the_worker(shared_driver, monkeypatch):
    monkeypatch.setattr(client, "LENGTHY_PATIENCE", 0)
    driver, worker = shared_driver, shared_driver.session.worker
    driver.reset(workspace="lesson")
    process = worker.process
    enter(driver.state, "network", 5)
    driver.state.lesson.solving = True
    driver.until(lambda: worker.running and worker.running.title.startswith("Measuring"))
    for name in ("comb", "logmap", "gauges"):
        enter(driver.state, name, 0)
        driver.tick()
        assert not any(request.title.startswith("Measuring") for request in worker.pending)
    driver.wait()
    assert worker.process is process and driver.session.message is None


def test_a_large_scan_is_not_waited_for(shared_driver, monkeypatch, tmp_path):
    monkeypatch.setattr(client, "LENGTHY_PATIENCE", 0)
    driver, worker = shared_driver, shared_driver.session.worker
    driver.reset(mesh="sphere")
    process = worker.process
    trimesh.creation.icosphere(7).export(path := tmp_path / "scan.ply")
    driver.session.open("mesh", str(path))
    driver.until(lambda: worker.running and worker.running.lengthy)
    driver.session.cancel()
    driver.wait()
    assert worker.process is not process and driver.scene.name == "sphere"
