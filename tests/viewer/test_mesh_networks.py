"""Networks without our layers in the window, and subjects that share a surface."""

import numpy as np
import pytest
import torch
import trimesh

from get_core import as_model, predict
from get_core._support.quantities import Quantity
from get_core.nn import ModelConfig, build_model, save_model
from tests.debug.test_mesh_networks import Radial
from tests.nn.mesh_networks import PointNet
from tests.viewer.debugging import click, listed, start, supply, value_of
from viewer.cli import parser
from viewer.opening import first_state
from viewer.shell.saving import save_view

EGG = trimesh.creation.icosphere(2).apply_scale([1, 1.3, 0.8])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def eggs(tmp_path):
    for number in range(3):
        egg = EGG.copy().apply_scale([1, 1 + number / 10, 1])
        egg.export(tmp_path / f"{number}.ply")
        np.savetxt(tmp_path / f"{number}.txt", egg.vertices[:, 1] > 0, fmt="%d")
    return tmp_path


def press(driver, key):
    driver.press(key)
    driver.wait()


@pytest.mark.parametrize(("on", "invariant"), [("vertices", 0), ("faces", 1), ("mesh", 0)])
def test_explore_shows_its_result_and_tests_only_rotations(driver, ball, on, invariant):
    net = PointNet(3, on, invariant)
    driver.reset(mesh=str(ball), model=supply(driver, net))
    assert driver.state.workspace == "explore" and listed(driver, "view") == ["segmentation"]
    expected = predict(net, ball).filled_logits("vertices")[driver.scene.file_vertex]
    np.testing.assert_allclose(driver.scene.rows(driver.scene.working), expected, atol=1e-5)
    for key in ("G", "A", "5"):
        driver.session.message = None
        press(driver, key)
        assert "reads vertices and faces" in driver.session.message.text
    assert not driver.session.experiment.count and driver.state.view == "segmentation"
    press(driver, "R")
    (own,) = driver.session.experiment.trial.readings
    assert (own.error < 1e-4) == invariant


def test_a_graph_module_without_attention_is_tested_in_frames_that_really_turn(driver, ball):
    class Framed(torch.nn.Module):
        def forward(self, graph):
            return graph.local_coordinates

    driver.reset(mesh=str(ball), model=supply(driver, Framed()))
    press(driver, "G")
    assert driver.session.experiment.trial.readings[0].error > 0.1
    press(driver, "5")
    assert "needs a model with attention layers" in driver.session.message.text


@pytest.mark.parametrize(("make", "count"), [(lambda: PointNet(3), 3), (Radial, 2)])
def test_features_draws_any_submodules_channels(driver, ball, make, count):
    start(driver, "features", ball, supply(driver, net := make()), module="last")
    assert len(listed(driver, "channel")) == count
    click(driver, "channel:1")
    expected = predict(net, ball).vertex_logits[:, 1]
    assert value_of(driver, "Highest") == f"{expected.max():.3g}"
    drawn = driver.picture.scale(expected[driver.scene.file_vertex])
    np.testing.assert_allclose(driver.picture.colours, drawn, atol=0.02)


def test_the_debugging_tools_work_or_say_what_they_need(driver, eggs):
    name = supply(driver, as_model(PointNet(on="faces"), class_names=("low", "high")))
    start(driver, "find", eggs / "0.ply", name, data_path=str(eggs), compare_path="human")
    assert len(listed(driver, "mesh")) == 3
    click(driver, "tool:similar")
    assert len(listed(driver, "place")) == 4
    click(driver, "tool:compare")
    assert "They disagree on" in driver.text and driver.session.message is None
    for tool in ("drill", "attribute", "intervene", "symmetry"):
        click(driver, f"tool:{tool}")
        assert "needs a network of get_core's layers" in driver.text
    click(driver, "tool:diagnose")
    assert "skipped\nHeads" in driver.text
    click(driver, "finding:0")
    assert driver.state.workspace == "explore" and driver.state.pose.rotates


def test_a_subject_opens_with_its_own_signals_and_labels(driver, tmp_path):
    (study := tmp_path / "study").mkdir()
    EGG.export(study / "surface.ply")
    heats = dict(zip(("ann", "bo", "cy"), EGG.vertices.T, strict=True))
    for name, heat in heats.items():
        np.savez(study / f"{name}.npz", heat=heat)
        np.savetxt(study / f"{name}.txt", heat > 0, fmt="%d")
    signals = (Quantity(name="heat", kind="scalar"),)
    config = ModelConfig(class_names=("a", "b"), signals=signals, samples=256, fields=2)
    save_model(build_model(config), model := tmp_path / "heat.safetensors")

    def opened():
        scene = driver.scene
        heat = heats[name := scene.name.partition(".")[0]]
        found = scene.values.inputs.surface["heat"].working[:, 0]
        np.testing.assert_allclose(found, heat[scene.file_vertex], atol=1e-5)
        assert np.array_equal(scene.truth.classes, heat > 0)
        return name

    options = parser().parse_args(["--data", str(study), "--model", str(model)])
    driver.session.restore(first_state(options)[0])
    driver.wait()
    rows = listed(driver, "mesh")
    assert len(rows) == 3 and rows[0].startswith(opened())
    click(driver, f"mesh:{rows[1]}")
    assert rows[1].startswith(home := opened())
    save_view(driver.state, view := tmp_path / "view.json")
    click(driver, "tool:similar", "place:0")
    assert opened() != home
    driver.session.restore(first_state(parser().parse_args([str(view)]))[0])
    driver.wait()
    assert opened() == home
