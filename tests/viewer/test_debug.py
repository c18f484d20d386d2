"""The debugging workspace, through real clicks: each planted fault is found and placed."""

import json
import re
from typing import get_args

import numpy as np
import pytest
import torch
import trimesh
from scipy.special import softmax

from get_core import as_model, debug, load_model, predict
from get_core.kernels import TRANSPORT_RULES
from get_core.nn import ModelConfig, SelfAttention, build_model, save_model
from tests.debug.subjects import Own, bias_by_direction, flipped
from tests.viewer.debugging import BODY, click, listed, painted, start, supply, value_of
from viewer.state.debug import ToolName


@pytest.fixture
def driver(shared_driver):
    """Each test sets its own scene."""
    shared_driver.resize(1280, 720)
    return shared_driver


def test_one_edge_adds_up_and_follows_an_edit(driver, ball):
    start(driver, "drill", ball)
    assert len(listed(driver, "head")) == 32
    click(driver, "head:3:1")
    disc, plot = driver.app.shell.focus.disc(), driver.app.ui.places["disc"]
    place = np.abs(disc.log_map).argmax()
    offset = disc.log_map[place] / disc.radius * (plot.height / 2 - driver.app.ui.px(20))
    offset *= np.exp(1j * driver.app.shell.focus.turn_on_screen(disc.centre))
    driver.click_at(plot.centre[0] + offset.real, plot.centre[1] - offset.imag)
    driver.wait()
    texts = driver.app.ui.texts
    assert f"The edge from vertex {driver.scene.vertex_of(disc.samples[place])}" in texts
    recorded = driver.scene.layers[3].weights[disc.edges, 1][place]
    key, carried = (
        np.array(texts[texts.index(name) + 1 :][:9], float) for name in ("key", "carried")
    )
    names = "Score", "× area", "÷ sum over the disc", "= weight α"
    score, area, total, weight = (float(value_of(driver, name)) for name in names)
    assert score == pytest.approx((key + carried).clip(0).mean(), abs=2e-3)
    assert weight == pytest.approx(recorded, abs=1e-5)
    assert weight == pytest.approx(score * area / total, rel=0.02, abs=1e-4)

    assert np.ptp(driver.picture.marks["members"].colour, axis=0).max() > 0.01
    click(driver, "tool:intervene", "head:3:1", "head:3:1", "tool:drill")
    assert np.ptp(driver.picture.marks["members"].colour, axis=0).max() < 1e-3


def test_roses_stay_put_unless_the_layer_is_broken(driver, ball):
    def roses():
        marks = driver.picture.marks
        return np.sort(np.r_[marks["positive"].points, marks["negative"].points], axis=0)

    model = Own()
    bias_by_direction(model.far)
    start(driver, "features", ball, supply(driver, model))
    before, axis = roses(), driver.picture.marks["own e1"].vectors
    click(driver, "turn any", "turn cyclic")
    assert (
        np.allclose(roses(), before, atol=1e-6) and float(value_of(driver, "Roses moved by")) < 1e-6
    )
    assert not np.allclose(driver.picture.marks["own e1"].vectors, axis)
    assert len(listed(driver, "kernel")) == 5
    driver.click("head:1:0")
    driver.wait()
    assert "far, field 0" in driver.text and float(value_of(driver, "Roses moved by")) > 0.01
    click(driver, "glyph:direction")
    arrows = driver.picture.marks["peaks"]
    assert len(arrows.points) and np.allclose((arrows.vectors * arrows.normals).sum(1), 0)
    click(driver, "tool:drill")
    assert not driver.state.pose.regauges


def test_attribution_reports_its_own_completeness(driver, ball):
    model = Own()
    start(driver, "attribute", ball, supply(driver, model))
    assert (
        "draws on the input" in driver.text and np.ptp(driver.picture.colours, axis=0).max() > 0.3
    )
    click(driver, "class:2", "steps:16")
    assert "Red speaks for class 2" in driver.text
    names = "Change of the logit", "Sum over the samples"
    change, total = (float(value_of(driver, name)) for name in names)
    graph = predict(as_model(model), ball).geometry.graph
    found = debug.integrated_gradients(model, graph, driver.app.shell.focus.sample, 2, steps=16)
    assert (change, total) == pytest.approx((found.change, found.values.sum()), abs=1e-3)
    assert value_of(driver, "Completeness error") == f"{found.completeness_error:.1%}"


