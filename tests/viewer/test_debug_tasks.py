"""The debugging workspace for models without classes: of fields, and of parts."""

import json
import shutil

import numpy as np
import pytest
import torch
import trimesh

import get_core
from get_core import debug
from get_core._support.quantities import Quantity
from get_core.nn import ModelConfig, build_model, save_model
from get_core.training import open_dataset
from get_core.training.evaluation import evaluate
from get_core.training.run import Run
from tests.viewer.debugging import begin, click, listed, painted, start, supply, value_of
from viewer.cli import parser
from viewer.state import State
from viewer.workspaces.debug import options

SMALL = {"samples": 256, "fields": 2, "heads": 1, "order": 3, "exact": True, "fine_blocks": 1}
TARGETS = (
    Quantity(name="wear", unit="mm", mean=(2,)),
    Quantity(name="push", kind="vector"),
    Quantity(name="mass", on="mesh", unit="kg", mean=(4,)),
)
CONFIGS = {
    "fields": ModelConfig(
        task="regression", signals=(Quantity(name="heat"),), targets=TARGETS, detail=True, **SMALL
    ),
    "parts": ModelConfig(task="parts", **SMALL),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Three meshes with signals and labels, and two untrained models of each task."""
    root = tmp_path_factory.mktemp("tasks")
    (folder := root / "data" / "train").mkdir(parents=True)
    for name, wear in (("a", 2), ("b", 0.3), ("c", 3)):
        mesh = trimesh.creation.icosphere(2).apply_scale([1, 1 + wear / 4, 0.8])
        mesh.export(folder / f"{name}.ply")
        x = mesh.vertices[:, 0]
        np.savez(folder / name, heat=x, wear=wear + x / 9, push=mesh.vertices, mass=[wear + 2.0])
        np.savetxt(folder / f"{name}.txt", x > wear / 5, "%d")
    for name, config in CONFIGS.items():
        for seed in (1, 2):
            torch.manual_seed(seed)
            model = build_model(config)
            for parameter in model.parameters():
                parameter.data += 0.1 * torch.randn_like(parameter)
            save_model(model, root / f"{name}-{seed}.safetensors")
    return root


def open_tool(driver, root, task, tool, **fields):
    mesh, model = root / "data" / "train" / "a.ply", root / f"{task}-1.safetensors"
    start(driver, tool, mesh, model, **fields)
    assert driver.session.message is None
    model = get_core.load_model(model)
    return model, get_core.predict(model, mesh)


def test_find_ranks_fields_by_relative_error_and_leads_to_the_worst_vertex(driver, root):
    model, _ = open_tool(driver, root, "fields", "find")
    driver.choose("data", str(root / "data"))
    driver.wait()
    report = evaluate(model, open_dataset(root / "data", targets=TARGETS)).as_json()
    assert listed(driver, "mesh") == sorted(report["meshes"], key=report["meshes"].get)[::-1]
    assert value_of(driver, "Relative error") == f"{report['relative_error']:.1%}"
    assert "training meshes" in driver.text and driver.scene.name == "b.ply"
    assert driver.picture.scale.title == "Error of wear, in mm"
    click(driver, "quantity:push", "worst vertex")
    assert driver.picture.scale.title == "Error of push"
    prediction = get_core.predict(model, driver.state.mesh)
    assert driver.state.vertex == debug.most_wrong_vertex(prediction, debug.true_values(prediction))


@pytest.mark.parametrize("packed", [False, True])
def test_a_model_that_reads_signals_starts_on_a_mesh_of_the_data(root, tmp_path, packed):
    data = shutil.make_archive(tmp_path / "data", "zip", root / "data") if packed else root / "data"
    state = State(model=str(root / "fields-1.safetensors"))
    options.apply(parser().parse_args(["--data", str(data)]), state)
    assert state.mesh.endswith("a.ply") and get_core.load_mesh(state.mesh).vertex_count == 162


def test_any_target_is_attributed(driver, root):
    model, prediction = open_tool(driver, root, "fields", "attribute")
    assert "draws on the input" in driver.text
    for name, sample in (("push", driver.app.shell.focus.sample), ("mass", None)):
        click(driver, f"target:{name}")
        found = debug.integrated_gradients(model, prediction.geometry.graph, sample, name)
        assert found.explains in driver.picture.caption
        assert float(value_of(driver, "Change of the value")) == pytest.approx(
            found.change, abs=1e-3
        )


def test_muting_a_head_changes_the_error_by_its_harm(driver, root):
    model, prediction = open_tool(driver, root, "fields", "intervene")
    truth, before = debug.true_values(prediction), driver.picture.colours
    worst = debug.rank_heads(model, prediction.geometry, truth)[0]
    click(driver, "rank")
    assert listed(driver, "harm")[0] == f"{worst.layer}:{worst.head}"
    click(driver, f"harm:{worst.layer}:{worst.head}")
    error = debug.relative_error(prediction, truth) + worst.harm
    assert value_of(driver, "Relative error now") == f"{error:.1%}"
    assert not np.array_equal(driver.picture.colours, before)


def test_two_models_of_fields_are_compared(driver, root):
    other = root / "fields-2.safetensors"
    _, first = open_tool(driver, root, "fields", "compare", compare_path=str(other))
    second = get_core.predict(get_core.load_model(other), first.geometry.mesh)
    differs = debug.disagreement(first, second).differs
    assert painted(driver.picture.twin, driver.picture.key, "they disagree").sum() == differs.sum()
    assert f"{debug.relative_error(second, debug.true_values(second)):.1%}" in driver.text
    click(driver, "difference:parts")
    wear = second.vertex_values["wear"][driver.scene.file_vertex]
    assert driver.picture.twin.colours == pytest.approx(driver.picture.scale(wear), abs=1e-3)
    click(driver, "difference:distance")
    assert driver.picture.scale.title == "Gap between the fields"


def test_the_best_epoch_of_a_run_of_fields_has_the_least_error(driver, root, tmp_path):
    run = Run(tmp_path / "run")
    begin(run, tmp_path / "gone")
    lines = [{"epoch": n, "loss": 1 / n, "val_error": x} for n, x in ((1, 0.2), (2, 0.3))]
    (run.folder / "metrics.jsonl").write_text("".join(f"{json.dumps(x)}\n" for x in lines))
    for epoch in (1, 2):
        save_model(get_core.load_model(root / f"fields-{epoch}.safetensors"), run.checkpoint(epoch))
    open_tool(driver, root, "fields", "training", run_path=str(run.folder))
    assert value_of(driver, "Best validation") == "20.0% at epoch 1"
    driver.click("curve:val_error", across=0.05)
    driver.wait()
    assert "On screen: epoch 1" in driver.text
    click(driver, "compare newest")
    assert "They disagree on" in driver.text


def test_a_wrapped_module_keeps_its_declared_types(driver, ball):
    class Outward(torch.nn.Module):
        def forward(self, graph):
            return {"push": graph.positions}

    model = get_core.as_model(Outward(), targets={"push": "vector"}, on=ball)
    start(driver, "symmetry", ball, supply(driver, model), symmetry="rotation")
    assert value_of(driver, "Over the surface").startswith(("none", "rounding"))
    click(driver, "tool:attribute", "target:push")
    assert "push along its own direction" in driver.picture.caption


def test_every_tool_takes_a_model_of_parts(driver, root):
    other = str(root / "parts-2.safetensors")
    data = {"data_path": str(root / "data"), "compare_path": other}
    model, prediction = open_tool(driver, root, "parts", "find", **data)
    report = evaluate(model, open_dataset(root / "data", task="parts")).as_json()
    assert listed(driver, "mesh")[0] == max(report["meshes"], key=report["meshes"].get)
    assert value_of(driver, "Rand error") == f"{report['rand_error']:.3f}"
    assert driver.scene.truth.rand_error == pytest.approx(report["meshes"]["train/a.ply"])
    click(driver, "tool:attribute", "method:gradients")
    assert "Does it add up, for the descriptor?" in driver.text
    driver.state.part_count = 5
    click(driver, "tool:compare")
    marked = painted(driver.picture.twin, driver.picture.key, "they disagree").mean()
    assert marked > 0 and value_of(driver, "They disagree on") == f"{marked:.1%} of vertices"
    click(driver, "tool:intervene", "head:0:0", "rank")
    right = debug.accuracy(prediction, np.loadtxt(root / "data" / "train" / "a.txt", int))
    assert value_of(driver, "Pairs right as loaded") == f"{right:.1%}" and listed(driver, "harm")
    marked = painted(driver.picture, driver.picture.key, "changed by the edits").mean()
    assert marked > 0 and value_of(driver, "Changed their part") == f"{marked:.1%}"
    for tool in ("training", "symmetry", "drill", "features"):
        click(driver, f"tool:{tool}")
        assert driver.session.message is None and "needs a model" not in driver.text
