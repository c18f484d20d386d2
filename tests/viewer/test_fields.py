"""Models that read signals and predict fields, in the window."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
import trimesh

import get_core
from get_core._support.quantities import Quantity
from get_core.nn import ModelConfig, build_model, save_model
from tests.viewer.test_layout import VIEWS, assert_whole
from viewer.experiment import ROUNDING
from viewer.jobs.streamlines import REACH, Tracer
from viewer.state import Pose
from viewer.workspaces.debug.workspace import TOOLS

SMALL = {"samples": 256, "fields": 2, "heads": 1, "order": 3, "exact": True, "fine_blocks": 1}
HEAT = Quantity(name="heat 100%s##", unit="°C")
SIGNALS = HEAT, Quantity(name="paint", kind="colour"), Quantity(name="load", on="mesh", mean=(2,))


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    """Fine enough for `flow` to work on its own vertices."""
    path = tmp_path_factory.mktemp("ball") / "ball.ply"
    trimesh.creation.icosphere(3).apply_scale([1, 1.2, 0.9]).export(path)
    return path


@pytest.fixture
def flow(shared_driver, ball):
    shared_driver.resize(1280, 720)
    shared_driver.reset(mesh=str(ball), model="flow")
    assert shared_driver.session.message is None
    return shared_driver


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A mesh with its signals and truths, and two untrained models that read them."""
    folder, mesh = tmp_path_factory.mktemp("fields"), trimesh.creation.icosphere(3)
    mesh.apply_scale([1, 1.3, 0.8]).export(folder / "egg.ply")
    x = mesh.vertices[:, 0]
    arrays = {HEAT.name: 20 + x, "paint": (mesh.vertices + 2) / 4, "load": [3.0], "mass": [5.0]}
    arrays |= {"wear": np.where(x > 0.5, np.nan, 2 + x), "push": mesh.vertices}
    np.savez(folder / "egg.npz", **arrays)
    targets = (
        Quantity(name="wear", unit="mm", mean=(2,)),
        Quantity(name="push", kind="vector"),
        Quantity(name="mass", on="mesh", unit="kg", mean=(4,)),
    )
    configs = {
        "fields": ModelConfig(task="regression", signals=SIGNALS, targets=targets, **SMALL),
        "parts": ModelConfig(class_names=("a", "b"), signals=SIGNALS[:1], detail=True, **SMALL),
    }
    torch.manual_seed(0)
    for name, config in configs.items():
        save_model(build_model(config), folder / f"{name}.safetensors")
    return folder


def open_own(driver, folder, model):
    mesh, model = str(folder / "egg.ply"), str(folder / f"{model}.safetensors")
    driver.reset(mesh=mesh, model=model)
    assert driver.session.message is None
    return get_core.predict(get_core.load_model(model), mesh)


def velocity(driver):
    return driver.app.shell.focus.predicted.surface["velocity"].working


def do(driver, *controls):
    for control in controls:
        driver.click(control)
        driver.wait()


def test_streamlines_of_a_spin_are_its_circles():
    sphere = trimesh.creation.icosphere(4, radius=0.28)
    vertices = np.asarray(sphere.vertices)
    seeds = np.flatnonzero(np.abs(vertices[:, 2]) < 0.2)[:40]
    tracer = Tracer(vertices, np.asarray(sphere.faces), seeds)
    lines = tracer(np.cross([0, 0, 1], vertices))
    assert np.ptp(lines[..., 2], axis=1).max() < 0.004
    run = np.linalg.norm(np.diff(lines, axis=1), axis=2).sum(1)
    assert run == pytest.approx(2 * REACH, rel=0.03)
    assert (np.cross(lines[:, :-1], lines[:, 1:])[..., 2] > 0).all()
    assert not np.ptp(tracer(np.full_like(vertices, np.nan)), axis=1).any()


