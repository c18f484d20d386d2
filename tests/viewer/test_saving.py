"""Saved views: there and back, on another machine, and from files that are no good."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from get_core._support.errors import InputError
from get_core._support.shipped import shipped
from viewer.registry import WORKSPACES
from viewer.shell import saving
from viewer.state import Camera, Pose, State

VERSION_1 = Path(__file__).parent / "data" / "version-1.json"
AS_SAVED = State(layer=0, head=0)
"""An old view leaves nothing to the attention view's choice."""


def view(**state):
    return json.dumps({"format": "get-viewer view", "version": 1, "state": state})


def test_a_view_saved_by_dialog_comes_back_by_dialog_as_the_same_picture(driver, tmp_path):
    for key in ("5", "H", "RightBracket", "G", "T"):
        driver.press(key)
    driver.type("vertex", "100")
    driver.press("S")
    driver.type("path", str(tmp_path / "50% ##1"))
    driver.wait()
    state, colours, eye = replace(driver.state), driver.picture.colours, driver.app.lens.eye
    assert (tmp_path / "50% ##1.json").stat().st_size < 4000
    driver.reset()
    driver.press("V")
    driver.type("path", str(tmp_path / "50% ##1.json"))
    driver.wait()
    assert driver.state == state != State() and driver.session.message is None
    assert driver.picture.colours == pytest.approx(colours, abs=1e-3)
    assert driver.app.lens.eye == pytest.approx(eye) and "Nothing changed" in driver.text


def test_a_view_saved_by_release_c342efd_opens_whole(driver):
    driver.app.shell.saved_views.open(VERSION_1.with_name("released.json"))
    driver.wait()
    state = driver.state
    assert (state.mesh, state.view, state.theme) == ("body-waving", "attention", "light")
    assert (state.vertex, state.layer, state.head, state.show_wireframe) == (1200, 2, 1, True)
    assert state.pose == Pose("any", 3, rotation=(0, 20, 0))
    assert state.model == driver.scene.model.name == "human-exact"
    assert not driver.scene.model.drifts and state.overrides == ()


def test_a_file_of_version_1_opens_and_its_missing_fields_take_defaults(driver):
    driver.app.shell.drop([str(VERSION_1)])
    driver.wait()
    pose, camera = Pose("cyclic", 7, rotation=(0, 20, 0)), Camera((0, 0.25, 0), 30, 10, 2)
    wanted = replace(
        AS_SAVED, view="logmap", theme="light", vertex=4944, radius=0.3, pose=pose, camera=camera
    )
    assert driver.state == wanted and "Samples within 0.30" in driver.text


def test_a_view_of_a_shipped_model_that_was_since_retrained_opens_with_a_notice(tmp_path):
    state, path = State(model="shrec11", evidence_class=7), tmp_path / "a.json"
    saving.save_view(state, path)
    digest = hashlib.sha256(shipped("model")["shrec11"].read_bytes()).hexdigest()
    path.write_text(path.read_text().replace(digest, "0" * 64))
    found, warning = saving.load_view(path, WORKSPACES)
    assert found == state and "shrec11 changed" in warning


def test_files_are_found_on_another_machine_and_changes_are_told(ball, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    (here / "meshes").mkdir(parents=True)
    mesh = shutil.copy(ball, here / "meshes")
    state = State(mesh=mesh, model=str(shipped("model")["human"]))
    state.debug = replace(state.debug, run_path=str(here / "meshes"), data_path="bodies")
    state.debug.compare_path, state.debug.muted_heads = "human-gat", (("a.b", 1),)
    saving.save_view(state, here / "a.json")
    assert str(tmp_path) not in (here / "a.json").read_text()
    here.rename(there)
    found, warning = saving.load_view(there / "a.json", WORKSPACES)
    assert (found.mesh, found.model, warning) == (str(there / "meshes" / "ball.ply"), "human", "")
    assert found.debug == replace(state.debug, run_path=str(there / "meshes"))
    beside = Path(found.mesh).rename(there / "ball.ply")
    assert saving.load_view(there / "a.json", WORKSPACES)[0].mesh == str(beside)
    beside.write_bytes(b"another mesh")
    assert "ball.ply changed" in saving.load_view(there / "a.json", WORKSPACES)[1]
    beside.unlink()
    with pytest.raises(InputError, match=r"a\.json: meshes/ball\.ply is missing"):
        saving.load_view(there / "a.json", WORKSPACES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (view()[:-9], "is damaged"),
        ("[" * 10**5, "is damaged"),
        ('{"asset": 1}', "is not a view"),
        (view().replace("1", "5"), "needs a newer get-viewer"),
        (view(vertex="7"), "vertex must be a whole number"),
        (view(layer=True), "layer must be a whole number"),
        (view(view="x-ray"), "view must be one of"),
        (view(camera={"zoom": 0}), "camera.zoom must be a number from 0.3 to 40"),
        (view(camera={"yaw": float("nan")}), "camera.yaw must be a number"),
        (view(pose={"rotation": [1, 2]}), "pose.rotation must be a list of 3"),
        (view(pose={"seed": -1}), "pose.seed must be a whole number from 0"),
        (view(debug={"tool": "hammer"}), "debug.tool must be one of"),
        (view(labelling={"size": 500}), "labelling.size must be a number from 4 to 120"),
        (view(labelling={"parts": 0}), "labelling.parts must be a whole number from 1"),
        (view(lesson={"name": "juggling"}), "there is no lesson"),
        (view(mesh="gone.obj"), "gone.obj is missing"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.json").write_text(content)
    with pytest.raises(InputError) as caught:
        saving.load_view(path, WORKSPACES)
    assert str(caught.value).startswith(f"{path}: ") and cause in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("state", "cause"),
    [({"vertex": 10**7}, "out of range"), ({"mesh": "empty.obj"}, "empty.obj: is empty")],
)
def test_a_view_that_fails_late_leaves_the_last_one_on_screen(driver, tmp_path, state, cause):
    (tmp_path / "empty.obj").touch()
    (path := tmp_path / "late.json").write_text(view(view="gauges", **state))
    driver.app.shell.drop([str(path)])
    driver.wait()
    assert f"{path}: " in driver.text and cause in driver.text and driver.state == State()


def test_only_typed_options_override_the_file(tmp_path):
    from viewer.cli import parser
    from viewer.opening import first_state

    saved = view(model="gone.safetensors", view="gauges", layer=2, head=1, present=True)
    (path := tmp_path / "a.json").write_text(saved)
    options = parser().parse_args([str(path), "--model", "human", "--layer", "0", "--no-present"])
    assert first_state(options)[0] == replace(AS_SAVED, view="gauges", head=1)


def test_the_up_axis_is_the_saved_one_unless_typed(tmp_path):
    from viewer.cli import parser
    from viewer.opening import first_state
    from viewer.state import Camera

    def camera(*arguments):
        return first_state(parser().parse_args(arguments))[0].camera

    saving.save_view(State(camera=Camera(yaw=40.0, up="x")), path := tmp_path / "a.json")
    assert camera("--up", "z") == Camera(up="z")
    assert camera(str(path)) == Camera(yaw=40.0, up="x")
    assert camera(str(path), "--up", "y") == Camera(yaw=40.0)


def test_an_input_is_never_overwritten(tmp_path):
    (labels := tmp_path / "parts.json").write_text("1")
    with pytest.raises(InputError, match="is an input"):
        saving.save_view(State(labels=str(labels)), labels)
    assert labels.read_text() == "1"