def test_edits_change_the_labels_and_the_accuracy(driver):
    start(driver, "intervene")
    loaded = value_of(driver, "Accuracy as loaded")
    assert value_of(driver, "Accuracy now") == loaded
    assert loaded == f"{driver.scene.truth.accuracy:.1%} of vertices"
    click(driver, "transport:extension")
    assert "No edits yet" in driver.text
    click(driver, "head:15:0", "block:encoder.0", "transport:none")
    edits = debug.Intervention(
        muted_heads=[("decoder.1.second", 0)], muted_blocks=["encoder.0"], transport="none"
    )
    with debug.intervene(model := load_model("human"), edits):
        now = debug.accuracy(predict(model, BODY), np.loadtxt(BODY[:-3] + "txt", dtype=int))
    assert value_of(driver, "Accuracy now") == f"{now:.1%} of vertices" != loaded
    made_right, made_wrong = (
        painted(driver.picture, driver.picture.key, f"made {x} by the edits").mean()
        for x in ("right", "wrong")
    )
    assert made_right - made_wrong == pytest.approx(now - driver.scene.truth.accuracy)
    click(driver, "undo edits")
    assert (
        value_of(driver, "Accuracy now") == loaded and value_of(driver, "Labels changed") == "0.0%"
    )


def test_a_dead_head_is_diagnosed_and_ranks_as_harmless(driver, ball):
    model = Own()
    model.far.value_weight.data[2:] = 0
    start(driver, "diagnose", ball, supply(driver, model))
    assert "Warning in layer 1 (far)\nhead 1 is dead" in driver.text
    number = [x for x in driver.app.ui.texts if re.match("Warning|Note", x)].index(
        "Warning in layer 1 (far)"
    )
    click(driver, f"finding:{number}")
    assert "Layer 1 (far), head 1." in driver.text
    click(driver, "tool:intervene", "rank")
    assert len(listed(driver, "harm")) == 4 and value_of(driver, "1  ·  far, head 1") == "0.00%"
    click(driver, "harm:far:1")
    assert "1 edit" in driver.text and value_of(driver, "Labels changed") == "0.0%"


class Backwards(SelfAttention):
    def forward(self, features, level):
        TRANSPORT_RULES["backwards"], self.transport = flipped, "backwards"
        try:
            return super().forward(features, level)
        finally:
            del TRANSPORT_RULES["backwards"]


@pytest.mark.parametrize("fault", ["bias", "sign", None])
def test_broken_symmetry_stands_out_in_its_layer(driver, ball, fault):
    model = Own()
    if fault == "bias":
        bias_by_direction(model.far)
    elif fault == "sign":
        model.far.__class__ = Backwards
    start(driver, "symmetry", ball, supply(driver, model))

    def calm():
        picture = driver.picture
        return painted(picture, picture.key, "only rounding, below 1e-04").all()

    assert calm() == (fault is None) == ("No module breaks it" in driver.text)
    if fault is None:
        return
    assert (
        re.search(r"^1 of \d+ modules", driver.text, re.M) and listed(driver, "module")[0] == "far"
    )
    click(driver, "head:0:0")
    assert "that near adds is only rounding" in driver.text and calm()


def test_a_nan_checkpoint_opens_in_diagnose(driver, ball, tmp_path):
    from viewer.widgets.gui import imgui

    model = load_model("human")
    model.middle[1].first.value_weight.data[0, 0, 0] = torch.nan
    save_model(model, path := tmp_path / "nan.safetensors")
    driver.reset(mesh=str(ball), model=str(path))
    assert "1 error" in driver.text and "Error in layer 6 (middle.1.first)" in driver.text
    click(driver, "copy")
    first = json.loads(imgui.GetClipboardText())["findings"][0]
    assert first.keys() == {"severity", "layer", "message"} and first["layer"] == "middle.1.first"
    click(driver, "tool:drill")
    assert "needs a model whose output is finite" in driver.text
    click(driver, "workspace:explore")
    assert "can only be debugged" in driver.text
    driver.session.open("model", "human")
    driver.wait()
    assert "Accuracy unknown" in driver.text and "Error in" not in driver.text
    assert "passed\nFinite numbers" in driver.text
    click(driver, "workspace:explore")
    assert "view:attention" in driver.app.ui.places