def test_flow_opens_with_a_default_wind_and_follows_a_typed_one(flow, ball):
    assert "wind, by default" in flow.text and "inviscid" in flow.text
    assert {"arrows", "streamlines", "steered"} <= flow.picture.marks.keys()
    flow.type("signal:wind", "0, 2, 1")
    flow.wait()
    expected = get_core.predict(get_core.load_model("flow"), ball, signals={"wind": [0, 2, 1]})
    wanted = expected.vertex_values["velocity"][flow.scene.file_vertex]
    assert velocity(flow) == pytest.approx(wanted, abs=1e-3)
    for text, said in (("0, 0, 0", "must not be zero"), ("1, nan", "takes 3 numbers")):
        flow.type("signal:wind", text)
        flow.wait()
        assert said in flow.session.message.text and flow.state.signals == {"wind": [0, 2, 1]}
    do(flow, "own inputs")
    assert flow.scene.values.inputs.whole["wind"].tolist() == [1, 0, 0]


def test_the_streamlines_follow_the_winds_arrow_while_it_is_held(flow):
    lines, arrow = flow.picture.marks["streamlines"].points, flow.picture.marks["steered"]
    camera, (x, y) = flow.state.camera, flow.on_screen(flow.scene.middle)
    flow.move(*flow.on_screen(arrow.points[0] + arrow.vectors[0] / 2))
    flow.button(True)
    flow.move(x, y - 150)
    flow.wait()
    assert flow.scene.values.inputs.whole["wind"][1] < -0.95
    assert not np.array_equal(flow.picture.marks["streamlines"].points, lines)
    flow.button(False)
    assert flow.state.camera == camera and flow.state.vertex is None
    arrow = flow.picture.marks["steered"]
    flow.drag(flow.on_screen(arrow.points[1] + arrow.vectors[1] / 2), (x + 150, y))
    assert flow.state.signals["wind"][0] > 0.9


def test_the_exact_flow_stands_beside_the_prediction_and_follows_the_wind(flow):
    do(flow, "exact")
    assert flow.picture.twin.caption == "The exact velocity."
    flow.click("dial", 0.5, 0.02)
    flow.wait()
    values = flow.scene.values
    true = values.truth.surface["velocity"].working
    assert true.mean(0).argmax() == 1
    error = np.linalg.norm(velocity(flow) - true) / np.linalg.norm(true)
    assert values.errors["velocity"] == pytest.approx(error, rel=0.25) and error < 0.4
    assert f"{values.errors['velocity']:.1%}" in flow.text
    do(flow, "quantity:pressure", "field:error")
    assert flow.picture.scale.title == "Error of pressure" and flow.picture.twin is None


def test_a_box_shows_the_flow_across_its_large_faces(flow, tmp_path):
    trimesh.creation.box([1, 2, 3]).export(tmp_path / "box.ply")
    flow.reset(mesh=str(tmp_path / "box.ply"), model="flow")
    do(flow, "exact")
    true = flow.scene.values.truth.surface["velocity"].working
    assert len(true) > 1000
    assert np.linalg.norm(velocity(flow) - true) < 0.3 * np.linalg.norm(true)


def test_an_open_mesh_gets_a_warning_and_no_exact_flow(flow):
    flow.reset(mesh="saddle", model="flow")
    assert "The mesh is open" in flow.text
    do(flow, "exact")
    assert "only round a closed one" in flow.session.message.text and not flow.state.exact_flow


def test_a_gauge_turns_the_coordinates_and_only_the_controls_arrows(flow):
    def coordinates():
        return flow.app.ui.texts[flow.app.ui.texts.index("   along e₁, e₂") + 1]

    before, arrows = coordinates(), flow.picture.marks["arrows"].vectors
    flow.state.pose = Pose("any", seed=3)
    flow.wait()
    own, control = flow.session.experiment.trial.readings
    assert own.error < ROUNDING < control.error / 10 and "Nothing changed" in flow.text
    assert coordinates() != before
    assert flow.picture.marks["arrows"].vectors == pytest.approx(arrows, abs=1e-5)
    still = flow.picture.scale(np.array(0.0))
    assert np.abs(flow.picture.colours - still).max() < 0.01
    assert np.median(np.abs(flow.picture.twin.colours - still).max(1)) > 0.1
    assert "streamlines" in flow.picture.marks and "streamlines" in flow.picture.twin.marks
    do(flow, "show_control")
    assert flow.picture.twin is None

    do(flow, "rotation")
    (own,) = flow.session.experiment.trial.readings  # No control of bodies joins it.
    assert own.error < ROUNDING
    assert flow.picture.marks["arrows"].vectors == pytest.approx(arrows, abs=1e-5)
    assert flow.app.shell.stage.transform[:3, :3] == pytest.approx(flow.state.pose.matrix())


