"""Data sets and training runs in the debugging workspace."""

import json
import re
import shutil

import numpy as np
import pytest

from get_core import load_model, predict
from get_core.nn import ModelConfig, build_model, save_model
from get_core.training.run import Run
from tests.viewer.debugging import BODIES, begin, click, listed, painted, start, value_of


@pytest.fixture
def driver(shared_driver):
    """Each test sets its own scene."""
    shared_driver.resize(1280, 720)
    return shared_driver


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Three training meshes, of which the second has head and foot exchanged."""
    root = tmp_path_factory.mktemp("data")
    shutil.copy(BODIES / "classes.txt", root)
    (root / "train").mkdir()
    for number, name in enumerate(("a", "b 100%s##", "c")):
        for suffix in (".ply", ".txt"):
            shutil.copy(
                BODIES / "test" / f"test-0{number}{suffix}", root / "train" / f"{name}{suffix}"
            )
    labels = np.loadtxt(path := root / "train" / "b 100%s##.txt", dtype=int)
    head, foot = labels.min(), labels.max()
    np.savetxt(path, np.select([labels == head, labels == foot], [foot, head], labels), "%d")
    return root


def test_swapped_labels_are_listed_first_and_traced_to_a_vertex(driver, data):
    start(driver, "find")
    driver.choose("data", str(data))
    driver.wait()
    assert listed(driver, "mesh")[0] == "train/b 100%s##.ply" and len(listed(driver, "mesh")) == 3
    assert driver.scene.name == "b 100%s##.ply" and driver.text.count("swapped?") == 1
    assert "The labels head and foot look swapped" in driver.text

    driver.click("confusion", 7.5 / 8, 0.5 / 8)
    driver.wait()
    truth, predicted = (
        driver.scene.truth.classes,
        (driver.scene.lift @ driver.scene.logits).argmax(1),
    )
    marked = painted(driver.picture, driver.picture.key, "head taken for foot")
    assert marked.any() and np.array_equal(marked, (truth == 0) & (predicted == 7))
    assert listed(driver, "mesh") == ["train/b 100%s##.ply"]

    click(driver, "all meshes", "worst vertex")
    labels = np.loadtxt(data / "train" / "b 100%s##.txt", dtype=int)
    prediction = predict(load_model("human"), driver.state.mesh)
    vertex, names = driver.state.vertex, driver.scene.model.class_names
    assert prediction.vertex_labels[vertex] != labels[vertex]
    assert value_of(driver, "True class") == names[labels[vertex] - 1]
    assert f"Vertex {vertex}" in driver.app.ui.texts
    assert {"1  head", "8  foot"} <= set(driver.app.ui.texts)
    click(driver, "mesh:train/c.ply")
    assert driver.scene.name == "c.ply" and "look swapped" not in driver.text

    driver.choose("data", str(data / "train" / "a.txt"))
    driver.wait()
    assert "not a readable tar or zip" in driver.text and len(listed(driver, "mesh")) == 3


def test_the_list_fills_in_and_scoring_can_be_stopped(driver):
    start(driver, "find", data_path="bodies", split="train", scoring=False)
    driver.click("scoring")
    driver.until(lambda: listed(driver, "mesh"))
    click(driver, "scoring")
    done, total = map(int, re.search(r"Scored (\d+) of (\d+)", driver.text).groups())
    assert 0 < done < total and "Go on scoring" in driver.text


def test_the_models_of_two_runs_go_by_their_folders(driver, ball, tmp_path):
    paths = [tmp_path / run / "model.safetensors" for run in ("first", "second")]
    for path in paths:
        path.parent.mkdir()
        save_model(build_model(ModelConfig(class_names=("a", "b"), samples=256, tension=9)), path)
    start(driver, "compare", ball, paths[0], compare_path=str(paths[1]), difference="parts")
    assert driver.picture.caption == "first" and "second" in driver.picture.twin.caption
    assert "Tension 9 shortens" in driver.scene.model.notes


def test_a_live_run_is_followed_and_scrubbed(driver, ball, tmp_path):
    run, lines = Run(tmp_path / "run"), []
    config = ModelConfig(class_names=("a", "b"), task="classification")

    def finish_epoch():
        lines.append({"epoch": len(lines) + 1, "loss": 1 / (len(lines) + 1), "val_accuracy": 0.5})
        save_model(build_model(config), run.checkpoint(len(lines)))
        (draft := tmp_path / "draft").write_text("".join(json.dumps(x) + "\n" for x in lines))
        draft.replace(run.folder / "metrics.jsonl")

    begin(run, tmp_path / "gone", epochs=5)
    start(driver, "training", ball)
    driver.app.shell.drop([str(run.folder)])
    driver.wait()
    assert value_of(driver, "Epochs done") == "0 of 5"
    finish_epoch()
    finish_epoch()
    driver.until(lambda: "On screen: epoch 2" in driver.text)
    driver.click("curve:loss", 0.02)
    driver.wait()
    assert driver.scene.model.name == "epoch-0001" and value_of(driver, "Training loss") == "1.000"
    finish_epoch()
    driver.until(lambda: "3 of 5" in driver.text)
    assert "On screen: epoch 1" in driver.text
    click(driver, "compare newest")
    assert "Left: epoch-0001" in driver.text and "Right: epoch-0003" in driver.text
    click(driver, "tool:training", "follow")
    assert "On screen: epoch 3" in driver.text
    driver.choose("run", str(tmp_path))
    driver.wait()
    assert "is not a run" in driver.text and "3 of 5" in driver.text


def test_only_the_data_sets_meshes_are_shown_while_it_is_scored(driver, ball, data, monkeypatch):
    shown, show = [], driver.app.shell.stage.show
    monkeypatch.setattr(
        driver.app.shell.stage, "show", lambda *x: shown.append(x[0].source.mesh) or show(*x)
    )
    start(driver, "find", ball, data_path=str(data), open_worst=True)
    assert shown and all(path.startswith(str(data)) for path in shown)
    assert driver.scene.name.startswith("b 100%s##")


def test_a_runs_kept_model_is_known_by_its_epoch(driver, ball, tmp_path):
    run, model = Run(tmp_path / "run"), build_model(ModelConfig(class_names=("a", "b")))
    begin(run, tmp_path / "gone")
    (run.folder / "metrics.jsonl").write_text('{"epoch": 1}\n{"epoch": 2}\n')
    model.card = {"epoch": 1}
    save_model(model, run.model)
    start(driver, "training", ball, run.model, run_path=f"{run.folder}/.", follow=False)
    assert "On screen: epoch 1" in driver.text