def test_two_models_share_one_camera(driver):
    start(driver, "compare", compare_path="human", difference="parts")
    assert value_of(driver, "They disagree on") == "0.0% of vertices"
    # Close up, each would reach into the other's half.
    click(driver, "fly")
    half, pixels = driver.app.ui.places["viewport"], driver.screenshot().astype(int)
    left, width, rows = int(half.left), int(half.width), slice(60, int(half.bottom) - 220)
    first, second = (pixels[rows, x + 8 : x + width - 8] for x in (left, left + width))
    assert first.std() > 20 and (np.abs(first - second).max(axis=2) > 60).mean() < 0.02

    sample = driver.app.shell.focus.sample
    x, y = driver.on_screen(driver.scene.positions[sample])
    driver.click_at(x + half.width, y)
    assert driver.scene.sample_of[driver.state.vertex] == sample

    click(driver, "compare:human-gat", "difference:marked")
    ours, theirs = (predict(load_model(name), BODY) for name in ("human", "human-gat"))
    marked = painted(driver.picture.twin, driver.picture.key, "they disagree")
    assert marked.any() and np.array_equal(marked, ours.vertex_labels != theirs.vertex_labels)
    click(driver, "workspace:explore")
    assert driver.app.shell.stage.twin is None


def test_an_unfit_second_model_is_refused_by_name(driver, ball, classifier, tmp_path):
    start(driver, "compare", ball, compare_path=str(classifier))
    assert "shapes cannot be compared with human: it names the whole mesh" in driver.text
    assert "They disagree on" not in driver.text
    assert "human-gat" in listed(driver, "compare") and "shrec11" not in listed(driver, "compare")
    model = load_model("human")
    model.middle[1].first.value_weight.data[0, 0, 0] = torch.nan
    save_model(model, path := tmp_path / "nan.safetensors")
    start(driver, "compare", ball, compare_path=str(path))
    assert driver.session.message.text.startswith("nan.safetensors on ball")


def test_every_tool_fits_the_window_and_takes_a_classifier(driver, classifier, tmp_path):
    for number, name in enumerate(("100%s##a", "cat")):
        (tmp_path / name).mkdir()
        trimesh.creation.icosphere(2).apply_scale([1, 2 + number, 3]).export(
            tmp_path / name / "x.ply"
        )
    start(driver, "find", model=classifier, data_path=str(tmp_path), open_worst=True)
    assert driver.scene.name == "x.ply" and value_of(driver, "True class") in ("100%s##a", "cat")
    for tool in get_args(ToolName):
        click(driver, f"tool:{tool}")
        assert driver.session.message is None and not driver.app.ui.overflowing, tool
        assert driver.picture.key or driver.picture.scale, tool


def test_a_saved_view_keeps_the_hunt(driver, ball, tmp_path):
    from viewer.registry import WORKSPACES
    from viewer.shell.saving import load_view, save_view

    start(driver, "intervene", ball, cell=(1, 2), compare_path="human-gat", data_path="bodies")
    click(driver, "head:0:1", "block:middle.0")
    save_view(driver.state, tmp_path / "view.json")
    assert load_view(tmp_path / "view.json", WORKSPACES)[0].debug == driver.state.debug


def test_a_vertex_has_the_librarys_probability_in_every_workspace(driver):
    prediction = predict(load_model("human"), "body")
    vertices = prediction.geometry.sample_vertices
    own = softmax(prediction.sample_logits, axis=1).max(1)
    vertex = vertices[np.abs(prediction.vertex_probabilities[vertices].max(1) - own).argmax()]
    chances = prediction.vertex_probabilities[vertex]
    for workspace in ("explore", "debug"):
        driver.reset(vertex=int(vertex), workspace=workspace)
        assert f"{chances.max():.1%}" in driver.app.ui.texts


@pytest.mark.parametrize("tool", get_args(ToolName))
def test_every_tool_takes_a_tetrahedron(driver, tmp_path, tool):
    path = tmp_path / "tetra.obj"
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n")
    start(driver, tool, path)
    assert driver.session.message is None and len(driver.picture.colours) == 4


def test_a_model_of_other_classes_is_not_scored_on_the_shipped_body(driver, tmp_path):
    save_model(
        build_model(ModelConfig(class_names=("a", "b", "c"))), path := tmp_path / "m.safetensors"
    )
    start(driver, "find", model=path)
    assert driver.scene.truth is None and "This mesh has no labels" in driver.text