def test_attention_is_that_of_the_wind_on_screen(flow):
    before = flow.scene.layers[0].weights
    flow.state.signals = {"wind": [0, 1, 0]}
    flow.wait()
    do(flow, "view:attention")
    assert np.abs(flow.app.shell.focus.layers[0].weights - before).max() > 1e-5


@pytest.mark.parametrize("present", [False, True])
def test_every_view_fits(flow, present):
    flow.state.signals, flow.state.exact_flow = {"wind": [0, 1, 0]}, True
    flow.state.present, flow.state.pose = present, Pose("any")
    for view in VIEWS:
        flow.state.view = view
        flow.wait()
        assert_whole(flow)
    assert flow.session.message is None


def test_the_debugging_tools_open(flow):
    do(flow, "workspace:debug")
    for name in TOOLS:
        if name != "diagnose":
            flow.tool(name)
            flow.wait()
            assert flow.state.debug.tool == name and flow.session.message is None


def test_the_wind_is_saved_and_exported(flow, tmp_path):
    flow.type("signal:wind", "0,0,3")
    flow.wait()
    shown = velocity(flow)
    flow.press("E")
    flow.type("path", str(tmp_path / "out.npz"))
    flow.wait()
    exported = np.load(tmp_path / "out.npz")["velocity"]
    assert exported[flow.scene.file_vertex] == pytest.approx(shown)
    flow.app.shell.saved_views.save(view := tmp_path / "view.json")
    assert json.loads(view.read_text())["state"]["signals"] == {"wind": [0, 0, 3]}
    flow.reset(mesh=flow.state.mesh, model="flow")
    flow.app.shell.drop([str(view)])
    flow.wait()
    assert velocity(flow) == pytest.approx(shown, abs=1e-5)


def test_own_signals_give_inputs_truth_and_error(shared_driver, folder):
    driver = shared_driver
    expected = open_own(driver, folder, "fields")
    wear, scale = expected.vertex_values["wear"][driver.scene.file_vertex], driver.picture.scale
    assert scale.title == "wear, in mm"
    assert driver.picture.colours == pytest.approx(scale(wear), abs=1e-3)
    mass = expected.mesh_values["mass"]
    shown = re.search(r"^(\S+) kg$", driver.text, re.MULTILINE)[1]
    assert float(shown) == pytest.approx(mass, rel=0.01)
    assert f"{abs(mass - 5) / 5:.1%}" in driver.text
    do(driver, "field:truth")
    assert "unknown" in dict(driver.picture.key)

    driver.click("quantity", 0.66)
    driver.wait()
    assert driver.picture.scale.title == f"{HEAT.name}, in °C"
    assert (driver.picture.scale.low, driver.picture.scale.high) == (19, 21)
    driver.click("quantity", 0.99)
    driver.wait()
    paint = np.load(folder / "egg.npz")["paint"]
    assert driver.picture.colours == pytest.approx(paint[driver.scene.file_vertex])

    driver.type("signal:load", "7")
    driver.wait()
    assert not driver.scene.values.errors and "truth is for another load" in driver.text


def test_a_missing_signal_is_named_and_the_scene_stays(flow, folder):
    flow.session.open("model", str(folder / "fields.safetensors"))
    flow.wait()
    assert f"has no signal {HEAT.name!r}; signals found" in flow.session.message.text
    assert flow.scene.model.name == flow.state.model == "flow"


def test_a_segmenter_shows_its_decoded_vertices_and_its_inputs(shared_driver, folder):
    driver = shared_driver
    expected = open_own(driver, folder, "parts")
    scene, logits = driver.scene, expected.vertex_logits[driver.scene.file_vertex]
    assert scene.rows(scene.working) == pytest.approx(logits, abs=1e-5)
    assert replace(scene, decoded=None).rows(scene.working) != pytest.approx(logits, abs=1e-5)
    do(driver, f"quantity:{HEAT.name}")
    assert driver.picture.caption == f"The input {HEAT.name}."
